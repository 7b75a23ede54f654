package kernel

import (
	"cmp"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/nearest"
)

// A Map turns rows into features. It is safe for concurrent use.
type Map interface {
	// Len returns the number of features.
	Len() int
	// Apply sets each row of dst to the features of that row of x.
	Apply(dst, x *mat.Dense)
}

// Features returns the features of x's rows, a row for each.
func Features(m Map, x *mat.Dense) *mat.Dense {
	features := mat.NewDense(dense.Len(x), m.Len(), nil)
	dense.EachBlock(x, 1, func(first int, block, _ *mat.Dense) {
		m.Apply(dense.Rows(features, first, first+dense.Len(block)), block)
	})
	return features
}

// Landmarks maps a row x to the values k(x, z) at fixed points z.
type Landmarks struct {
	kernel Kernel
	points *mat.Dense
	index  nearest.Index
}

// NewLandmarks returns the map of a kernel at the rows of points, which it keeps.
func NewLandmarks(k Kernel, points *mat.Dense) *Landmarks {
	return &Landmarks{kernel: k, points: points, index: nearest.New(points)}
}

// Len returns the number of landmarks.
func (l *Landmarks) Len() int { return dense.Len(l.points) }

// Gram returns the kernel's values between the landmarks themselves.
func (l *Landmarks) Gram() *mat.Dense { return Features(l, l.points) }

// Apply sets dst[i][j] to the kernel's value at row i of x and landmark j.
// The kernels of this package take one matrix product; others a call a pair.
func (l *Landmarks) Apply(dst, x *mat.Dense) {
	switch k := l.kernel.(type) {
	case Gaussian:
		l.radial(dst, x, k.Width, func(row []float64) { linalg.Gaussian(row, row) })
	case Matern:
		l.radial(dst, x, k.Width, func(row []float64) { linalg.Matern(row, nil, row) })
	case Multinomial:
		l.ofDots(dst, x, k.ofDot)
	case Composed:
		l.ofDots(dst, x, k.ofDot)
	default:
		dst.Apply(func(i, j int, _ float64) float64 {
			return k.At(x.RawRowView(i), l.points.RawRowView(j))
		}, dst)
	}
}

func (l *Landmarks) radial(dst, x *mat.Dense, width float64, profile func(squared []float64)) {
	l.index.Squared(dst, x)
	width = cmp.Or(width, 1)
	for i := range dense.Len(dst) {
		row := dst.RawRowView(i)
		if width != 1 {
			floats.Scale(1/(width*width), row)
		}
		profile(row)
	}
}

func (l *Landmarks) ofDots(dst, x *mat.Dense, profile func(dot float64) float64) {
	linalg.MulT(dst, x, l.points)
	for i := range dense.Len(dst) {
		row := dst.RawRowView(i)
		for j, dot := range row {
			row[j] = profile(dot)
		}
	}
}
