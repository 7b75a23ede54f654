package capacity

import (
	"io"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/proptest"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

func sized(sigma nets.Activation, inputs, width int) Class {
	return plain(sigma, func(c *Class) { c.Inputs, c.Width = inputs, width })
}

func TestTheorem1ShattersOverEveryLabelling(t *testing.T) {
	for width, repeats := range map[int]float64{2: 10, 4: 4, 7: 4, 8: 2, 16: 1} {
		s := must(ShatterTheorem1(sized(nets.LeakyReLU(0.25), 10, width), 10))
		reached := must(s.Verify())
		agree(t, "the margin", reached.Margin, 0.75*2*1.5/(4*math.Sqrt(repeats)), 1e-12)
		agree(t, "the spectral norm", reached.Spectral, 1, 1e-12)
		agree(t, "the output norm", reached.Output, 2, 1e-12)

		// Under a Frobenius limit the same networks gain nothing from width.
		s.Class.Spectral, s.Class.Frobenius = 0, 1
		agree(t, "the margin under a Frobenius limit", must(must(ShatterTheorem1(s.Class, 6)).Verify()).Margin, 0.75*2*1.5/(4*math.Sqrt(6)), 1e-12)
	}
}

func TestTheorem1WithAKinkThatBendsDownAndFades(t *testing.T) {
	c := sized(nets.Lipschitz("−|sin|", func(z float64) float64 { return -math.Abs(math.Sin(z)) }, 1), 3, 4)
	c.Spectral = 4 // which would allow δ = 3, where the sine is nearly 0
	agree(t, "the margin", must(must(ShatterTheorem1(c, 3)).Verify()).Margin, 2*2*math.Sin(1)/2, 1e-12)
}

func TestTheorem3ShattersMorePointsThanInputs(t *testing.T) {
	for _, shatter := range []func(Class, int, uint64) (*Shattering, error){ShatterTheorem3, ShatterCorollary1} {
		c := sized(nets.ReLU(), 9, 12)
		frobenius3(&c)
		s := must(shatter(c, 12, 1))
		reached := must(s.Verify())
		if reached.Margin < 0.02 {
			t.Errorf("%v reached only %v", s, reached)
		}
		agree(t, s.Theorem+"'s Frobenius norm", reached.Frobenius, 3, 1e-12)
		if beta, _ := s.Class.Activation.Threshold(); (beta > 0) != (s.Theorem == "Theorem 3") {
			t.Errorf("%s has the threshold %v", s.Theorem, beta)
		}
	}
}

func TestTheorem3WithSeveralPointsToAUnit(t *testing.T) {
	proptest.Check(t, func(r *rapid.T) {
		shatter := rapid.SampledFrom([]func(Class, int, uint64) (*Shattering, error){ShatterTheorem3, ShatterCorollary1}).Draw(r, "kind")
		c := sized(nets.ReLU(), rapid.IntRange(40, 60).Draw(r, "d"), rapid.IntRange(2, 8).Draw(r, "n"))
		if _, err := must(shatter(c, 6, rapid.Uint64().Draw(r, "seed"))).Verify(); err != nil {
			r.Fatal(err)
		}
	})
	s := must(ShatterTheorem3(sized(nets.ReLU(), 128, 128), 256, 1))
	if l := must(s.Label(strings.Repeat("1101", 64))); l.Margin < s.Margin*(1-slack) || l.Frobenius > 1+slack {
		t.Errorf("%v reached %v", s, l.Reached)
	}
}

func TestTheorem8ShattersWhatItsBoundPromises(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {2, 4}, {3, 3}, {5, 1}} {
		s := must(ShatterTheorem8(tensorClass(size[0], size[1])))
		reached := must(s.Verify())
		agree(t, "the points", float64(s.Len()), squared(3*1.5/reached.Margin)/4*math.Log2(float64(s.Class.Width)), 1e-12)
		agree(t, "the bound", must(s.Class.Rows(s.Margin)).Bound("Theorem 8").Rows, float64(s.Len()), 0)
		agree(t, "the spectral norm", reached.Spectral, 3, 1e-12)
	}
	if got := must(ShatterTheorem8(tensorClass(2, 1))).Points.RowView(0); !mat.Equal(got, mat.NewVecDense(9, []float64{0, 0, 0, 0, 0, 0, 0, 1.5, 0})) {
		t.Errorf("the first point is %v, unlike the paper's example", mat.Formatted(got.T()))
	}
}

func TestVerifyCatchesAFalseClaim(t *testing.T) {
	tampered := func(edit func(*Shattering)) error {
		s := must(ShatterTheorem1(sized(nets.ReLU(), 4, 4), 4))
		edit(s)
		return errorOf(s.Verify())
	}
	failWith(t, map[string]error{
		"labels 0000 give":    tampered(func(s *Shattering) { s.Margin *= 1.01 }),
		"labels 0001 give":    tampered(func(s *Shattering) { s.Level *= 1.01 }),
		"spectral norm 0.99":  tampered(func(s *Shattering) { s.Class.Spectral = 0.99 }),
		"Frobenius norm 1.1,": tampered(func(s *Shattering) { s.Class.Frobenius = 1.1 }),
		"output norm 1.9":     tampered(func(s *Shattering) { s.Class.Output = 1.9 }),
		"input 4 is always 1": tampered(func(s *Shattering) { s.Class.Ones = 1 }),
		"beyond the class's":  tampered(func(s *Shattering) { s.Class.Radius = 1 }),
	})
}

func TestLabellingsCanBeDrawn(t *testing.T) {
	s := must(ShatterTheorem8(tensorClass(2, 1)))
	for _, pattern := range []string{"00", "10"} {
		if err := chart.WritePage(io.Discard, "", chart.Section{Figures: must(s.Label(pattern)).Figures()}); err != nil {
			t.Error(err)
		}
	}
}

func TestBadConstructionsSayWhy(t *testing.T) {
	s := must(ShatterTheorem1(sized(nets.ReLU(), 20, 4), 20))
	failWith(t, map[string]error{
		"Theorem 1 needs an activation with a kink": errorOf(ShatterTheorem1(sized(nets.Tanh(), 4, 4), 4)),
		"an input for each of its 5 points":         errorOf(ShatterTheorem1(sized(nets.ReLU(), 4, 4), 5)),
		"a width of at least 2":                     errorOf(ShatterTheorem1(sized(nets.ReLU(), 4, 1), 4)),
		"points is 0":                               errorOf(ShatterTheorem1(sized(nets.ReLU(), 4, 4), 0)),
		"the limit is":                              errorOf(ShatterTheorem1(sized(nets.ReLU(), 1e6, 1e6), 4)),
		"Theorem 3 needs the ReLU":                  errorOf(ShatterTheorem3(sized(nets.Tanh(), 4, 4), 4, 0)),
		"leak too much":                             errorOf(ShatterTheorem3(sized(nets.ReLU(), 3, 2), 40, 0)),
		"at least 2 inputs":                         errorOf(ShatterCorollary1(sized(nets.ReLU(), 1, 4), 1, 0)),
		"Theorem 8 needs 2×…×2":                     errorOf(ShatterTheorem8(eight(nets.MaxPooling))),
		"order 0":                                   errorOf(Theorem8Patches(0, 1)),
		"2^20 labellings":                           errorOf(s.Verify()),
		"2 labels for 20 points":                    errorOf(s.Label("01")),
		"hold 'x'":                                  errorOf(s.Label("x")),
	})
}
