package tds

import (
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// These tests search for a counterexample to what a result prints.

func named(conditions Conditions, name string) Condition {
	for _, c := range conditions {
		if c.Name == name {
			return c
		}
	}
	return Condition{Name: "no " + name, Needed: Big{math.NaN()}, Used: Big{math.NaN()}}
}

// printed returns the number that follows some words.
func printed(text, before string) float64 {
	return must(strconv.ParseFloat(regexp.MustCompile(before + `(\d+(\.\d+)?(e[-+]\d+)?)`).FindStringSubmatch(text)[1], 64))
}

func TestLemma38IsTakenAtTheRowsUsed(t *testing.T) {
	needed := func(m int, threshold float64) float64 {
		p := KernelParameters{Kernel: kernel.Multinomial{Degree: 1}, Epsilon: 0.5, Delta: 0.5, R: 1, M: 1, Constant: 1e-30}
		r := must(KernelMethod(disc(), disc(), p, KernelSettings{Reference: m, Verification: 10, Threshold: threshold}))
		return named(r.Conditions, "verification rows").Needed.Float()
	}
	// A = 2 and B = 1, so the slack is 1/400.
	near(t, "N for 17 rows", needed(17, 0), 64*34*34*1600*1600*math.Pow(16, 5), 1e-9)
	near(t, "N for 170 rows", needed(170, 0), 100*needed(17, 0), 1e-9)
	near(t, "N for a tenth of the slack", needed(17, 1+1.0/4000), 100*needed(17, 0), 1e-9)
}

// Runs of these sizes are nearly all rejected at the published thresholds, so no
// choice of the open constant may call them covered.
func TestNoConstantCoversARunThatIsTooSmall(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		constant := math.Pow(10, -float64(rapid.IntRange(0, 60).Draw(t, "−log c")))
		rows, seed := rapid.IntRange(1, 300).Draw(t, "rows"), rapid.Uint64().Draw(t, "seed")
		p1, p2 := kernelParameters(), momentParameters()
		p1.Constant, p2.Constant = constant, constant
		one := must(KernelMethod(disc(), disc(), p1, KernelSettings{Reference: 20, Verification: rows, Seed: seed}))
		two := must(MomentMatching(disc(), disc(), p2, MomentSettings{Samples: rows, Seed: seed}))
		for _, c := range []Condition{named(one.Conditions, "reference rows"), named(one.Conditions, "verification rows"), named(two.Conditions, "rows")} {
			if c.Met {
				t.Fatal(c)
			}
		}
	})
}

func TestLemmaB2IsTakenAtTheSettingsUsed(t *testing.T) {
	p := momentParameters()
	published := must(p.Published(2))
	needed := func(s MomentSettings) float64 {
		s.Samples = 10
		return named(must(MomentMatching(disc(), disc(), p, s)).Conditions, "rows").Needed.Log10 - published.Samples.Log10
	}
	near(t, "decades for a tenth of Δ", needed(MomentSettings{Tolerance: published.Tolerance.Float() / 10}), 2, 1e-9)
	if more, same := needed(MomentSettings{MomentDegree: published.MomentDegree + 2}), needed(MomentSettings{}); more < 1 || same != 0 {
		t.Errorf("more moments add %v decades, and the published ones %v", more, same)
	}
}

func TestEstimatedTrainingMomentsAreAnUnmetCondition(t *testing.T) {
	for exact, train := range map[bool]Source{true: disc(), false: disc().Moved(0)} {
		if c := named(must(MomentMatching(train, disc(), momentParameters(), momentSettings())).Conditions, "exact training moments"); c.Met != exact {
			t.Errorf("exact %v: %v", exact, c)
		}
	}
}

// Training rows have one input, and test rows stray a little along the others. The
// function √B·(their sum)/√(d−1) has norm √B, and is 0 on every training row.
func TestRoundingCoversWhatAnAcceptedRunHides(t *testing.T) {
	accepted := 0
	proptest.Check(t, func(t *rapid.T) {
		d, stray := rapid.SampledFrom([]int{2, 3, 30}).Draw(t, "inputs"), 1e-6*float64(rapid.IntRange(1, 12).Draw(t, "stray"))
		train := Cube(d).Changed(func(_ *rand.Rand, x []float64) { x[0] /= 2; clear(x[1:]) }).Labelled(teacher, 0)
		test := must(train.Draw(540, rapid.Uint64().Draw(t, "seed")))
		p := KernelParameters{Kernel: kernel.Multinomial{Degree: 1}, Epsilon: 0.1, Delta: 0.05, R: 1, M: 1, B: Number(4.9e7)}
		// The reference rows show every direction, so that none is dropped from the basis.
		for i := range test.Len() {
			if row := test.X.RawRowView(i); i < d-1 {
				row[i+1] = 0.5
			} else if i >= 40 {
				floats.AddConst(stray, row[1:])
			}
		}
		r := must(KernelMethod(train, inOrder{test}, p, KernelSettings{Reference: 40, Verification: 500, Threshold: 2}))
		if hidden, c := math.Sqrt(4.9e7*float64(d-1))*stray, named(r.Conditions, "rounding"); r.Accepted {
			if accepted++; c.Used.Float() < hidden {
				t.Fatalf("%v A function of RMS %v is hidden", c, hidden)
			}
		}
	})
	if r := must(KernelMethod(disc(), disc(), kernelParameters(), kernelSettings())); accepted < 20 || !named(r.Conditions, "rounding").Met {
		t.Errorf("%d runs were accepted, and an ordinary one has %v", accepted, r.Conditions)
	}
}

