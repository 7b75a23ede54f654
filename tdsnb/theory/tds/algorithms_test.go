package tds

import (
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

func unmet(o Outcome) (names []string) {
	for _, c := range o.Conditions {
		if !c.Met {
			names = append(names, c.Name)
		}
	}
	return names
}

func TestKernelMethodDecides(t *testing.T) {
	for reason, c := range map[string]struct{ train, test Distribution }{
		"Accepted: ρ = 1.":       {disc(), disc()},
		"is above the threshold": {disc(), disc().Moved(0.1)},
		"test reference rows":    {disc(), disc().Scaled(2)},
		"test verification rows": {disc(), disc().Spiked(0.001, 2)},
		"ρ is infinite":          {onLine(disc()), disc()},
	} {
		r := must(KernelMethod(c.train, c.test, kernelParameters(), kernelSettings()))
		accept := strings.HasPrefix(reason, "Accepted")
		if !strings.Contains(r.String(), reason) || r.Accepted != accept || (r.Hypothesis != nil) != accept {
			t.Errorf("want %q, got %v", reason, r)
		}
		if accept && must(r.Hypothesis.Loss(must(c.test.Draw(5000, 1)))) > 0.04 {
			t.Error("the hypothesis is far from the teacher")
		}
		if err := chart.WritePage(io.Discard, "", chart.Section{Figures: r.Figures()}); err != nil {
			t.Errorf("%s: %v", reason, err)
		}
	}
}

func TestThePublishedThresholdsRejectSmallUnshiftedSamples(t *testing.T) {
	s1, s2 := kernelSettings(), momentSettings()
	s1.Threshold, s2.Tolerance, s2.B = 0, 0, 0
	one, two := must(KernelMethod(disc(), disc(), kernelParameters(), s1)), must(MomentMatching(disc(), disc(), momentParameters(), s2))
	near(t, "threshold", one.Threshold, 1+0.01/(50*4*50), 1e-15)
	if one.Accepted || !slices.Equal(unmet(one.Outcome), []string{"reference rows", "verification rows"}) {
		t.Error(one)
	}
	if two.Accepted || !slices.Equal(unmet(two.Outcome), []string{"rows", "moment degree", "radius"}) {
		t.Error(two)
	}
}

func TestBrokenAssumptionsAreListed(t *testing.T) {
	p := kernelParameters()
	p.Kernel, p.B = kernel.Func(kernel.Multinomial{Degree: 3}.At), Number(1e9) // its A is now unknown
	r := must(KernelMethod(disc().Scaled(2).Labelled(teacher, 1), disc(), p, kernelSettings()))
	if r.Conditions.Met() || len(unmet(r.Outcome)) != len(r.Conditions) {
		t.Errorf("every condition is broken, yet:\n%v", r.Conditions)
	}
	if o := (Outcome{Conditions: Conditions{needAtLeast("rows", Number(5), Number(5))}}); !o.Conditions.Met() || !strings.Contains(o.String(), "met the theorem's") {
		t.Error(o)
	}
}

func TestMomentMatchingDecides(t *testing.T) {
	sample := must(disc().Draw(20_000, 9))
	for _, train := range []Source{disc(), Clipped(disc(), 1), sample} {
		r := must(MomentMatching(train, disc(), momentParameters(), momentSettings()))
		if _, finite := train.(Sample); !r.Accepted || r.Exact == finite || must(r.Hypothesis.Loss(sample)) > 0.04 {
			t.Errorf("%T, exact %v: %v", train, r.Exact, r)
		}
	}
	// Each column keeps its distribution, and the two now share a sign.
	tied := disc().Changed(func(_ *rand.Rand, x []float64) { x[1] = math.Copysign(x[1], x[0]) })
	r := must(MomentMatching(disc(), tied, momentParameters(), momentSettings()))
	if r.Accepted || r.Hypothesis != nil || r.Gaps.Largest().Name() != "x1·x2" {
		t.Error(r)
	}
	overflowing := must(MomentMatching(disc(), disc().Spiked(0.001, 1e200), momentParameters(), momentSettings()))
	if overflowing.Accepted {
		t.Error(overflowing)
	}
	if err := chart.WritePage(io.Discard, "", chart.Section{Figures: append(r.Figures(), overflowing.Figures()...)}); err != nil {
		t.Error(err)
	}
}

func TestMomentMatchingRunsAtThePublishedDegree(t *testing.T) {
	s := momentSettings()
	s.MomentDegree = 0
	if r := must(MomentMatching(disc(), disc(), momentParameters(), s)); !r.Accepted || len(r.Gaps) != 22 { // t = ⌈2·ln 220⌉
		t.Errorf("%d degrees: %v", len(r.Gaps), r)
	}
}

func TestASampleHandsOutEachRowOnce(t *testing.T) {
	all := must(Cube(1).Labelled(func(x []float64) float64 { return x[0] }, 0).Draw(100, 1))
	drawn := must(all.Draw(100, 2))
	if !slices.Equal(drawn.Column(0), drawn.Y) || slices.Equal(drawn.Y, all.Y) ||
		!slices.Equal(slices.Sorted(slices.Values(drawn.Y)), slices.Sorted(slices.Values(all.Y))) {
		t.Error("the draw is not a shuffle of the labelled rows")
	}
}

func TestResultsDoNotDependOnTheCores(t *testing.T) {
	run := func(cores int) []float64 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		one := must(KernelMethod(disc(), disc(), kernelParameters(), kernelSettings()))
		two := must(MomentMatching(disc(), disc(), momentParameters(), momentSettings()))
		return slices.Concat([]float64{one.Spectrum.Rho, two.Gaps.Largest().Size()}, one.Hypothesis.Coefficients, two.Hypothesis.Coefficients)
	}
	if !slices.Equal(run(1), run(5)) {
		t.Error("1 and 5 cores differ")
	}
}

func BenchmarkKernelMethod(b *testing.B) {
	for name, k := range map[string]kernel.Kernel{"rank 56": kernel.Multinomial{Degree: 3}, "full rank": kernel.Matern{}} {
		b.Run(name, func(b *testing.B) {
			p, d := kernelParameters(), Ball(5).Labelled(teacher, 0.1)
			p.Kernel = k
			for b.Loop() {
				must(KernelMethod(d, d, p, KernelSettings{Reference: 500, Verification: 50_000}))
			}
		})
	}
}

func BenchmarkMomentMatching(b *testing.B) {
	d := Cube(10).Labelled(teacher, 0.1)
	for b.Loop() {
		must(MomentMatching(d, d, momentParameters(), MomentSettings{Samples: 50_000, MomentDegree: 6, Tolerance: 1, B: 0.5}))
	}
}
