package spectral

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// fixedMu is the ridge on second moments in the features that all batches share.
const fixedMu = 1e-3

// fixed is the reference, seen through features that no batch has a part in. Each row can
// be scored in it alone, and a batch cannot fit it by its own landmarks.
type fixed struct {
	features *Features
	phi      *mat.Dense // of the reference rows
	against  moments.Whitener
	usual    float64 // the leverage that nine in ten of them are within
	err      error
}

func (r *Reference) newFixed() *fixed {
	h := &fixed{features: kernelFeatures(r, kernel.Gaussian{}, dense.Head(r.Placed, Landmarks-1))}
	if h.phi, h.err = h.of(r.Placed); h.err == nil {
		h.against, h.err = moments.NewWhitener(moments.Weighted(h.phi, stats.Even(dense.Len(h.phi))), fixedMu)
	}
	if h.err == nil {
		h.usual = stats.Quantile(h.leverage(h.phi), 0.9)
	}
	return h
}

func (h *fixed) of(placed *mat.Dense) (*mat.Dense, error) {
	phi := mat.NewDense(dense.Len(placed), h.features.raw.Len(), nil)
	return phi, h.features.white(phi, nil, placed)
}

// Unfamiliar returns how many times each placed row's leverage is that of most reference rows, from 1 up.
func (r *Reference) Unfamiliar(placed *mat.Dense) []float64 {
	h, ratios := r.fixed(), slices.Repeat([]float64{1}, dense.Len(placed))
	if h.err != nil { // which Shifted reports
		return ratios
	}
	parallel.Blocks(len(ratios), dense.BlockRows, func(lo, hi int) {
		phi, _ := h.of(dense.Rows(placed, lo, hi))
		for i, leverage := range h.leverage(phi) {
			ratios[lo+i] = max(1, leverage/h.usual)
		}
	})
	return ratios
}

// leverage returns φᵀ(Σ+μI)⁻¹φ + (k(x,x) − ‖φ‖²)/μ for each row: how unusual it is
// within the features' span, and how much of it lies outside.
func (h *fixed) leverage(phi *mat.Dense) []float64 {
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

// Shifted reports whether the mean features of a batch differ from those of the
// reference by more than chance. The statistic is δᵀ(C+μI)⁻¹δ/(1/n + 1/n′), with δ the
// difference and C the covariance. It must be four standard deviations above its
// mean, and, since it is far from normal on few rows, above 99% of subsamples.
func (r *Reference) Shifted(x *mat.Dense, seed uint64) (bool, error) {
	h := r.fixed()
	if h.err != nil {
		return false, h.err
	}
	batch, _ := h.of(r.Place(x))
	phi, clustering := h.phi, r.clustering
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
