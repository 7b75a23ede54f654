package holdout

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
)

// A union tracks which rows belong together. Each row points towards the first of its set.
type union []int

func newUnion(n int) union { return dense.Range(n) }

func (u union) first(row int) int {
	for u[row] != row {
		u[row] = u[u[row]]
		row = u[row]
	}
	return row
}

func (u union) join(a, b int) {
	a, b = u.first(a), u.first(b)
	u[max(a, b)] = min(a, b)
}

func (u union) sets() [][]int {
	var sets [][]int
	place := make([]int, len(u))
	for row := range u {
		first := u.first(row)
		if first == row {
			place[row] = len(sets)
			sets = append(sets, nil)
		}
		sets[place[first]] = append(sets[place[first]], row)
	}
	return sets
}

// copies joins the rows of x that are exactly equal.
func copies(x *mat.Dense) union {
	u := newUnion(dense.Len(x))
	seen, keys := make(map[uint64]int, len(u)), make([]uint64, len(u))
	parallel.Blocks(len(u), dense.BlockRows, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			keys[row] = dense.Hash(x.RawRowView(row), 0)
		}
	})
	for row, key := range keys {
		if first, ok := seen[key]; ok {
			u[row] = first
		} else {
			seen[key] = row
		}
	}
	return u
}

// join returns the finest parting of n rows that keeps each of the given sets whole.
func join(n int, sets [][]int) [][]int {
	u := newUnion(n)
	for _, set := range sets {
		for _, row := range set {
			u.join(set[0], row)
		}
	}
	return u.sets()
}

// Singles parts n rows into sets of one.
func Singles(n int) [][]int { return newUnion(n).sets() }
