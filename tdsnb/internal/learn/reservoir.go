package learn

import (
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/table"
)

// sampleSize is the most rows that are fitted. They take about a second, and are fewer
// if they would have more cells than 400 MB hold.
func sampleSize(columns int) int { return min(100_000, max(10_000, 50_000_000/columns)) }

// A reservoir keeps the rows whose places hash lowest, in their order: a fair sample, however they come in chunks.
type reservoir struct {
	seed, bound uint64
	seen, size  int
	parts       []*table.Table
	hashes      []uint64
}

func (r *reservoir) add(chunk *table.Table, rows []int) error {
	var kept []int
	r.size = sampleSize(len(chunk.Names()))
	for _, row := range rows {
		if hash := dense.Hash([]float64{float64(r.seen)}, r.seed); hash <= r.bound {
			kept, r.hashes = append(kept, row), append(r.hashes, hash)
		}
		r.seen++
	}
	if len(kept) < chunk.Len() {
		chunk = chunk.Take(kept)
	}
	if r.parts = append(r.parts, chunk); len(r.hashes) < r.size+r.size/2 {
		return nil
	}
	_, err := r.rows()
	return err
}

// rows returns the sample so far, and lets go of the rest.
func (r *reservoir) rows() (*table.Table, error) {
	all, err := table.Concat(r.parts...)
	if err == nil && all.Len() > r.size {
		r.bound = slices.Sorted(slices.Values(r.hashes))[r.size-1]
		kept := dense.Where(all.Len(), func(row int) bool { return r.hashes[row] <= r.bound })
		all, r.hashes = all.Take(kept), dense.Pick(r.hashes, kept)
	}
	r.parts = []*table.Table{all}
	return all, err
}
