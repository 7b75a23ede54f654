package regress

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// shareOf returns the share of another fit that gives the least error beside this one, on the same held-out rows.
func (fit *Fit) shareOf(other misses) float64 {
	const priorRows = 8 // the share is drawn towards a half by as much as a few rows say
	gaps, prior := floats.SubTo(make([]float64, len(other.apart)), fit.Errors, other.apart), priorRows*stats.Square(stats.RMS(other.apart))
	return stats.Clamp((floats.Dot(gaps, fit.Errors)+prior/2)/(floats.Dot(gaps, gaps)+prior), 0, 1)
}

// giveWay shrinks the fit by another's share, and blends their errors.
func (fit *Fit) giveWay(share float64, other misses) {
	blend := func(ours, theirs []float64) {
		floats.Scale(1-share, ours)
		floats.AddScaled(ours, share, theirs)
	}
	blend(fit.Errors, other.apart)
	blend(fit.Within, other.within)
	floats.Scale(1-share, fit.Weights)
	for _, patch := range fit.Patches {
		floats.Scale(1-share, patch.Weights)
	}
}

// blendPatches mixes patches into a kernel fit, if they gain enough to be worth their time on every new row.
func (fit *Fit) blendPatches(patches Patches, missed misses) {
	const worthwhile = 0.998
	share := fit.shareOf(missed)
	blended := floats.AddScaledTo(make([]float64, len(fit.Errors)), floats.ScaleTo(make([]float64, len(fit.Errors)), 1-share, fit.Errors), share, missed.apart)
	if !(stats.RMS(blended) < worthwhile*stats.RMS(fit.Errors)) {
		return
	}
	fit.giveWay(share, missed)
	for _, patch := range patches {
		floats.Scale(share, patch.Weights)
	}
	fit.Patches = patches
}

// blendLine mixes a linear ridge regression into a kernel fit. Where rows are few, a metric is too loosely known to beat it.
func (fit *Fit) blendLine(data Data, held [][]int) error {
	features, err := kernel.NewMonomials(dense.Width(data.X), 1)
	if err != nil {
		return err
	}
	penalty := mat.NewDense(features.Len(), features.Len(), nil)
	dense.AddDiagonal(penalty, 1)
	line, err := newSystem(features, penalty, data.X, data.Y, fit.Mean, nil).tune(4, true, data.Groups)
	if err != nil {
		return nil //nolint:nilerr // the kernel's fit stands alone
	}
	// Two ridges and the share are chosen by these errors, which by Akaike's rule flatters them by this much.
	defer floats.Scale(math.Sqrt(1+2*3/float64(len(data.Groups))), fit.Errors)
	missed := line.misses(data, held)
	if share := fit.shareOf(missed); share > 0 {
		fit.giveWay(share, missed)
		floats.Scale(share, line.weights)
		fit.Mean, fit.Slopes = fit.Mean+line.weights[0], line.weights[1:]
	}
	return nil
}
