package spectral

import (
	"math"
	"math/rand/v2"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// A Comparison is a batch beside the reference rows that are like it.
type Comparison struct {
	Weights []float64 // of the reference rows; in a rough test, of the first
	// Rho is the largest ratio of the batch's second moments to the weighted
	// reference's plus μ. Chance is what a batch drawn from that reference gives.
	Rho, Chance float64

	mu      float64
	against moments.Whitener
	batch   *mat.Dense
}

// Compare weights the reference rows towards a batch's sum, and compares their second moments.
func (f *Features) Compare(sum *moments.Sum, seed uint64) (*Comparison, error) {
	phi, release := dense.Scratch(f.rows, f.raw.Len())
	defer release()
	if err := f.white(phi, dense.Head(f.ref.X, f.rows), dense.Head(f.ref.Placed, f.rows)); err != nil {
		return nil, err
	}
	whitener, _ := f.whitener()
	c, rows := &Comparison{batch: whitener.Moments(sum.Mean())}, f.ref.worth(sum.Rows)
	// A small batch is followed less closely, since its means are mostly noise.
	weights, second, err := balance(phi, meansOf(c.batch), max(1e-3, 2/float64(rows)))
	if err != nil {
		return nil, err
	}
	// μ hides what one row would add. Above 0.01 it would hide harmful small batches too.
	c.mu = stats.Clamp(1/float64(min(rows, f.ref.worth(len(weights)))), 1e-3, 1e-2)
	if c.against, err = moments.NewWhitener(second, c.mu); err != nil {
		return nil, err
	}
	c.Rho, _ = c.against.Ratio(c.batch)
	c.Weights, c.Chance = weights, chanceRatio(c.against, phi, weights, rows, seed)
	return c, nil
}

// Mean returns the weighted mean of a value of each reference row.
func (c *Comparison) Mean(values []float64) float64 {
	return linalg.Dot(c.Weights, values[:len(c.Weights)])
}

// Excess returns how many times ρ is what chance gives, from 1 up.
func (c *Comparison) Excess() float64 { return max(1, c.Rho/c.Chance) }

// Spectrum returns the ratios in the directions where they are stationary, largest first. The first is ρ.
func (c *Comparison) Spectrum() ([]float64, error) {
	values := linalg.Eigenvalues(c.against.Moments(c.batch))
	if values == nil {
		return nil, moments.ErrIndefinite
	}
	return values, nil
}

// chanceRatio returns the median ρ of batches drawn from the weighted reference
// itself. A small batch has a large ρ for no other reason than its size, and
// the margin for sampling already allows for that.
func chanceRatio(against moments.Whitener, phi *mat.Dense, weights []float64, rows int, seed uint64) float64 {
	const draws, mostRows = 7, 1024
	cumulative := floats.CumSum(make([]float64, len(weights)), weights)
	size := min(rows, mostRows)
	ratios := make([]float64, draws)
	parallel.For(draws, func(draw int) {
		rng := rand.New(rand.NewPCG(seed, uint64(draw)))
		picks := make([]int, size)
		for i := range picks {
			picks[i] = min(sort.SearchFloat64s(cumulative, rng.Float64()), len(weights)-1)
		}
		second := mat.NewDense(dense.Width(phi), dense.Width(phi), nil)
		linalg.AddGram(second, dense.Take(phi, picks))
		ratios[draw], _ = against.Ratio(second)
	})
	excess := max(0, stats.Quantile(ratios, 0.5)/float64(size)-1)
	return 1 + excess*math.Sqrt(float64(size)/float64(rows))
}
