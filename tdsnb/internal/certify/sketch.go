package certify

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// A Sketch gives rough ceilings, quickly, for many variants of one batch. It has
// fewer rows and landmarks than a test, and makes no allowance for chance, so only
// the differences between its ceilings mean anything.
type Sketch struct {
	lens *Lens
	phi  *mat.Dense
}

// NewSketch returns a sketch for variants of some encoded rows.
func (r *Reference) NewSketch(x *mat.Dense) (*Sketch, error) {
	const landmarks, rows = 48, 2048
	var points mat.Dense
	points.Stack(dense.Head(r.placed, landmarks-1), r.Place(dense.Head(x, landmarks)))
	lens, err := r.kernelLens(kernel.Gaussian{}, &points)
	if err != nil {
		return nil, err
	}
	return &Sketch{lens, lens.white(dense.Head(r.X, rows))}, nil
}

// Ceiling returns the rough ceiling of some encoded rows.
func (s *Sketch) Ceiling(x *mat.Dense) (float64, error) {
	r, rows := s.lens.ref, dense.Len(x)
	batch := weightedMoments(s.lens.white(x), even(rows))
	weights, against, _, err := align(s.phi, batch, rows, dense.Len(s.phi))
	if err != nil {
		return 0, err
	}
	rho, _ := against.Ratio(batch)
	_, penalties := r.outskirts(Rows{X: x}, r.Place(x))
	loss := linalg.Dot(weights, squares(r.Errors[:len(weights)]))
	return math.Sqrt(max(1, rho)*loss + floats.Sum(penalties)/float64(rows)), nil
}

// Losses returns the squared error to expect on each of some encoded rows, from a
// smooth fit to the held-out ones. It knows nothing of rows that are unlike them.
func (r *Reference) Losses(x *mat.Dense) ([]float64, error) {
	h, err := r.home()
	if err != nil {
		return nil, err
	}
	target, losses := make([]float64, dense.Width(h.phi)), make([]float64, dense.Len(x))
	linalg.TMulVec(target, h.phi, squares(r.Errors))
	floats.Scale(1/float64(len(r.Errors)), target)
	linalg.MulVec(losses, h.lens.white(x), h.against.Solve(target))
	for i, loss := range losses {
		losses[i] = max(0, loss)
	}
	return losses, nil
}

// Spectrum returns the ratios of a batch's second moments to those of the weighted
// reference, in the directions where they are stationary, largest first. The first is ρ.
func (r *Reference) Spectrum(sample *Sample, c *Certificate, k kernel.Kernel) ([]float64, error) {
	lens, err := r.NewLens(sample, k)
	if err != nil {
		return nil, err
	}
	against, err := moments.NewWhitener(weightedMoments(lens.white(r.X), c.Weights), c.Mu)
	if err != nil {
		return nil, err
	}
	values := linalg.Eigenvalues(against.Moments(c.Moments))
	if values == nil {
		return nil, moments.ErrIndefinite
	}
	return values, nil
}
