package ceiling

import (
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/spectral"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// Trusted is the rows of a batch that are not far and have a leverage within the cut.
type Trusted struct {
	Cut     float64
	Rows    int
	Ceiling float64
}

// NoCut is the cut under which only far rows are set aside.
const NoCut = math.MaxFloat64

// Ordinary reports, for each row, whether it is not far and has a leverage within the cut.
func (j *Judge) Ordinary(rows sample.Rows, cut float64) ([]bool, error) {
	ordinary := j.Far(rows)
	for i, far := range ordinary {
		ordinary[i] = !far
	}
	if cut == NoCut {
		return ordinary, nil
	}
	fixed, err := j.Fixed()
	if err != nil {
		return nil, err
	}
	for i, leverage := range fixed.Leverage(fixed.Of(rows.X)) {
		ordinary[i] = ordinary[i] && leverage <= cut
	}
	return ordinary, nil
}

// Within returns the ordinary rows.
func (j *Judge) Within(rows sample.Rows, cut float64) (sample.Rows, error) {
	ordinary, err := j.Ordinary(rows, cut)
	if err != nil {
		return rows, err
	}
	return rows.Where(func(row int) bool { return ordinary[row] }), nil
}

// FaultCut returns the leverage beyond which a row of a batch is at fault.
func (j *Judge) FaultCut(trusted Trusted) (float64, error) {
	if trusted.Rows > 0 {
		return trusted.Cut, nil
	}
	fixed, err := j.Fixed()
	if err != nil {
		return 0, err
	}
	return stats.Quantile(fixed.Leverages, cutQuantiles[0]), nil
}

// cutQuantiles of the reference rows' leverages are the cuts that are tried.
var cutQuantiles = [...]float64{0.995, 0.98, 0.95, 0.9}

// MostCuts is how many [Judge.Cuts] may return.
const MostCuts = len(cutQuantiles)

// Cuts returns those under which a part of a rejected batch may pass, the loosest first.
//
// The part must be half of the batch, and look like the training rows under the same cut:
// in a batch with a wrong unit many rows look ordinary alone, and all are wrong.
func (j *Judge) Cuts(v *Verdict, rows sample.Rows, seed uint64) (cuts []float64, err error) {
	const fewestRows = 100                                            // with 30, a wrong unit can pass
	if v.Status != Rejected || v.Refuted() || v.Terms.Has(Shuffled) { // after either, any row may be wrong
		return nil, nil
	}
	fixed, err := j.Fixed()
	if err != nil {
		return nil, err
	}
	near, _ := j.Ordinary(rows, NoCut)
	// A few far rows that the sample missed leave it nothing to judge by.
	if missed := rows.Len() < v.Rows && !slices.Contains(near, false); !missed && !j.hasBadCells(rows, near) {
		return nil, nil
	}
	phi := fixed.Of(rows.X)
	leverages, sorted := fixed.Leverage(phi), stats.Sorted(fixed.Leverages)
	for _, quantile := range cutQuantiles {
		cut := stats.At(sorted, quantile)
		kept := dense.Where(rows.Len(), func(i int) bool { return near[i] && leverages[i] <= cut })
		if 2*len(kept) < rows.Len() || len(kept) < fewestRows {
			break
		}
		peers := dense.Take(fixed.Phi, dense.Where(len(sorted), func(i int) bool { return fixed.Leverages[i] <= cut }))
		differs, err := spectral.Shifted(peers, dense.Take(phi, kept), 1, seed+1)
		if err != nil {
			return nil, err
		}
		if !differs {
			cuts = append(cuts, cut)
		}
	}
	return cuts, nil
}

// Trust takes the ceiling of the rows within a cut, and trusts them if they pass.
func (v *Verdict) Trust(cut float64, part *Ceiling, limit float64) bool {
	const chanceGrowth = 1.25 // about what chance gives rows that have not shifted
	passes := part.Value() <= limit && part.Growth <= chanceGrowth && !part.Terms.Has(Shuffled) && 2*part.Rows >= v.Rows
	if passes {
		v.Trusted = Trusted{cut, part.Rows, part.Value()}
	}
	return passes
}

// hasBadCells reports whether single cells can account for a rejection. If every column
// looks as before and the far rows are odd only in combination, a column may be shuffled,
// and then the rows that happen to look ordinary are as wrong as those.
func (j *Judge) hasBadCells(rows sample.Rows, near []bool) bool {
	if marginsMoved(j.X, rows.X, math.Sqrt(1/float64(len(j.Errors))+1/float64(rows.Len()))) {
		return true
	}
	overshoots, _ := j.Overshoots(rows.X)
	far := dense.Where(rows.Len(), func(i int) bool { return !near[i] })
	bad := dense.Where(len(far), func(k int) bool {
		return overshoots[far[k]] > 0 || j.Wild(rows.Tags[far[k]].Given)
	})
	return 2*len(bad) > len(far)
}
