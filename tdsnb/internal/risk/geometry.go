package risk

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
	"github.com/tds-learning/tds/tdsnb/internal/regress"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// The total variance that each part of the geometry gives the training rows.
const (
	learnedVariance = 0.7     // the model's own metric
	plainVariance   = 0.3     // the columns that matter, and those that move with them
	noiseVariance   = 0.2     // the columns that the size of the errors depends on
	idleVariance    = 0.00015 // each column that does neither: it may move by about 4 standard deviations
)

// The effect of shuffling a column, as a share of the mean squared error, up to which it
// is idle and from which it matters in full. A fit gives pure noise about 1%.
const idleEffect, notableEffect = 0.02, 0.25

// A Geometry says how far apart rows are, for the purpose of a test.
type Geometry struct {
	Learned []float64 // the scales that replace those of the model's metric
	Plain   []float64 // the factor on each encoded coordinate
	// Effects holds, for each column, the mean squared change in the predictions
	// when it is shuffled.
	Effects []float64
}

// place returns rows whose plain distances are the geometry's. The flags that no
// training row has are merged into one coordinate, which changes no distance to one.
func (g *Geometry) place(metric *regress.Metric, x *mat.Dense) *mat.Dense {
	d := len(metric.Scales)
	placed := mat.NewDense(dense.Len(x), 2*d+1, nil)
	learned := regress.Metric{Warps: metric.Warps, Scales: g.Learned, Mix: metric.Mix}
	dense.EachBlock(x, 1, func(first int, block, _ *mat.Dense) {
		embedded := learned.Embed(block)
		for i := range dense.Len(block) {
			from, row := block.RawRowView(i), placed.RawRowView(first+i)
			copy(row, embedded.RawRowView(i))
			floats.MulTo(row[d:2*d], g.Plain[:d], from[:d])
			var novelty float64
			for j, flag := range from[d:] {
				novelty += flag * g.Plain[d+j] * g.Plain[d+j]
			}
			row[2*d] = math.Sqrt(novelty)
		}
	})
	return placed
}

// newGeometry weighs each column by what a change in it could do.
//
// The model's metric alone would miss three things: a column that drives the size
// of the errors, one whose tie to another shows that the other is corrupt, and an
// idle one that goes so far that nothing is known. The plain part sees them.
func newGeometry(encoder *encode.Encoder, model *regress.Model, x *mat.Dense, errs []float64, rng *rand.Rand) Geometry {
	owners, columns := encoder.Owners(), len(encoder.Columns)
	known := dense.Columns(x, 0, encoder.Known)
	g := Geometry{Plain: make([]float64, len(owners)), Effects: make([]float64, columns)}
	scale := math.Sqrt(learnedVariance / max(floats.Sum(variances(model.Metric.Embed(x))), 1e-12))
	learned := g.shuffleEach(model, known, owners, rng)

	spread := make([]float64, columns)
	for j, v := range variances(known) {
		spread[owners[j]] += v
	}
	matters := make([]float64, columns)
	for c, effect := range g.Effects {
		matters[c] = stats.Clamp((effect/max(stats.Square(stats.RMS(errs)), 1e-300)-idleEffect)/notableEffect, 0, 1)
	}
	// Descent leaves an idle column a little weight, and that much would count.
	const idle = 0.05
	for c := range learned {
		learned[c] *= stats.Square(scale * min(1, matters[c]/idle))
	}
	for j, s := range model.Metric.Scales {
		g.Learned = append(g.Learned, s*scale*min(1, matters[owners[j]]/idle))
	}
	witnesses := witness(known, owners, matters)
	noise := noiseEffects(encoder, known, errs)

	shares := make([]float64, columns)
	floats.AddConst(idleVariance, shares)
	floats.AddScaled(shares, plainVariance/max(1, floats.Sum(witnesses)), witnesses)
	const notableNoise = 0.02
	floats.AddScaled(shares, noiseVariance/max(notableNoise, floats.Sum(noise)), noise)

	hasRareLevel := make([]bool, columns)
	for j, c := range encoder.Coordinates[:encoder.Known] {
		g.Plain[j] = math.Sqrt(shares[c.Column] / max(spread[c.Column], 0.5))
		if c.Role == encode.Novel || c.Role == encode.Level && mat.Sum(known.ColView(j)) <= 1 {
			hasRareLevel[c.Column] = true
		}
	}
	for j, c := range encoder.Coordinates {
		switch {
		case c.Role == encode.Novel && !hasRareLevel[c.Column]:
			g.Plain[j] = 1.5 // nothing like it was ever seen
		case c.Role == encode.Novel || c.Role == encode.Blank:
			g.Plain[j] = 2 * math.Sqrt(shares[c.Column]+learned[c.Column]) // two standard deviations
		}
	}
	return g
}

