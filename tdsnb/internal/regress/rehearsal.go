package regress

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// rehearsalLandmarks keeps a refit near a millisecond.
const rehearsalLandmarks = 128

// A Rehearsal is a small kernel model in a fitted model's metric, which is quick to fit
// again without some of its rows. It shows what the model loses by not having seen them.
type Rehearsal struct {
	metric    *Metric
	features  kernel.Map
	phi       *mat.Dense
	system    *mat.Dense // ΦᵀΦ and the ridge
	labels    []float64
	low, high float64
	// Seen holds each row's prediction when that row alone is left out.
	Seen []float64
}

// Rehearse fits labels on encoded rows, which come in random order.
func (m *Model) Rehearse(x *mat.Dense, labels []float64) (*Rehearsal, error) {
	u := m.Metric.Embed(x)
	s := kernelSystem(kernel.Matern{}, dense.Head(u, rehearsalLandmarks), u, labels, stats.Mean(labels), nil)
	solved, err := s.solve(m.Noise)
	if err != nil {
		return nil, err
	}
	r := &Rehearsal{metric: m.Metric, features: s.features, phi: kernel.Features(s.features, u), system: s.outer, labels: labels, low: floats.Min(labels), high: floats.Max(labels)}
	r.Seen = solved.heldOut(dense.Map(dense.Range(len(labels)), func(row int) []int { return []int{row} }))
	floats.SubTo(r.Seen, labels, r.Seen)
	linalg.Axpy(r.system.RawMatrix().Data, m.Noise, s.penalty.RawMatrix().Data)
	return r, nil
}

// Without returns the predictions for the encoded rows x, from a fit that lacks some of its own.
func (r *Rehearsal) Without(rows []int, x *mat.Dense) []float64 {
	n, size := len(r.labels), dense.Width(r.phi)
	mean := (floats.Sum(r.labels) - floats.Sum(dense.Pick(r.labels, rows))) / float64(max(1, n-len(rows)))
	y := dense.Map(r.labels, func(label float64) float64 { return label - mean })
	for _, row := range rows {
		y[row] = 0
	}
	system, target := mat.NewDense(size, size, nil), make([]float64, size)
	linalg.AddGram(system, dense.Take(r.phi, rows))
	system.Sub(r.system, system)
	linalg.TMulVec(target, r.phi, y)
	predictions := make([]float64, dense.Len(x))
	if factor, err := moments.NewWhitener(system, 0); err == nil { // or else the others say nothing, and the mean is all there is
		linalg.MulVec(predictions, kernel.Features(r.features, r.metric.Embed(x)), factor.Solve(target))
	}
	return dense.Map(predictions, func(p float64) float64 { return stats.Clamp(mean+p, r.low, r.high) })
}
