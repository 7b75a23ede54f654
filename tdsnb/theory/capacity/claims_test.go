package capacity

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

// These tests search for a counterexample to what a report prints.

// biased returns the class of a network with biases, on rows of a radius.
func biased(r *rapid.T, sigma nets.Activation, inputs int, radius float64) Class {
	width := rapid.IntRange(2, 40).Draw(r, "width")
	network := must(nets.LipschitzNets(sigma, inputs, width, 2, 3).Random(rapid.Uint64().Draw(r, "seed")))
	x := mat.NewDense(1, inputs, nil)
	x.Set(0, 0, radius)
	return must(Of(must(network.WithBiases(floats.Span(make([]float64, width), -1, 1), nil)), x))
}

// Two points with opposite labels need outputs 2ε apart, and a 1-Lipschitz
// activation keeps those within b·B times the rows' diameter.
func TestNoLowerBoundClaimsAMarginThatOutputsCannotSpan(t *testing.T) {
	applied := map[string]int{}
	proptest.Check(t, func(r *rapid.T) {
		radius := math.Pow(10, float64(rapid.IntRange(-9, 1).Draw(r, "log radius")))
		c := biased(r, rapid.SampledFrom([]nets.Activation{nets.ReLU(), nets.LeakyReLU(-1)}).Draw(r, "σ"), rapid.SampledFrom([]int{3, 8, 200}).Draw(r, "d"), radius)
		c.Constants.Theorem1 = rapid.SampledFrom([]float64{1, 100}).Draw(r, "c")
		for _, report := range []*Report{must(c.Rows(0.1)), must(c.Rows(radius / 2)), must(c.Epsilon(12)), must(c.Epsilon(100))} {
			for _, b := range report.Bounds {
				if b.Kind != Lower || !b.Applies() {
					continue
				}
				if applied[b.Theorem]++; b.Epsilon > c.Output*c.Spectral*radius || b.Epsilon == 0 {
					r.Fatalf("%+v, but outputs differ by %v at most", b, 2*c.Output*c.Spectral*radius)
				}
			}
		}
	})
	if applied["Theorem 1"] < 5 || applied["Corollary 1"] < 5 {
		t.Errorf("too few bounds applied: %v", applied)
	}
}

func TestConstructionsKeepTheConstantInputAt1(t *testing.T) {
	proptest.Check(t, func(r *rapid.T) {
		radius := rapid.Float64Range(0.009, 3).Draw(r, "radius")
		c := biased(r, nets.ReLU(), 40, radius)
		for _, s := range []*Shattering{must(ShatterTheorem1(c, 3)), must(ShatterTheorem3(c, 3, 1)), must(ShatterCorollary1(c, 3, 1))} {
			for i := range s.Len() {
				if row := s.Points.RawRowView(i); row[40] != 1 || floats.Norm(row[:40], 2) > radius*(1+1e-9) {
					r.Fatalf("%v Its point %v is no row of radius %v with a 1 after it", s, row, radius)
				}
			}
			if _, err := s.Verify(); err != nil {
				r.Fatal(err)
			}
		}
	})
}

// The search gives a value that the class reaches, here for all 16 sets of signs.
func TestNoSearchBeatsAnExplicitBound(t *testing.T) {
	proptest.Check(t, func(r *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(r, "seed"), 0))
		c := rapid.SampledFrom([]Class{
			{Activation: nets.Identity(), Width: 2}, {Activation: nets.Power(2), Width: 4}, {Activation: nets.Power(2), Width: 3, Depth: 3},
			{Activation: nets.Erf(0.5), Width: 4}, {Activation: nets.ReLU(), Patches: must(nets.Slide(nets.Axis{Size: 4, Window: 2}))},
		}).Draw(r, "class")
		x := randomMatrix(random, 4, 4, 1)
		for i := range 4 {
			floats.Scale(1/floats.Norm(x.RawRowView(i), 2), x.RawRowView(i))
		}
		c.Inputs, c.Radius, c.Output, c.Spectral = 4, 1, rapid.Float64Range(0.5, 2).Draw(r, "b"), rapid.Float64Range(0.5, 2).Draw(r, "B")
		report, mean := must(c.Epsilon(4)), 0.0
		for pattern := range 16 {
			signs := make([]float64, 4)
			for i := range signs {
				signs[i] = float64(2*(pattern>>i&1)-1) / 4
			}
			var land landscape = layers{report.Class, x, signs}
			if c.Patches != nil {
				land = filter{report.Class, x, signs}
			}
			mean += must(ascend(land, land.start(random, 0), 10)) / 16
		}
		if bound := report.Explicit.Epsilon; mean > bound*(1+slack) || mean < bound/20 {
			r.Fatalf("the class reaches %v, against %+v", mean, report.Explicit)
		}
	})
}

func TestThePrintedRowsAreEnoughForThePrintedEpsilon(t *testing.T) {
	proptest.Check(t, func(r *rapid.T) {
		c := plain(nets.Identity(), func(c *Class) { c.Output = rapid.Float64Range(1, 1e4).Draw(r, "b") })
		for _, report := range []*Report{must(c.Rows(rapid.Float64Range(0.001, 1).Draw(r, "ε"))), must(c.Epsilon(rapid.IntRange(1, 1000).Draw(r, "m")))} {
			var rows, epsilon float64
			_, claim, _ := strings.Cut(report.Summary(), ", ")
			must(fmt.Sscanf(strings.ReplaceAll(strings.Replace(claim, ". ", " ", 1), ",", ""), "%g rows are enough for ε = %g", &rows, &epsilon))
			if reached := c.Output * c.Radius / math.Sqrt(rows); report.Tightest == report.Explicit && reached > epsilon*(1+1e-11) {
				r.Fatalf("%s Those rows reach only %v", report.Summary(), reached)
			}
		}
	})
}
