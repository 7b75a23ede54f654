package tds

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
	"github.com/tds-learning/tds/tdsnb/theory/internal/round"
)

// Hypercontractivity is what a sample shows of the constant C in
//
//	E[p^(2t)] ≤ (Ct)^(2ℓt) · E[p²]^t
//
// It comes from a search, on finitely many rows, so it can refute a value of C
// and cannot prove one.
type Hypercontractivity struct {
	// C is the least constant, from 1 up, that allows all the Ratios.
	C float64
	// Degree is ℓ.
	Degree int
	// Ratios[t−1] is the largest E[p^(2t)] / E[p²]^t found, for t from 1 to 4.
	Ratios []float64
	// Rows is the sample's size, n. No ratio on it can be above n^(t−1).
	Rows int
}

// CheckHypercontractivity measures Definition 3.9 on a sample, for the
// polynomials up to a degree.
func CheckHypercontractivity(s Sample, degree int) (Hypercontractivity, error) {
	if err := cmp.Or(s.check("the sample"), atLeast("the degree", degree, 1)); err != nil {
		return Hypercontractivity{}, err
	}
	features, err := newMonomials(Number(float64(s.Len())), s.Inputs(), degree, "lower the degree")
	if err != nil {
		return Hypercontractivity{}, err
	}
	return hypercontractivity(features, s, degree)
}

// CheckKernelHypercontractivity measures Definition 3.4 with ℓ = degree, for the
// functions that a kernel spans at the rows of a reference sample.
func CheckKernelHypercontractivity(k kernel.Kernel, s, reference Sample, degree int) (Hypercontractivity, error) {
	size := Number(float64(reference.Len()))
	if err := cmp.Or(checkKernel(k), s.check("the sample"), reference.check("the reference sample"), sameInputs(s, reference),
		atLeast("the degree", degree, 1), within(size, 2*MaxReference, "landmarks", "use fewer reference rows")); err != nil {
		return Hypercontractivity{}, err
	}
	span, err := newBasis(k, reference.X)
	if err != nil {
		return Hypercontractivity{}, err
	}
	return hypercontractivity(span, s, degree)
}

func hypercontractivity(features kernel.Map, s Sample, degree int) (Hypercontractivity, error) {
	white, err := whitenedFeatures(features, s)
	if err != nil {
		return Hypercontractivity{}, err
	}
	h := Hypercontractivity{C: 1, Degree: degree, Ratios: []float64{1}, Rows: s.Len()}
	starts := directions(white, 4, 4)
	for t := 2; t <= 4; t++ {
		found := make([]float64, len(starts))
		parallel.For(len(starts), func(i int) { found[i] = climb(white, starts[i], t) })
		ratio := floats.Max(found)
		h.Ratios = append(h.Ratios, ratio)
		h.C = max(h.C, math.Pow(ratio, 1/float64(2*degree*t))/float64(t))
	}
	return h, nil
}

// whitenedFeatures returns the sample's features in coordinates where every unit
// vector is a function of mean square 1.
func whitenedFeatures(features kernel.Map, s Sample) (*mat.Dense, error) {
	if err := within(Number(float64(s.Len())*float64(features.Len())), MaxCells, "feature values", "use fewer rows or features"); err != nil {
		return nil, err
	}
	second := secondMoments(features, s.X)
	if !stats.Finite(mat.Sum(second)) {
		return nil, errOverflow
	}
	kept, _, whitener, err := splitRange(second, unitDiagonal(second))
	if err := cmp.Or(err, atLeast("the number of features that are not always 0", len(kept), 1)); err != nil {
		return nil, err
	}
	all, phi := kernel.Features(features, s.X), mat.NewDense(s.Len(), len(kept), nil)
	phi.Apply(func(i, j int, _ float64) float64 { return all.At(i, kept[j]) }, phi)
	return whitener.Rows(phi), nil
}

// climb returns a local maximum of E[(v·φ)^(2t)] over unit vectors. The mean is
// convex in v, so replacing v by its normalised gradient never lowers it.
func climb(white *mat.Dense, start []float64, t int) (best float64) {
	v, values := append([]float64{}, start...), make([]float64, dense.Len(white))
	for range mostSteps {
		linalg.MulVec(values, white, v)
		mean := 0.0
		for i, value := range values {
			for range t - 1 {
				values[i] *= value * value
			}
			mean += values[i] * value / float64(len(values))
		}
		if mean <= best*(1+1e-6) {
			break
		}
		best = mean
		linalg.TMulVec(v, white, values)
		floats.Scale(1/floats.Norm(v, 2), v)
	}
	return best
}

// directions returns unit vectors: towards the farthest rows of x, where heavy
// tails show, and at random.
func directions(x *mat.Dense, farthest, random int) (units [][]float64) {
	add := func(v []float64) {
		if norm := floats.Norm(v, 2); norm > 0 {
			units = append(units, floats.ScaleTo(make([]float64, len(v)), 1/norm, v))
		}
	}
	norms := Sample{X: x}.norms()
	for range min(farthest, len(norms)) {
		row := floats.MaxIdx(norms)
		add(x.RawRowView(row))
		norms[row] = -1
	}
	rng, v := rand.New(rand.NewPCG(0, 4)), make([]float64, dense.Width(x))
	for range random {
		Gaussian(len(v)).X(rng, v)
		add(v)
	}
	return units
}

// String gives the constant, and how far to trust it.
func (h Hypercontractivity) String() string {
	if len(h.Ratios) < 2 {
		return "Nothing was measured."
	}
	text := fmt.Sprintf("The sample needs C ≥ %.3g at degree %d: a function's fourth moment reaches %.3g times the square of its second.", round.Down(h.C, 3), h.Degree, h.Ratios[1])
	if h.Ratios[1] > float64(h.Rows)/30 {
		text += "\nA few rows decide that, so the distribution may need far more."
	}
	return text
}

// Figures draws the ratios found against those that C allows.
func (h Hypercontractivity) Figures() []*chart.Figure {
	orders, allowed := make([]float64, len(h.Ratios)), make([]float64, len(h.Ratios))
	for i := range orders {
		t := float64(i + 1)
		orders[i], allowed[i] = 2*t, math.Pow(h.C*t, 2*float64(h.Degree)*t)
	}
	return []*chart.Figure{chart.New(fmt.Sprintf("The moments found fit C = %.3g", h.C)).
		Axes("order of the moment, 2t", "moment of a function with mean square 1").LogY().
		Line("largest found", orders, h.Ratios, chart.Dots).Line("allowed", orders, allowed, chart.Dashed, chart.Neutral)}
}
