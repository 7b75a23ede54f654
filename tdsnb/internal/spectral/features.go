// Package spectral compares a batch with the training rows by their second moments.
//
// It is the test of Chandrasekaran, Klivans, Lee and Stavropoulos (2025): if the new
// rows' second moments are at most ρ times the training rows' in every direction of a
// feature space, no function in that space has a mean square more than ρ times as
// large on the new rows. The training rows are first weighted towards the new ones.
//
// With m features, adding a row costs m², and a comparison nothing a row.
package spectral

import (
	"errors"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

const (
	// Landmarks is how many rows of a batch serve as landmarks. With one fewer from the
	// training rows, and the constant, they make 256 features.
	Landmarks = 128
	// RoughLandmarks make a test that also reads fewer reference rows, and is about twenty times as quick.
	RoughLandmarks, roughRows = 40, 2048
	jitter                    = 1e-6
)

// Features are the space in which one batch is compared with the reference. The
// first is the constant 1, so second moments include the means.
type Features struct {
	ref     *Reference
	rows    int // of it that are compared
	raw     kernel.Map
	encoded bool // whether raw reads encoded rows, and not their places
	// whitener gives the features the scale on which μ is set. Adding rows does not need it.
	whitener func() (moments.Whitener, error)
}

// NewFeatures returns the features for a batch, given some of its encoded rows as
// landmarks, and the most that each side gives. With a nil kernel, a polynomial model is tested by its monomials and any
// other by the Gaussian kernel.
func NewFeatures(ref *Reference, landmarks *mat.Dense, most int, k kernel.Kernel) (f *Features, err error) {
	if k == nil && ref.polynomial.Terms != nil {
		f, err = monomialFeatures(ref)
	} else {
		var points mat.Dense
		points.Stack(dense.Head(ref.Placed, most-1), ref.Place(landmarks))
		if k == nil {
			k = kernel.Gaussian{}
		}
		f = kernelFeatures(ref, k, &points)
	}
	if err != nil {
		return nil, err
	}
	if f.rows = dense.Len(ref.X); most < Landmarks {
		f.rows = min(f.rows, roughRows)
	}
	return f, nil
}

// kernelFeatures whitens by the landmarks' Gram matrix, so that the length of a
// direction is the norm of its function in the kernel's space.
func kernelFeatures(ref *Reference, k kernel.Kernel, points *mat.Dense) *Features {
	landmarks := kernel.NewLandmarks(k, points)
	var raw kernel.Map = normalised{landmarks, k}
	if _, plain := k.(kernel.Gaussian); plain {
		raw = landmarks
	}
	return &Features{ref: ref, raw: withConstant{raw}, whitener: sync.OnceValues(func() (moments.Whitener, error) {
		size := 1 + landmarks.Len()
		gram := mat.NewDense(size, size, nil)
		gram.Set(0, 0, 1)
		gram.Slice(1, size, 1, size).(*mat.Dense).Copy(landmarks.Gram())
		for i := range size {
			gram.RawRowView(i)[i] *= 1 + jitter
		}
		whitener, err := moments.NewWhitener(gram, jitter*jitter)
		if err != nil {
			err = errors.New("the test's kernel must be positive semidefinite, with finite values on these rows")
		}
		return whitener, err
	})}
}

// NewSum returns the second moments of no rows.
func (f *Features) NewSum() *moments.Sum { return moments.NewSum(f.raw.Len()) }

// Add adds some of the encoded rows to a sum, given their places.
func (f *Features) Add(sum *moments.Sum, x, placed *mat.Dense, rows []int) {
	if len(rows) > 0 {
		sum.Add(f.raw, dense.Take(f.view(x, placed), rows))
	}
}

func (f *Features) view(x, placed *mat.Dense) *mat.Dense {
	if f.encoded {
		return x
	}
	return placed
}

// white sets phi to the whitened features of encoded rows, given their places.
func (f *Features) white(phi, x, placed *mat.Dense) error {
	whitener, err := f.whitener()
	if err != nil {
		return err
	}
	dense.EachBlock(f.view(x, placed), f.raw.Len(), func(first int, block, raw *mat.Dense) {
		f.raw.Apply(raw, block)
		linalg.MulLowerT(dense.Rows(phi, first, first+dense.Len(block)), raw, whitener.W)
	})
	return nil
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
