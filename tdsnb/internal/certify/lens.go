package certify

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

const (
	// Landmarks come from both sides. With the constant they make 256 features.
	homeLandmarks, batchLandmarks = 127, 128
	jitter                        = 1e-6
)

// A Lens is the feature space in which one batch is compared with the reference.
// Its first feature is the constant 1, so second moments include the means.
type Lens struct {
	ref      *Reference
	features kernel.Map
	encoded  bool             // whether the features read encoded rows, and not their places
	whitener moments.Whitener // gives the features the scale on which μ is set
}

// NewLens returns the lens for the batch that was sampled. With a nil kernel, a
// polynomial model is tested by its monomials and any other by the Gaussian kernel.
func (r *Reference) NewLens(s *Sample, k kernel.Kernel) (*Lens, error) {
	if k == nil && r.Model.Terms != nil {
		return r.momentsLens()
	}
	if k == nil {
		k = kernel.Gaussian{}
	}
	rows, _ := gatherEntries(s.Landmarks().Entries)
	var points mat.Dense
	points.Stack(r.homePoints(), r.Place(rows.X))
	return r.kernelLens(k, &points)
}

func (r *Reference) homePoints() *mat.Dense {
	return dense.Head(r.placed, homeLandmarks)
}

// kernelLens whitens by the landmarks' Gram matrix, so that the length of a
// direction is the norm of its function in the kernel's space.
func (r *Reference) kernelLens(k kernel.Kernel, points *mat.Dense) (*Lens, error) {
	landmarks := kernel.NewLandmarks(k, points)
	size := 1 + landmarks.Len()
	gram := mat.NewDense(size, size, nil)
	gram.Set(0, 0, 1)
	gram.Slice(1, size, 1, size).(*mat.Dense).Copy(landmarks.Gram())
	for i := range size {
		gram.RawRowView(i)[i] *= 1 + jitter
	}
	whitener, err := moments.NewWhitener(gram, jitter*jitter)
	if err != nil {
		return nil, errors.New("the test's kernel must be positive semidefinite, with finite values on these rows")
	}
	var features kernel.Map = normalised{landmarks, k}
	if _, plain := k.(kernel.Gaussian); plain {
		features = landmarks
	}
	return &Lens{ref: r, features: withConstant{features}, whitener: whitener}, nil
}

// view returns what the feature map reads of some rows, given their places.
func (l *Lens) view(x, placed *mat.Dense) *mat.Dense {
	if l.encoded {
		return x
	}
	return placed
}

// white returns the whitened features of encoded rows.
func (l *Lens) white(x *mat.Dense) *mat.Dense {
	phi := mat.NewDense(dense.Len(x), l.features.Len(), nil)
	dense.EachBlock(x, l.features.Len(), func(first int, block, raw *mat.Dense) {
		l.features.Apply(raw, l.view(block, l.ref.Place(block)))
		linalg.MulLowerT(dense.Rows(phi, first, first+dense.Len(block)), raw, l.whitener.W)
	})
	return phi
}

// normalised divides a row's kernel values by √k(x,x). Its whitened features then have a
// length of at most 1, as the Gaussian's do, and as the size of μ assumes.
type normalised struct {
	kernel.Map
	kernel kernel.Kernel
}

func (m normalised) Apply(dst, x *mat.Dense) {
	m.Map.Apply(dst, x)
	for i := range dense.Len(x) {
		if own := m.kernel.At(x.RawRowView(i), x.RawRowView(i)); own > 0 {
			floats.Scale(1/math.Sqrt(own), dst.RawRowView(i))
		}
	}
}

// withConstant puts the feature 1 before those of a map.
type withConstant struct{ kernel.Map }

func (m withConstant) Len() int { return 1 + m.Map.Len() }

func (m withConstant) Apply(dst, x *mat.Dense) {
	m.Map.Apply(dense.Columns(dst, 1, m.Len()), x)
	for i := range dense.Len(dst) {
		dst.RawRowView(i)[0] = 1
	}
}
