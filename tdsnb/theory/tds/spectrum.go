package tds

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// A Spectrum compares the second moments Φ′ of test rows with those, Φ, of
// training rows, over the functions that some landmarks span.
type Spectrum struct {
	// Rho is the largest aᵀΦ′a with aᵀΦa ≤ 1: the most that a function's mean
	// square grows. It is +Inf if one vanishes on the training rows alone.
	Rho float64
	// Witness is a function that reaches Rho, and is not clipped. Its mean square
	// is 1 on the training rows or, where Rho is +Inf, on the test rows.
	Witness *Hypothesis
	// Rank is the dimension of the functions on the training rows.
	Rank int

	whitened *mat.Dense // Φ′ on the range of Φ, where Φ is the identity
	// hidden bounds the mean square on the test rows of a function of norm 1 that
	// lies in the directions dropped from Φ, and so is no part of a finite ρ.
	hidden float64
}

// nullMargin is how far above the cut a dropped direction must be on the test rows
// to make ρ infinite. It keeps one that fell just under the cut on one side and
// just over it on the other from counting.
const nullMargin = 100

// CompareSpectra solves the eigenvalue problem of Algorithm 1. The landmarks are
// the rows of the reference samples, and train and test are the verification
// samples. Labels are ignored.
func CompareSpectra(k kernel.Kernel, train, test Sample, reference ...Sample) (*Spectrum, error) {
	if err := cmp.Or(checkKernel(k), checkPair(train, test), atLeast("the number of reference samples", len(reference), 1)); err != nil {
		return nil, err
	}
	var points []float64
	for _, s := range reference {
		if err := cmp.Or(s.check("a reference sample"), require(s.Inputs() == train.Inputs(),
			"the number of columns in a reference sample", s.Inputs(), fmt.Sprint(train.Inputs()))); err != nil {
			return nil, err
		}
		points = append(points, mat.DenseCopyOf(s.X).RawMatrix().Data...)
	}
	landmarks := mat.NewDense(len(points)/train.Inputs(), train.Inputs(), points)
	size := Number(float64(dense.Len(landmarks)))
	if err := cmp.Or(
		within(size, 2*MaxReference, "landmarks", "use fewer reference rows"),
		affordable(Number(float64(max(train.Len(), test.Len()))), train.Inputs(), size, "use fewer rows"),
	); err != nil {
		return nil, err
	}
	span, err := newBasis(k, landmarks)
	if err != nil {
		return nil, err
	}
	s, witness, err := compare(secondMoments(span, train.X), secondMoments(span, test.X))
	if err != nil {
		return nil, err
	}
	s.Witness = &Hypothesis{M: math.Inf(1), inputs: train.Inputs(), features: span, weights: witness}
	return s, nil
}

// compare finds ρ on the range of phi, and then looks at its null space.
func compare(phi, phiTest *mat.Dense) (s *Spectrum, witness []float64, err error) {
	if !stats.Finite(mat.Sum(phi) + mat.Sum(phiTest)) {
		return nil, nil, errOverflow
	}
	kept, rest, whitener, err := splitRange(phi, phi)
	if err != nil {
		return nil, nil, err
	}
	n := dense.Len(phi)
	spread := func(part []float64) []float64 {
		full := make([]float64, n)
		for i, j := range kept {
			full[j] = part[i]
		}
		return full
	}
	s, witness = &Spectrum{Rank: len(kept)}, make([]float64, n)
	if len(kept) > 0 {
		onRange := submatrix(phiTest, kept, kept)
		s.Rho, witness = whitener.Ratio(onRange)
		s.whitened, witness = whitener.Moments(onRange), spread(witness)
	}

	// A left-out feature, less its fit by the kept ones, vanishes on the training
	// rows, and these span the null space.
	loudest, image := nullMargin*resolution*largestDiagonal(phi), make([]float64, n)
	for _, j := range rest {
		null := make([]float64, n)
		if len(kept) > 0 {
			null = spread(whitener.Solve(dense.Pick(phi.RawRowView(j), kept)))
		}
		null[j] = -1
		linalg.MulVec(image, phiTest, null)
		square := linalg.Dot(null, image)
		if s.hidden += max(square, 0); square > loudest {
			floats.Scale(1/math.Sqrt(square), null)
			s.Rho, witness, loudest = math.Inf(1), null, square
		}
	}
	return s, witness, nil
}

// Values returns the eigenvalues of Φ′ against Φ on the range of Φ, largest
// first. With no shift they scatter around 1.
func (s *Spectrum) Values() []float64 {
	if s.whitened == nil {
		return nil
	}
	return linalg.Eigenvalues(s.whitened)
}

// String gives ρ and its meaning.
func (s *Spectrum) String() string {
	if math.IsInf(s.Rho, 1) {
		return "ρ is infinite: a function that is 0 on every training row is not 0 on the test rows."
	}
	return fmt.Sprintf("ρ = %.4g: among %d dimensions of functions, that is the most that a mean square grows from training rows to test rows.", s.Rho, s.Rank)
}

// Figures draws the eigenvalues.
func (s *Spectrum) Figures() []*chart.Figure {
	values := s.Values()
	ranks := make([]float64, len(values))
	for i := range ranks {
		ranks[i] = float64(i + 1)
	}
	title := fmt.Sprintf("The largest eigenvalue is ρ = %.4g", s.Rho)
	if math.IsInf(s.Rho, 1) {
		title = "ρ is infinite; these are the finite eigenvalues"
	}
	figure := chart.New(title).Axes("direction, largest first", "test mean square ÷ training mean square").
		Points("eigenvalue", ranks, values, chart.Batch).HLine("no change", 1, chart.Neutral)
	if s.Rho > 10 {
		figure.LogY()
	}
	return []*chart.Figure{figure}
}
