package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/tds-learning/tds/tdsnb/theory/tds"
)

// A shift changes the inputs and leaves y given x alone.
type shift struct {
	kind, size string
	apply      func(d tds.Distribution, spread float64) tds.Distribution
}

// shifts returns no shift, and then five kinds at five sizes, mild to severe.
func shifts() []shift {
	all := []shift{{"none", "", func(d tds.Distribution, _ float64) tds.Distribution { return d }}}
	add := func(kind, format string, sizes []float64, apply func(d tds.Distribution, spread, size float64) tds.Distribution) {
		for _, size := range sizes {
			all = append(all, shift{kind, fmt.Sprintf(format, size), func(d tds.Distribution, spread float64) tds.Distribution {
				return apply(d, spread, size)
			}})
		}
	}
	add("mean", "%g sd", []float64{0.01, 0.05, 0.2, 1, 3}, moved)
	add("scale", "× %g", []float64{1.01, 1.05, 1.2, 1.5, 3}, scaled)
	add("subspace", "%g°", []float64{0.5, 2, 10, 45, 90}, rotated)
	add("spike", "%g%%", []float64{0.001, 0.01, 0.1, 1, 5}, spiked)
	add("same marginals", "%g%%", []float64{0.01, 0.1, 1, 10, 100}, flipped)
	return all
}

func moved(d tds.Distribution, spread, size float64) tds.Distribution { return d.Moved(size * spread) }

func scaled(d tds.Distribution, _, factor float64) tds.Distribution { return d.Scaled(factor) }

// spiked puts some rows at one point just within reach, so that the radius check
// cannot see them.
func spiked(d tds.Distribution, spread, percent float64) tds.Distribution {
	return d.Spiked(percent/100, 0.7*reach*spread, -0.7*reach*spread)
}

// rotated turns the plane of columns 2 and 3, which tilts the subspace near which
// the rows lie.
func rotated(d tds.Distribution, _, degrees float64) tds.Distribution {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return d.Changed(func(_ *rand.Rand, x []float64) { x[1], x[2] = cos*x[1]-sin*x[2], sin*x[1]+cos*x[2] })
}

// flipped changes the sign of column 2 in some rows. The column is symmetric, so
// every column keeps its distribution, and every row its norm.
func flipped(d tds.Distribution, _, percent float64) tds.Distribution {
	return d.Changed(func(rng *rand.Rand, x []float64) {
		if rng.Float64() < percent/100 {
			x[1] = -x[1]
		}
	})
}
