// Package moments adds up the second moments of features, and compares two sets
// of them by an eigenvalue. Fits and tests, practical and published, all use it.
package moments

import (
	"errors"
	"math"

	"github.com/fxamacker/cbor/v2"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// A Sum holds Σφφᵀ over some rows. Sums over parts of a batch merge.
type Sum struct {
	Rows  int
	Outer *mat.Dense
}

// NewSum returns the sum over no rows.
func NewSum(features int) *Sum {
	return &Sum{Outer: mat.NewDense(features, features, nil)}
}

// Add adds the features of x's rows.
func (s *Sum) Add(features kernel.Map, x *mat.Dense) { s.add(features, x, nil) }

// add shows observe, if it is not nil, each block of features with the position of
// its first row, from several goroutines.
func (s *Sum) add(features kernel.Map, x *mat.Dense, observe func(first int, phi *mat.Dense)) {
	// Rows are cut into lanes by their number alone, so that the order of the
	// additions never depends on the cores. Wide sums take one lane, and leave
	// the threads to the matrix product.
	const rowsPerLane, mostLanes, narrow = 2048, 16, 512
	n, width := dense.Len(x), features.Len()
	lanes, step := min(max(n/rowsPerLane, 1), mostLanes), dense.BlockRows
	if width > narrow {
		lanes, step = 1, 4*dense.BlockRows
	}
	partial := make([]*mat.Dense, lanes)
	parallel.For(lanes, func(lane int) {
		partial[lane] = mat.NewDense(width, width, nil)
		scratch, release := dense.Scratch(step, width)
		defer release()
		for lo, end := lane*n/lanes, (lane+1)*n/lanes; lo < end; lo += step {
			rows := min(step, end-lo)
			parallel.Blocks(rows, dense.BlockRows, func(from, to int) {
				phi := dense.Rows(scratch, from, to)
				features.Apply(phi, dense.Rows(x, lo+from, lo+to))
				if observe != nil {
					observe(lo+from, phi)
				}
			})
			linalg.AddUpperGram(partial[lane], dense.Rows(scratch, 0, rows))
		}
		linalg.MirrorUpper(partial[lane])
	})
	for _, outer := range partial {
		s.Merge(&Sum{Outer: outer})
	}
	s.Rows += n
}

// Merge adds another sum over the same features.
func (s *Sum) Merge(other *Sum) {
	s.Rows += other.Rows
	floats.Add(s.Outer.RawMatrix().Data, other.Outer.RawMatrix().Data)
}

// Mean returns the second moments, Σφφᵀ divided by the rows.
func (s *Sum) Mean() *mat.Dense {
	var mean mat.Dense
	mean.Scale(1/float64(s.Rows), s.Outer)
	return &mean
}

// packedSum holds one triangle, since the matrix is symmetric.
type packedSum struct {
	Rows, Features int
	Lower          []float64
}

// MarshalCBOR writes the sum for another machine.
func (s *Sum) MarshalCBOR() ([]byte, error) {
	p := packedSum{Rows: s.Rows, Features: dense.Len(s.Outer)}
	for i := range p.Features {
		p.Lower = append(p.Lower, s.Outer.RawRowView(i)[:i+1]...)
	}
	return cbor.Marshal(p)
}

// UnmarshalCBOR reads what MarshalCBOR wrote.
func (s *Sum) UnmarshalCBOR(data []byte) error {
	var p packedSum
	mode, err := cbor.DecOptions{MaxArrayElements: math.MaxInt32}.DecMode()
	if err == nil {
		err = mode.Unmarshal(data, &p)
	}
	if err != nil || p.Features < 1 || len(p.Lower) != p.Features*(p.Features+1)/2 {
		return errors.Join(errors.New("a sum of second moments is damaged"), err)
	}
	s.Rows, s.Outer = p.Rows, mat.NewDense(p.Features, p.Features, nil)
	for i := range p.Features {
		for j, v := range p.Lower[i*(i+1)/2:][:i+1] {
			s.Outer.Set(i, j, v)
			s.Outer.Set(j, i, v)
		}
	}
	return nil
}
