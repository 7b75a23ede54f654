package certify

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// homeMu is the ridge on second moments in the features that all batches share.
const homeMu = 1e-3

// A home is the reference, seen through the features that no batch has a part in.
// Each row can be scored in it alone, and a batch cannot fit it by its own landmarks.
type home struct {
	lens      *Lens
	phi       *mat.Dense // of the reference rows
	against   moments.Whitener
	leverages []float64 // of the reference rows
}

func (r *Reference) newHome() (*home, error) {
	lens, err := r.kernelLens(kernel.Gaussian{}, r.homePoints())
	if err != nil {
		return nil, err
	}
	h := &home{lens: lens, phi: lens.white(r.X)}
	if h.against, err = moments.NewWhitener(weightedMoments(h.phi, even(dense.Len(h.phi))), homeMu); err != nil {
		return nil, err
	}
	h.leverages = h.leverage(h.phi)
	return h, nil
}

func even(n int) []float64 {
	weights := make([]float64, n)
	floats.AddConst(1/float64(n), weights)
	return weights
}

func meanRow(phi *mat.Dense) []float64 {
	mean := make([]float64, dense.Width(phi))
	linalg.TMulVec(mean, phi, even(dense.Len(phi)))
	return mean
}

// leverage returns φᵀ(Σ+μI)⁻¹φ + (k(x,x) − ‖φ‖²)/μ for each row: how unusual it is
// within the features' span, and how much of it lies outside.
func (h *home) leverage(phi *mat.Dense) []float64 {
	const selfKernel = 2 // the Gaussian's 1 and the constant's
	leverages := make([]float64, dense.Len(phi))
	dense.EachBlock(phi, dense.Width(phi), func(first int, block, white *mat.Dense) {
		linalg.MulLowerT(white, block, h.against.W)
		for i := range dense.Len(block) {
			row, whiteRow := block.RawRowView(i), white.RawRowView(i)
			leverages[first+i] = linalg.Dot(whiteRow, whiteRow) + max(0, selfKernel-linalg.Dot(row, row))/homeMu
		}
	})
	return leverages
}

// shifted reports whether the mean features of a batch differ from those of
// phi by more than chance. The statistic is δᵀ(C+μI)⁻¹δ/(1/n + 1/n′), with δ the
// difference and C the covariance. It must be four standard deviations above its
// mean, and, since it is far from normal on few rows, above 99% of subsamples.
func shifted(phi, batch *mat.Dense, clustering float64, seed uint64) (bool, error) {
	means, rows := meanRow(batch), dense.Len(batch)
	const subsamples, mostRows = 200, 128
	n, m := phi.Dims()
	center, covariance := meanRow(phi), covariance(phi)
	whitener, err := moments.NewWhitener(covariance, stats.Clamp(3/float64(n), homeMu, 1))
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
