package spectral

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// fixedMu is the ridge on second moments in the features that all batches share.
const fixedMu = 1e-3

// Fixed is the reference, seen through features that no batch has a part in. Each row
// can be scored in it alone, and a batch cannot fit it by its own landmarks.
type Fixed struct {
	features  *Features
	Phi       *mat.Dense // of the reference rows
	against   moments.Whitener
	Leverages []float64 // of the reference rows
}

// NewFixed uses the Gaussian kernel at the training landmarks.
func NewFixed(ref *risk.Reference) (h *Fixed, err error) {
	h = &Fixed{features: kernelFeatures(ref, kernel.Gaussian{}, dense.Head(ref.Placed, Landmarks-1))}
	if _, err = h.features.whitener(); err != nil {
		return nil, err
	}
	h.Phi = h.Of(ref.X)
	if h.against, err = moments.NewWhitener(moments.Weighted(h.Phi, stats.Even(dense.Len(h.Phi))), fixedMu); err != nil {
		return nil, err
	}
	h.Leverages = h.Leverage(h.Phi)
	return h, nil
}

// Of returns the features of encoded rows.
func (h *Fixed) Of(x *mat.Dense) *mat.Dense {
	phi := mat.NewDense(dense.Len(x), h.features.raw.Len(), nil)
	_ = h.features.white(phi, x, h.features.ref.Place(x)) // NewFixed has seen the whitener work
	return phi
}

// Smooth returns, at some encoded rows, a smooth fit to the reference rows' losses.
func (h *Fixed) Smooth(losses []float64, x *mat.Dense) []float64 {
	target, fitted := make([]float64, dense.Width(h.Phi)), make([]float64, dense.Len(x))
	linalg.TMulVec(target, h.Phi, losses)
	floats.Scale(1/float64(len(losses)), target)
	linalg.MulVec(fitted, h.Of(x), h.against.Solve(target))
	return fitted
}

// Leverage returns φᵀ(Σ+μI)⁻¹φ + (k(x,x) − ‖φ‖²)/μ for each row: how unusual it is
// within the features' span, and how much of it lies outside.
func (h *Fixed) Leverage(phi *mat.Dense) []float64 {
	const selfKernel = 2 // the Gaussian's 1 and the constant's
	leverages := make([]float64, dense.Len(phi))
	dense.EachBlock(phi, dense.Width(phi), func(first int, block, white *mat.Dense) {
		linalg.MulLowerT(white, block, h.against.W)
		for i := range dense.Len(block) {
			row, whiteRow := block.RawRowView(i), white.RawRowView(i)
			leverages[first+i] = linalg.Dot(whiteRow, whiteRow) + max(0, selfKernel-linalg.Dot(row, row))/fixedMu
		}
	})
	return leverages
}

// Shifted reports whether the mean features of a batch differ from those of
// phi by more than chance. The statistic is δᵀ(C+μI)⁻¹δ/(1/n + 1/n′), with δ the
// difference and C the covariance. It must be four standard deviations above its
// mean, and, since it is far from normal on few rows, above 99% of subsamples.
func Shifted(phi, batch *mat.Dense, clustering float64, seed uint64) (bool, error) {
	means, rows := moments.Means(batch), dense.Len(batch)
	const subsamples, mostRows = 200, 128
	n, m := phi.Dims()
	center, covariance := moments.Means(phi), moments.Covariance(phi)
	whitener, err := moments.NewWhitener(covariance, stats.Clamp(3/float64(n), fixedMu, 1))
	if err != nil {
		return false, err
	}
	statistic := func(difference []float64, variance float64) float64 {
		return linalg.Dot(difference, whitener.Solve(difference)) / variance
	}
	observed := statistic(floats.SubTo(make([]float64, m), means, center), clustering*(1/float64(n)+1/float64(rows)))
	shrunk := whitener.Moments(covariance)
	if observed <= mat.Trace(shrunk)+4*math.Sqrt2*mat.Norm(shrunk, 2) {
		return false, nil
	}
	rng, size := rand.New(rand.NewPCG(seed, 4<<32)), min(rows, mostRows)
	chance := make([]float64, subsamples)
	for s := range chance {
		difference := floats.ScaleTo(make([]float64, m), -1, center)
		for range size {
			linalg.Axpy(difference, 1/float64(size), phi.RawRowView(rng.IntN(n)))
		}
		chance[s] = statistic(difference, 1/float64(size))
	}
	return observed > stats.Quantile(chance, 0.99), nil
}
