package sample

import (
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// The sketch has three lines of 2¹⁵ counters, 400 KB in all. Among 20 million distinct
// rows it sees one that has 100 copies, which is a 50th of what one sampled row stands for.
const (
	lines      = 3
	bucketBits = 15
	buckets    = 1 << bucketBits
)

// Repeats is a count sketch (Charikar, Chen and Farach-Colton, 2002) of rows by their
// hashes. A row adds ±1 to a counter in each line, so other rows mostly cancel out, and
// sketches merge by addition. Nil counts nothing.
type Repeats []int32

// counter uses a hash's low bits, since its high ones decide the priority.
func counter(hash uint64, line int) (place int, sign int32) {
	hash >>= line * (bucketBits + 1)
	return line*buckets + int(hash>>1%buckets), int32(hash&1)*2 - 1
}

func (r Repeats) with(hash uint64, count int) Repeats {
	if r == nil {
		r = make(Repeats, lines*buckets)
	}
	for line := range lines {
		place, sign := counter(hash, line)
		r[place] += sign * int32(count)
	}
	return r
}

func (r Repeats) plus(other Repeats) Repeats {
	if r == nil {
		return slices.Clone(other)
	}
	for i, count := range other {
		r[i] += count
	}
	return r
}

// estimator gives a row's copies: the median of its counters, or 1 where other rows could account for that.
func (r Repeats) estimator() func(hash uint64) float64 {
	if r == nil {
		return func(uint64) float64 { return 1 }
	}
	sizes := make([]float64, buckets)
	for i := range sizes {
		sizes[i] = math.Abs(float64(r[i]))
	}
	noise := 6 * max(1, stats.Quantile(sizes, 0.5)) // four standard deviations of a counter
	return func(hash uint64) float64 {
		var counts [lines]float64
		for line := range counts {
			place, sign := counter(hash, line)
			counts[line] = float64(sign * r[place])
		}
		if median := stats.Clamp(counts[0], min(counts[1], counts[2]), max(counts[1], counts[2])); median > noise {
			return median
		}
		return 1
	}
}
