package certify

import (
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// NoCut is the cut under which only far rows are set aside.
const NoCut = math.MaxFloat64

// Ordinary reports, for each row, whether it is not far and has a leverage within the cut.
func (r *Reference) Ordinary(rows Rows, cut float64) ([]bool, error) {
	ordinary := r.Far(rows)
	for i, far := range ordinary {
		ordinary[i] = !far
	}
	if cut == NoCut {
		return ordinary, nil
	}
	leverages, err := r.leverages(rows)
	for i, leverage := range leverages {
		ordinary[i] = ordinary[i] && leverage <= cut
	}
	return ordinary, err
}

// UsualCut returns the leverage that 99.5% of the reference rows are within.
func (r *Reference) UsualCut() (float64, error) {
	h, err := r.home()
	if err != nil {
		return 0, err
	}
	return stats.Quantile(h.leverages, 0.995), nil
}

// leverages returns how unusual each row is among the reference rows.
func (r *Reference) leverages(rows Rows) ([]float64, error) {
	h, err := r.home()
	if err != nil {
		return nil, err
	}
	return h.leverage(h.lens.white(rows.X)), nil
}

// Within returns the ordinary rows of a batch.
func (r *Reference) Within(batch Batch, cut float64) Batch {
	return func(visit func(Rows) error) error {
		return batch(func(rows Rows) error {
			ordinary, err := r.Ordinary(rows, cut)
			kept := dense.Where(len(ordinary), func(i int) bool { return ordinary[i] })
			if err != nil || len(kept) == 0 {
				return err
			}
			return visit(rows.Take(kept))
		})
	}
}

// salvageQuantiles of the reference rows' leverages are the cuts that Salvage tries.
var salvageQuantiles = [...]float64{0.995, 0.98, 0.95, 0.9}

// MostParts is how often Salvage may call its PartTest.
const MostParts = len(salvageQuantiles)

// A PartTest is [Reference.Test] on the rows of a batch that are [Reference.Within] a cut.
type PartTest func(cut float64, seed uint64) (*Certificate, error)

const (
	// fewestSalvaged rows are needed to see that they look like the training rows.
	// With 30, a wrong unit can pass.
	fewestSalvaged = 100
	// mostSalvagedGrowth is about what chance gives rows that have not shifted.
	mostSalvagedGrowth = 1.25
)

// Salvage looks for a part of a rejected batch that can be trusted. It returns a
// cut on the leverage and the certificate of the rows within it, or a nil one.
//
// Those rows must be half of the batch, pass the test on landmarks of their own,
// and look like the training rows under the same cut. The last condition matters:
// in a batch with a wrong unit many rows look ordinary alone, and all are wrong.
func (r *Reference) Salvage(test PartTest, sample *Sample, limit float64) (float64, *Certificate, error) {
	h, err := r.home()
	if err != nil {
		return 0, nil, err
	}
	seed := sample.Seed + 1 // for fresh landmarks
	rows, _ := sample.Draw(sampleRows)
	near, err := r.Ordinary(rows, NoCut)
	if err != nil {
		return 0, nil, err
	}
	// A few far rows that the sample missed leave it nothing to judge by.
	if missed := rows.Len() < sample.Total && !slices.Contains(near, false); !missed && !r.hasBadCells(rows, near) {
		return 0, nil, nil
	}
	phi := h.lens.white(rows.X)
	leverages, sorted := h.leverage(phi), stats.Sorted(h.leverages)
	for _, quantile := range salvageQuantiles {
		cut := stats.At(sorted, quantile)
		kept := dense.Where(rows.Len(), func(i int) bool { return near[i] && leverages[i] <= cut })
		if 2*len(kept) < rows.Len() || len(kept) < fewestSalvaged {
			break
		}
		peers := dense.Take(h.phi, dense.Where(len(sorted), func(i int) bool { return h.leverages[i] <= cut }))
		differs, err := shifted(peers, dense.Take(phi, kept), 1, seed)
		if err != nil {
			return 0, nil, err
		}
		if differs {
			continue
		}
		c, err := test(cut, seed)
		if err != nil {
			return 0, nil, err
		}
		if c.Ceiling <= limit && c.Growth() <= mostSalvagedGrowth && c.Scramble == nil && 2*c.Rows >= sample.Total {
			return cut, c, nil
		}
	}
	return 0, nil, nil
}

// hasBadCells reports whether single cells can account for a rejection. If every column
// looks as before and the far rows are odd only in combination, a column may be shuffled,
// and then the rows that happen to look ordinary are as wrong as those.
func (r *Reference) hasBadCells(rows Rows, near []bool) bool {
	if marginsMoved(r.X, rows.X, math.Sqrt(1/float64(len(r.Errors))+1/float64(rows.Len()))) {
		return true
	}
	overshoots := r.overshoots(rows.X)
	far := dense.Where(rows.Len(), func(i int) bool { return !near[i] })
	bad := dense.Where(len(far), func(k int) bool {
		return overshoots[far[k]] > 0 || rows.Given != nil && r.Wild(rows.Given[far[k]])
	})
	return 2*len(bad) > len(far)
}
