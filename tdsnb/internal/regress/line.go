package regress

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// blendLine mixes a linear ridge regression into a kernel fit, in the share that gives the least
// error on the groups that were held out. Where rows are few, a metric is too loosely known to beat it.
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
	errs := line.heldOut(held)
	// Two ridges and the share are chosen by these errors, which by Akaike's rule flatters them by this much.
	defer floats.Scale(math.Sqrt(1+2*3/float64(len(data.Groups))), fit.Errors)
	gaps := floats.SubTo(make([]float64, len(errs)), fit.Errors, errs)
	// The share is drawn towards a half by as much as a few rows say.
	const priorRows = 8
	prior := priorRows * stats.Square(stats.RMS(errs))
	share := stats.Clamp((floats.Dot(gaps, fit.Errors)+prior/2)/(floats.Dot(gaps, gaps)+prior), 0, 1)
	if !(share > 0) {
		return nil
	}
	blend := func(ours, theirs []float64) {
		floats.Scale(1-share, ours)
		floats.AddScaled(ours, share, theirs)
	}
	blend(fit.Errors, errs)
	blend(fit.Within, line.within(data, fit.Rows))
	floats.Scale(1-share, fit.Weights)
	floats.Scale(share, line.weights)
	fit.Mean, fit.Slopes = fit.Mean+line.weights[0], line.weights[1:]
	return nil
}
