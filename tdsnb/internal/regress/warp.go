package regress

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// warpPieces is the number of straight pieces in a warp.
const warpPieces = 12

// A Warp is a rising, piecewise linear function of one coordinate. Its end
// pieces go on without limit. With no knots it is the identity.
type Warp struct{ Knots, Heights []float64 }

// newWarp starts half way between the values and their ranks, at variance 1,
// which suits skewed and plain columns alike.
func newWarp(values []float64) Warp {
	const trimmed = 0.005
	sorted := stats.Sorted(values)
	var w Warp
	for k := range warpPieces + 1 {
		w.Knots = append(w.Knots, stats.At(sorted, stats.Clamp(float64(k)/warpPieces, trimmed, 1-trimmed)))
	}
	if w.Knots = slices.Compact(w.Knots); len(w.Knots) < 3 {
		return Warp{}
	}
	for _, knot := range w.Knots {
		below := sort.SearchFloat64s(sorted, knot)
		through := sort.SearchFloat64s(sorted, math.Nextafter(knot, math.Inf(1)))
		rank := float64(below+through) / float64(2*len(sorted))
		w.Heights = append(w.Heights, knot+math.Sqrt(12)*(rank-0.5))
	}
	for i, v := range sorted {
		sorted[i] = w.at(stats.Clamp(v, w.Knots[0], w.Knots[len(w.Knots)-1]))
	}
	floats.Scale(1/stat.PopStdDev(sorted, nil), w.Heights)
	return w
}

// locate returns the piece that holds v, and how far along it v lies.
func (w *Warp) locate(v float64) (piece int, along float64) {
	for _, knot := range w.Knots[1 : len(w.Knots)-1] {
		var passed int // a sum in place of a search, whose branches would mispredict
		if v >= knot {
			passed = 1
		}
		piece += passed
	}
	// A steep end piece must not throw a row much farther than its value is.
	const farthest = 1000
	return piece, stats.Clamp((v-w.Knots[piece])/(w.Knots[piece+1]-w.Knots[piece]), -farthest, farthest)
}

func (w *Warp) rise(piece int) float64 { return w.Heights[piece+1] - w.Heights[piece] }

func (w *Warp) at(v float64) float64 {
	if len(w.Knots) == 0 {
		return v
	}
	piece, along := w.locate(v)
	return w.Heights[piece] + along*w.rise(piece)
}

// stretched returns the warp with each piece's rise times exp(logs[piece]).
func (w *Warp) stretched(logs []float64) Warp {
	heights := slices.Clone(w.Heights)
	for piece := range len(heights) - 1 {
		heights[piece+1] = heights[piece] + w.rise(piece)*math.Exp(logs[piece])
	}
	return Warp{w.Knots, heights}
}

// stretchGradient sets dst to the gradient in those logs, given the gradient in
// the warped value of each of the values.
func (w *Warp) stretchGradient(dst, values, gradient []float64) {
	if len(w.Knots) == 0 {
		return
	}
	var within, partly [warpPieces]float64
	for i, v := range values {
		piece, along := w.locate(v)
		within[piece] += gradient[i]
		partly[piece] += gradient[i] * along
	}
	var later float64
	for piece := len(w.Knots) - 2; piece >= 0; piece-- {
		dst[piece] = w.rise(piece) * (partly[piece] + later)
		later += within[piece]
	}
}
