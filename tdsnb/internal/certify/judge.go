package certify

import (
	"math"
	"math/rand/v2"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// Settings are the choices in a test.
type Settings struct {
	Confidence float64
	Seed       uint64
	Kernel     kernel.Kernel // nil for the model's own kind of features
}

// A Certificate is the outcome of a test.
type Certificate struct {
	Rows, Far         int
	FarRows           []int   // the positions of a few
	Estimate, Ceiling float64 // of the root mean squared error
	// Rho is the largest ratio of the batch's second moments to the weighted
	// reference's plus Mu. Chance is what a batch drawn from that reference gives.
	Rho, Chance, Mu float64
	// Sparseness is how much more the model must interpolate for these rows than
	// for the held-out ones.
	Sparseness float64
	// Bound is the mean squared error if the batch is like the weighted reference,
	// with the margin for sampling. Penalty is the mean charge on top.
	Bound, Penalty float64
	// Gap is the part of the Penalty that is for the user's predictions.
	Gap float64
	// Scramble is nil unless a column seems shuffled. Its charge is in the Penalty too.
	Scramble *Scramble
	// Shifted reports whether the inputs differ by more than chance.
	Shifted bool
	// Late reports that some rows are past the horizon of a trend.
	Late    bool
	Weights []float64  // of the reference rows
	Moments *mat.Dense // of the batch, in whitened features
}

// Test makes both passes over a batch, and judges it. For no rows it returns nils.
func (r *Reference) Test(batch Batch, s Settings) (*Certificate, *Sample, error) {
	sample := &Sample{Seed: s.Seed}
	if err := batch(func(rows Rows) error { sample.Add(rows); return nil }); err != nil || sample.Total == 0 {
		return nil, nil, err
	}
	lens, err := r.NewLens(sample, s.Kernel)
	if err != nil {
		return nil, nil, err
	}
	summary := lens.NewSummary()
	if err := batch(func(rows Rows) error { lens.Add(summary, rows); return nil }); err != nil {
		return nil, nil, err
	}
	certificate, err := lens.Judge(sample, summary, s.Confidence)
	return certificate, sample, err
}

// Judge turns the two passes' results into a certificate.
func (l *Lens) Judge(sample *Sample, summary *Summary, confidence float64) (*Certificate, error) {
	r, rows := l.ref, summary.Moments.Rows
	phi := l.white(r.X)
	batch := l.whitener.Moments(summary.Moments.Mean())
	weights, against, mu, err := align(phi, batch, r.worth(rows), r.worth(len(r.Errors)))
	if err != nil {
		return nil, err
	}
	c := &Certificate{Rows: rows, Far: summary.Far, FarRows: summary.FarRows, Mu: mu, Weights: weights, Moments: batch}
	c.Rho, _ = against.Ratio(batch)
	c.Chance = chanceRatio(against, phi, weights, r.worth(rows), sample.Seed)
	c.Sparseness = r.sparseness(sample, weights)

	home, err := r.home()
	if err != nil {
		return nil, err
	}
	drawn, _ := sample.Draw(sampleRows)
	if c.Shifted, err = shifted(home.phi, home.lens.white(drawn.X), r.Clustering, sample.Seed); err != nil {
		return nil, err
	}
	// A few rows in a new direction hardly move the means, and ρ sees them.
	const enoughRows, beyondChance = 30, 2
	c.Shifted = c.Shifted || rows >= enoughRows && c.Rho > beyondChance*c.Chance
	if last := len(r.encoder.Coordinates) - 1; r.encoder.Coordinates[last].Role == encode.Late {
		c.Late = mat.Max(drawn.X.ColView(last)) > 0
		c.Shifted = c.Shifted || c.Late
	}
	var swing float64
	if c.Shifted { // so it is no random sample, and may be one stretch of time
		swing = r.swing(rows)
	}
	mean, bound := r.boundLoss(weights, rows, swing, confidence)
	missed := max(missedLoss(phi, batch, weights, squares(r.Errors), against), r.localLoss(drawn.X, weights))
	mean, bound = mean+missed, bound+missed
	c.Bound, c.Penalty = bound, summary.Penalty/float64(rows)
	if r.Gaps != nil {
		// Where the user's model parts from ours more than it did, it is charged the difference.
		c.Gap = max(0, summary.Gap/float64(rows)-linalg.Dot(weights, squares(r.Gaps)))
		mean, c.Penalty = mean+c.Gap, c.Penalty+c.Gap
	}
	if c.Scramble, err = r.scramble(drawn.X); err != nil {
		return nil, err
	} else if c.Scramble != nil {
		c.Penalty, c.Shifted = c.Penalty+c.Scramble.Charge, true
	}
	c.Estimate, c.Ceiling = math.Sqrt(mean), math.Sqrt(c.Growth()*c.Bound+c.Penalty)
	return c, nil
}

// worth returns how many independent rows so many are worth, if they come in groups as the reference's do.
func (r *Reference) worth(rows int) int { return int(math.Ceil(float64(rows) / r.Clustering)) }

// align weights the reference features towards the second moments of a batch, and
// factors their own second moments plus μ. The two sides are worth so many independent rows.
func align(phi, batch *mat.Dense, rows, references int) (weights []float64, against moments.Whitener, mu float64, err error) {
	// A small batch is followed less closely, since its means are mostly noise.
	weights, second, err := balance(phi, meansOf(batch), max(1e-3, 2/float64(rows)))
	if err != nil {
		return nil, against, 0, err
	}
	// μ hides what one row would add. Above 0.01 it would hide harmful small batches too.
	mu = stats.Clamp(1/float64(min(rows, references)), 1e-3, 1e-2)
	against, err = moments.NewWhitener(second, mu)
	return weights, against, mu, err
}

// Growth returns the factor by which the mean squared error may exceed the Bound.
func (c *Certificate) Growth() float64 {
	// The weights miss a little of any shift. This much covers most of that on real tables.
	const leastGrowth = 1.06
	return max(leastGrowth, c.Rho/c.Chance) * max(1, c.Sparseness)
}

func squares(values []float64) []float64 {
	return floats.MulTo(make([]float64, len(values)), values, values)
}

// chanceRatio returns the median ρ of batches drawn from the weighted reference
// itself. A small batch has a large ρ for no other reason than its size, and
// boundLoss already allows for that.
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
		linalg.AddGram(second, against.Rows(dense.Take(phi, picks)))
		ratios[draw], _ = linalg.TopEigen(second)
	})
	excess := max(0, stats.Quantile(ratios, 0.5)/float64(size)-1)
	return 1 + excess*math.Sqrt(float64(size)/float64(rows))
}

// sparseness compares the batch's mean doubt, less two standard errors, with the
// reference's. It sees what no smooth feature does: held-out rows that had close
// relatives in the training table, where the new rows have none.
func (r *Reference) sparseness(sample *Sample, weights []float64) float64 {
	rows, _ := sample.Draw(1024)
	doubts := r.doubt(r.embedded.Closest(r.Model.Metric.Embed(rows.X), 0))
	usual, variance := stat.PopMeanVariance(r.Doubts, weights)
	margin := 2 * math.Sqrt(max(0, variance)*(1/float64(len(doubts))+linalg.Dot(weights, weights)))
	return stat.Mean(doubts, nil) / (usual + margin)
}