type inOrder struct{ Sample }

func (s inOrder) Draw(n int, _ uint64) (Sample, error) { return s.rows(0, n), nil }

func TestConditionsOnTheRowsAreTrueOfThem(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		scale, noise := rapid.Float64Range(1, 2.5).Draw(t, "scale"), rapid.Float64Range(0, 0.2).Draw(t, "noise")
		s, p := must(disc().Scaled(scale).Labelled(teacher, noise).Draw(30, rapid.Uint64().Draw(t, "seed"))), kernelParameters()
		conditions := must(KernelMethod(s, disc(), p, KernelSettings{Reference: 10, Verification: 20})).Conditions
		want := map[string]bool{"training radius": true, "kernel diagonal": true, "training labels": true}
		for i, y := range s.Y {
			if x := s.X.RawRowView(i); math.Hypot(x[0], x[1]) > 1 {
				want["training radius"], want["kernel diagonal"] = false, false
			}
			want["training labels"] = want["training labels"] && math.Abs(y) <= 1
		}
		for name, met := range want {
			if c := named(conditions, name); c.Met != met {
				t.Fatal(c)
			}
		}
	})
}

func TestNoFunctionGrowsByMoreThanRho(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		seed, degree := rapid.Uint64().Draw(t, "seed"), rapid.IntRange(1, 4).Draw(t, "degree")
		train, test := must(disc().Draw(100, seed)), must(disc().Moved(rapid.Float64Range(0, 0.4).Draw(t, "move")).Draw(100, seed+1))
		rho := must(CompareSpectra(kernel.Multinomial{Degree: degree}, train, test, must(Ball(2).Draw(40, seed+2)))).Rho
		g := &Hypothesis{M: math.Inf(1), inputs: 2, features: must(kernel.NewMonomials(2, degree))}
		g.weights = rapid.SliceOfN(rapid.Float64Range(-1, 1), g.features.Len(), g.features.Len()).Draw(t, "g")
		if meanSquare(g, test) > rho*meanSquare(g, train)*(1+1e-9)+1e-300 {
			t.Fatalf("a mean square grew from %v to %v, and ρ = %v", meanSquare(g, train), meanSquare(g, test), rho)
		}
	})
}

func TestPrintedFiguresAreOnTheSafeSide(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		seed, y := rapid.Uint64().Draw(t, "seed"), rapid.Float64Range(0.1, 100).Draw(t, "Y")
		train, test := must(disc().Draw(rapid.IntRange(1, 50).Draw(t, "rows"), seed)), must(disc().Draw(50, seed+1))
		bounds, trap := must(CheckBounds(train)).String(), must(NewCounterexample(y, 0.01))
		accepted := must(MomentMatching(train, inOrder{test}, momentParameters(), MomentSettings{Samples: train.Len(), MomentDegree: 2, Tolerance: 9}))
		linear, flat := trap.Losses(trap.Spike * rapid.Float64Range(0.499, 0.501).Draw(t, "prediction"))
		for claim, pair := range map[string][2]float64{
			"R":       {floats.Max(train.norms()), printed(bounds, "R = ")},
			"M":       {mat.Norm(mat.NewVecDense(train.Len(), train.Y), math.Inf(1)), printed(bounds, "±")},
			"beyond":  {math.Pow(1-printed(bounds, "at most ")/100, float64(train.Len())), 0.05}, // the chance of seeing none of that share
			"moments": {must(CompareMoments(train, test.rows(0, train.Len()), 2)).Largest().Size(), printed(accepted.Reason, "more than ")},
			"loss":    {printed(trap.String(), "at least "), max(linear, flat)},
		} {
			if pair[0] > pair[1]*(1+1e-11) {
				t.Fatalf("%s: %v is above %v", claim, pair[0], pair[1])
			}
		}
	})
}
