package stats

import (
	"cmp"
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
)

// Sorted returns the values that are not NaN, in rising order.
func Sorted(values []float64) []float64 {
	if slices.IsSorted(values) {
		return slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	}
	return slices.DeleteFunc(dense.Pick(values, Order(values)), math.IsNaN)
}

// Order returns the positions of the keys from least to greatest, with NaN first. Ties keep their order.
//
// Every column is sorted several times, so this is a radix sort of the keys' leading bits, which is
// several times as quick as comparing them. Only keys that agree in those are then compared.
func Order(keys []float64) []int {
	const digit, passes = 11, 3
	const fewest = 96 // that repay clearing the counts of each digit
	if len(keys) < fewest {
		order := dense.Range(len(keys))
		slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(keys[a], keys[b]), a-b) })
		return order
	}
	type entry struct {
		bits     uint64
		position int
	}
	entries, spare := make([]entry, len(keys)), make([]entry, len(keys))
	for i, key := range keys {
		bits := math.Float64bits(key + 0) // which turns −0 into 0
		if entries[i].position = i; !math.IsNaN(key) {
			entries[i].bits = bits ^ (uint64(int64(bits)>>63) | 1<<63)
		}
	}
	for shift := 64 - digit*passes; shift < 64; shift += digit {
		var starts [1<<digit + 1]int32
		for _, e := range entries {
			starts[e.bits>>shift%(1<<digit)+1]++
		}
		for d := range 1 << digit {
			starts[d+1] += starts[d]
		}
		for _, e := range entries {
			d := e.bits >> shift % (1 << digit)
			spare[starts[d]], starts[d] = e, starts[d]+1
		}
		entries, spare = spare, entries
	}
	for first, end := 0, 1; first < len(entries); end++ {
		if end == len(entries) || (entries[end].bits^entries[first].bits)>>(64-digit*passes) != 0 {
			if slices.ContainsFunc(entries[first+1:end], func(e entry) bool { return e.bits != entries[first].bits }) {
				slices.SortFunc(entries[first:end], func(a, b entry) int { return cmp.Or(cmp.Compare(a.bits, b.bits), a.position-b.position) })
			}
			first = end
		}
	}
	return dense.Map(entries, func(e entry) int { return e.position })
}

// Descending is Order from greatest to least.
func Descending(keys []float64) []int {
	order := Order(keys)
	slices.Reverse(order)
	return order
}