func variances(x *mat.Dense) []float64 {
	values, result := make([]float64, dense.Len(x)), make([]float64, dense.Width(x))
	for j := range result {
		result[j] = stat.PopVariance(mat.Col(values, j, x), nil)
	}
	return result
}

// shuffleEach fills in the Effects, and returns each column's variance in the model's metric.
// Of a wide table it tries those with the most weight, and takes the rest to have none.
func (g *Geometry) shuffleEach(model *regress.Model, known *mat.Dense, owners []int, rng *rand.Rand) []float64 {
	const budget, mostColumns = 12800, 200 // rows predicted in all
	n := min(dense.Len(known), 512, max(64, budget/len(g.Effects)))
	rows := dense.Take(known, rng.Perm(dense.Len(known))[:n])
	predictions, embedded := model.Predict(rows), model.Metric.Embed(rows)
	learned := make([]float64, len(g.Effects))
	weights := make([]float64, len(g.Effects))
	for j, variance := range variances(rows) {
		weights[owners[j]] += variance * stats.Square(model.Weight(j))
	}
	for _, c := range stats.Descending(weights)[:min(len(weights), mostColumns)] {
		shuffled := mat.DenseCopyOf(rows)
		for j := range dense.Width(rows) {
			if owners[j] == c {
				for i := range n {
					shuffled.Set(i, j, rows.At((i+1)%n, j))
				}
			}
		}
		g.Effects[c] = stats.Square(floats.Distance(model.Predict(shuffled), predictions, 2)) / float64(n)
		moved := floats.Distance(model.Metric.Embed(shuffled).RawMatrix().Data, embedded.RawMatrix().Data, 2)
		learned[c] = moved * moved / float64(2*n)
	}
	return learned
}

// witness returns, for each column, how much it matters itself or is correlated with one that does.
func witness(known *mat.Dense, owners []int, matters []float64) []float64 {
	n, d := known.Dims()
	covariance := moments.Covariance(known).At
	chance := 16 / float64(n) // four standard errors of a correlation, squared
	witnesses := make([]float64, len(matters))
	copy(witnesses, matters)
	for j := range d {
		for k := range d {
			if scale := covariance(j, j) * covariance(k, k); scale > 1e-12 {
				tie := stats.Square(covariance(j, k))/scale - chance
				witnesses[owners[j]] = max(witnesses[owners[j]], min(1, 2*tie)*matters[owners[k]])
			}
		}
	}
	return witnesses
}

// noiseEffects returns the share of the variance in the errors' sizes that each column explains.
func noiseEffects(encoder *encode.Encoder, known *mat.Dense, errs []float64) []float64 {
	sizes := make([]float64, len(errs))
	for i, e := range errs {
		sizes[i] = math.Abs(e)
	}
	effects := make([]float64, len(encoder.Columns))
	for j, c := range encoder.Coordinates[:encoder.Known] {
		values := mat.Col(nil, j, known)
		const significant = 12 // n·r² beyond 3.5 standard errors
		if r := stat.Correlation(values, sizes, nil); r*r*float64(len(errs)) > significant {
			effects[c.Column] = max(effects[c.Column], r*r)
		}
		if c.Role.Continuous() {
			effects[c.Column] = max(effects[c.Column], stats.Drift(dense.Pick(sizes, stats.Order(values))))
		}
	}
	return effects
}
