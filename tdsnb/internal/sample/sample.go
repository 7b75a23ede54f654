// Package sample keeps a fair sample of a batch's rows, in bounded memory. It depends
// on the rows alone: not on their order, nor on how they were divided before a merge.
//
// Rows are chosen by their hashes, so the copies of a row are kept or dropped together.
// A first pass therefore counts which rows repeat, in [Repeats]. A second gives each
// distinct row the priority hash ÷ repeats, and keeps the least, with exact counts.
// This is the priority sampling of Duffield, Lund and Thorup (2007): a kept row that
// stands for its count over its chance estimates any share without bias, however rough
// the first counts were, and a row that makes up much of the batch is sure to be kept.
package sample

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
)

// Size is the most rows that a sample gives. A share then has a standard error under 1 point.
const Size = 4096

// A Sample holds the distinct rows of least priority.
type Sample struct {
	Seed  uint64
	Total int
	// Entries come by rising priority. One beyond Size marks the priority that the others beat.
	Entries []Entry
	// Dropped counts, in a first pass, the rows that are not among the entries.
	Dropped Repeats
	Second  bool

	repeats func(hash uint64) float64
}

// An Entry is a distinct row.
type Entry struct {
	_       struct{} `cbor:",toarray"`
	Hash    uint64
	Repeats float64 // as the first pass estimated them; 1 during it
	Count   int
	X       []float64
	Tag     Tag // of its first copy
}

func (e *Entry) priority() float64 { return float64(e.Hash) / e.Repeats }

// First starts the sample of a first pass. It is fair only if it is [Sample.Whole].
func First(seed uint64) *Sample {
	return &Sample{Seed: seed, repeats: Repeats(nil).estimator()}
}

// Second starts the fair sample of rows whose repeats a first pass has counted.
func Second(seed uint64, repeats Repeats) *Sample {
	return &Sample{Seed: seed, Second: true, repeats: repeats.estimator()}
}

// Whole reports whether [Sample.Rows] gives every row.
func (s *Sample) Whole() bool { return s.Total <= Size }

// Add adds rows.
func (s *Sample) Add(rows Rows) {
	bar, held := math.Inf(1), len(s.Entries)
	if held > Size {
		bar = s.Entries[Size].priority()
	}
	more := Sample{Total: rows.Len(), Second: s.Second, Dropped: s.Dropped}
	for i, tag := range rows.Tags {
		hash := rows.hash(i, s.Seed)
		if entry := (Entry{Hash: hash, Repeats: s.repeats(hash), Count: 1, X: rows.X.RawRowView(i), Tag: tag}); entry.priority() <= bar {
			more.Entries = append(more.Entries, entry)
		} else {
			more.drop(&entry)
		}
	}
	more.trim()
	for i, entry := range more.Entries { // let go of the chunk
		more.Entries[i].X = slices.Clone(entry.X)
	}
	s.Dropped, more.Dropped = more.Dropped, nil
	s.Merge(&more)
}

// Merge adds a sample of other rows from the same pass.
func (s *Sample) Merge(other *Sample) {
	s.Entries, s.Total, s.Dropped = append(s.Entries, other.Entries...), s.Total+other.Total, s.Dropped.plus(other.Dropped)
	s.trim()
}

func (s *Sample) trim() {
	slices.SortFunc(s.Entries, func(a, b Entry) int {
		if order := cmp.Compare(a.priority(), b.priority()); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.Hash, b.Hash), a.Tag.Position-b.Tag.Position)
	})
	kept := s.Entries[:0]
	for _, entry := range s.Entries {
		switch last := len(kept) - 1; {
		case last >= 0 && kept[last].Hash == entry.Hash:
			kept[last].Count += entry.Count
		case len(kept) <= Size:
			kept = append(kept, entry)
		default:
			s.drop(&entry)
		}
	}
	clear(s.Entries[len(kept):])
	s.Entries = kept
}

func (s *Sample) drop(entry *Entry) {
	if !s.Second {
		s.Dropped = s.Dropped.with(entry.Hash, entry.Count)
	}
}

// Repeats returns the counts that a first pass made. They are nil if it dropped no row.
func (s *Sample) Repeats() Repeats {
	all := slices.Clone(s.Dropped)
	for i := 0; i < len(s.Entries) && all != nil; i++ {
		all = all.with(s.Entries[i].Hash, s.Entries[i].Count)
	}
	return all
}

// Distinct returns up to count different rows, whatever their repeats.
func (s *Sample) Distinct(count int) Rows { return gather(s.Entries[:min(count, len(s.Entries))]) }

// Rows returns up to [Size] rows that are like the batch, in random order, with repeats
// where the batch has them. Copies have the position of the first.
func (s *Sample) Rows() Rows {
	entries := s.Entries[:min(len(s.Entries), Size)]
	stands := make([]float64, len(entries)) // for so many of the batch's rows
	var total float64
	for i, entry := range entries {
		if stands[i] = float64(entry.Count); len(s.Entries) > Size {
			stands[i] /= min(1, entry.Repeats*s.Entries[Size].priority()/math.MaxUint64)
		}
		total += stands[i]
	}
	n := min(s.Total, Size)
	drawn := make([]Entry, 0, n)
	var passed float64
	for i, entry := range entries {
		for passed += stands[i]; len(drawn) < n && (float64(len(drawn))+0.5)*total/float64(n) < passed; {
			drawn = append(drawn, entry)
		}
	}
	for i := range drawn { // so that copies do not lie together
		drawn[i].Hash = dense.Hash([]float64{float64(i)}, s.Seed)
	}
	slices.SortFunc(drawn, func(a, b Entry) int { return cmp.Compare(a.Hash, b.Hash) })
	return gather(drawn)
}

func gather(entries []Entry) Rows {
	rows := Rows{mat.NewDense(len(entries), len(entries[0].X), nil), make([]Tag, len(entries))}
	for i, entry := range entries {
		rows.X.SetRow(i, entry.X)
		rows.Tags[i] = entry.Tag
	}
	return rows
}
