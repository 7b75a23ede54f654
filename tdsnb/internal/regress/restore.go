package regress

import (
	"errors"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

var errMisfit = errors.New("the fit does not match its inputs")

// Restore checks a stored model of so many inputs, and readies it. The kernel
// method needs its kernel back.
func (m *Model) Restore(inputs int, k kernel.Kernel) (err error) {
	switch {
	case m.Metric == nil || !m.Metric.fits(inputs):
		return errMisfit
	case m.Terms != nil:
		if m.features, err = Monomials(inputs, m.Terms); err != nil {
			return err
		}
	case dense.Width(m.Landmarks) == inputs:
		m.features = kernel.NewLandmarks(k, m.Landmarks)
	}
	if m.features == nil || m.features.Len() != len(m.Weights) || m.Slopes != nil && len(m.Slopes) != inputs || !stats.Within(1e100, m.Weights, m.Slopes, []float64{m.Mean, m.Noise, m.Low, m.High}) {
		return errMisfit
	}
	for i := range m.Patches {
		p := &m.Patches[i]
		if m.Terms != nil || len(p.Centre) != inputs || dense.Width(p.Landmarks) != inputs || dense.Len(p.Landmarks) != len(p.Weights) ||
			!stats.Within(1e100, p.Centre, p.Weights, p.Landmarks.RawMatrix().Data) {
			return errMisfit
		}
		p.features = kernel.NewLandmarks(k, p.Landmarks)
	}
	return nil
}

func (m *Metric) fits(inputs int) bool {
	for _, w := range m.Warps {
		if len(w.Knots) == 1 || len(w.Knots) != len(w.Heights) || !stats.Within(1e9, w.Knots, w.Heights) {
			return false
		}
	}
	return len(m.Warps) == inputs && len(m.Scales) == inputs && stats.Within(1e9, m.Scales) &&
		(m.Mix == nil || dense.Len(m.Mix) == inputs && dense.Width(m.Mix) == inputs && stats.Within(1e9, m.Mix.RawMatrix().Data))
}
