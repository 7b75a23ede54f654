package chart

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

const (
	// maxPoints is the longest series that is drawn in full.
	maxPoints = 1500
	// A long line keeps two points from each of this many runs: about one run to a pixel.
	lineRuns = 700
	// Many points keep a random sample of this size, and one from each cell of a
	// grid that the sample missed.
	pointSample           = 1000
	gridWidth, gridHeight = 32, 20
	// gap stands, among a line's indices, for a break in it.
	gap = -1
)

// visible returns the indices of the values of s to draw, and notes for the
// caption on what was left out.
func (f *Figure) visible(s series) (indices []int, notes []string) {
	indices = make([]int, 0, len(s.y))
	offAxis := 0
	for i := range s.y {
		if f.x.holds(s.x[i]) && f.y.holds(s.y[i]) {
			indices = append(indices, i)
			continue
		}
		if !math.IsNaN(s.x[i]) && !math.IsNaN(s.y[i]) {
			offAxis++
		}
		if s.kind == line {
			indices = append(indices, gap)
		}
	}
	prefix := ""
	if s.name != "" {
		prefix = s.name + ": "
	}
	if offAxis > 0 {
		notes = append(notes, fmt.Sprintf("%s%s of %s values cannot be placed on these axes.", prefix, count(offAxis), count(len(s.y))))
	}
	total := len(indices)
	switch {
	case total <= maxPoints:
	case s.kind == line:
		indices = thinLine(indices, s.y)
		notes = append(notes, fmt.Sprintf("%s%s points are drawn by their highs and lows.", prefix, count(total)))
	default:
		if indices = f.thinPoints(indices, s); len(indices) < total {
			notes = append(notes, fmt.Sprintf("%s%s of %s points are drawn, outlying ones included.", prefix, count(len(indices)), count(total)))
		}
	}
	return indices, notes
}

func count(n int) string { return humanize.Comma(int64(n)) }

// thinLine keeps both ends, and the lowest and highest point of each run, so
// that no spike is lost. A gap stays if it covers a whole run.
func thinLine(indices []int, y []float64) []int {
	kept := []int{indices[0]}
	for run := range slices.Chunk(indices, (len(indices)+lineRuns-1)/lineRuns) {
		low, high := gap, gap
		for _, i := range run {
			if i != gap && (low == gap || y[i] < y[low]) {
				low = i
			}
			if i != gap && (high == gap || y[i] > y[high]) {
				high = i
			}
		}
		kept = append(kept, min(low, high), max(low, high))
	}
	return slices.Compact(append(kept, indices[len(indices)-1]))
}

// thinPoints keeps a random sample, which shows where points are dense, and
// then a point of each role from every part of the plot that would look empty.
// Points with a label all stay, up to maxPoints of them.
func (f *Figure) thinPoints(indices []int, s series) []int {
	column, row := f.x.cells(indices, s.x, gridWidth), f.y.cells(indices, s.y, gridHeight)
	type cell struct {
		column, row int
		role        Role
	}
	cellOf := func(i int) cell {
		c := cell{column: column(i), row: row(i)}
		if s.roles != nil {
			c.role = s.roles[i]
		}
		return c
	}
	var kept []int
	shown := map[cell]bool{}
	random := rand.New(rand.NewPCG(0, 0))
	for k := range pointSample {
		other := k + random.IntN(len(indices)-k)
		indices[k], indices[other] = indices[other], indices[k]
	}
	labelled := 0
	for k, i := range indices {
		c := cellOf(i)
		if s.labels != nil && s.labels[i] != "" && labelled < maxPoints {
			labelled++
		} else if k >= pointSample && shown[c] {
			continue
		}
		kept, shown[c] = append(kept, i), true
	}
	slices.Sort(kept)
	return kept
}

// cells cuts the span of values[indices] into n equal parts, and returns the
// function that gives an index's part.
func (a *axis) cells(indices []int, values []float64, n int) func(i int) int {
	low, high := math.Inf(1), math.Inf(-1)
	for _, i := range indices {
		low, high = min(low, values[i]), max(high, values[i])
	}
	if a.low != nil {
		low = *a.low
	}
	if a.high != nil {
		high = *a.high
	}
	low, high = a.flat(low)/2, a.flat(high)/2 // halves, so that the span cannot overflow
	return func(i int) int {
		if high <= low {
			return 0
		}
		share := (a.flat(values[i])/2 - low) / (high - low)
		return int(math.Floor(stats.Clamp(share*float64(n), -1, float64(n))))
	}
}
