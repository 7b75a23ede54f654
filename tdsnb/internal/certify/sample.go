package certify

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
)

// sampleRows is the most rows that a sample keeps.
const sampleRows = 4096

// A Sample holds the distinct rows of a batch that have the smallest hashes, and
// how often each occurs. It does not depend on the order of the rows, nor on how
// they were divided before a merge.
type Sample struct {
	Seed    uint64
	Total   int
	Entries []Entry // by rising hash
}

// An Entry is a row of a sample.
type Entry struct {
	Hash  uint64
	Count int
	First int // the row's first position in the batch
	X     []float64
	Given []float64 // the user's prediction, if any
}

// Add adds the batch's next rows.
func (s *Sample) Add(rows Rows) {
	bar := uint64(math.MaxUint64)
	if len(s.Entries) == sampleRows {
		bar = s.Entries[sampleRows-1].Hash
	}
	more := Sample{Total: rows.Len()}
	for i := range rows.Len() {
		entry := Entry{Count: 1, First: s.Total + i, X: rows.X.RawRowView(i)}
		if rows.Given != nil {
			entry.Given = rows.Given[i : i+1]
		}
		if entry.Hash = dense.Hash(entry.Given, dense.Hash(entry.X, s.Seed)); entry.Hash <= bar {
			more.Entries = append(more.Entries, entry)
		}
	}
	more.trim()
	for i, entry := range more.Entries { // let go of the chunk
		more.Entries[i].X, more.Entries[i].Given = slices.Clone(entry.X), slices.Clone(entry.Given)
	}
	s.Merge(&more)
}

// Merge adds a sample of other rows, made with the same seed. Positions stay those
// within each part, so the order of merges does not matter.
func (s *Sample) Merge(other *Sample) {
	s.Entries = append(s.Entries, other.Entries...)
	s.Total += other.Total
	s.trim()
}

// Landmarks returns as much of the sample as [Reference.NewLens] reads.
func (s *Sample) Landmarks() *Sample {
	return &Sample{Seed: s.Seed, Total: s.Total, Entries: s.Entries[:min(batchLandmarks, len(s.Entries))]}
}

func (s *Sample) trim() {
	slices.SortFunc(s.Entries, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.Hash, b.Hash), a.First-b.First) })
	kept := s.Entries[:0]
	for _, entry := range s.Entries {
		if last := len(kept) - 1; last >= 0 && kept[last].Hash == entry.Hash {
			kept[last].Count += entry.Count
		} else if len(kept) < sampleRows {
			kept = append(kept, entry)
		}
	}
	clear(s.Entries[len(kept):])
	s.Entries = kept
}

// Draw returns up to limit rows that are like the batch, with repeats where the
// batch has them, and each one's first position in it. A batch within the limit
// and within the sample's own size is returned whole.
func (s *Sample) Draw(limit int) (Rows, []int) {
	var held int
	for _, entry := range s.Entries {
		held += entry.Count
	}
	n := min(limit, held, sampleRows)
	entries := make([]Entry, 0, n)
	var passed int
	for _, entry := range s.Entries {
		for passed += entry.Count; len(entries) < n && len(entries)*held/n < passed; {
			entries = append(entries, entry)
		}
	}
	return gatherEntries(entries)
}

func gatherEntries(entries []Entry) (rows Rows, positions []int) {
	rows.X = mat.NewDense(len(entries), len(entries[0].X), nil)
	for i, entry := range entries {
		rows.X.SetRow(i, entry.X)
		rows.Given = append(rows.Given, entry.Given...)
		positions = append(positions, entry.First)
	}
	return rows, positions
}
