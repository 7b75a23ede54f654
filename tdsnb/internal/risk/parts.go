package risk

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/holdout"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// Until a table's own parts outweigh it, the log of the mean squared error is taken to differ between
// parts with this standard deviation, worth so many parts. Both are calibrated; see docs/method.md.
const usualSpread, usualWeight = 0.25, 2

// Parts say how the loss differs between the reference's sites or periods, beyond what the inputs explain.
type Parts struct {
	*holdout.Parts
	// Apart holds the factor by which each part's loss grows for a model that has not seen it.
	Apart []float64
	// A new part's loss is the usual one times e to a normal power, of this Mean and Variance.
	Mean, Variance float64
	// Differ reports that the parts differ by more than chance.
	Differ bool
	// Known holds the factor on each part's own usual loss, and Doubt the variance of its logarithm.
	Known, Doubt []float64
	// Count is how many parts gave the Mean and Variance.
	Count int

	unseen, noise []float64 // each part's power, and its variance by chance
}

func (m *Measure) measureParts(parts *holdout.Parts, apart func(rows []int) float64) *Parts {
	k := len(parts.Rows)
	p := &Parts{Parts: parts, Apart: make([]float64, k)}
	seen, unseen, noise := make([]float64, k), make([]float64, k), make([]float64, k)
	parallel.For(k, func(e int) {
		rows := parts.Rows[e]
		p.Apart[e] = apart(rows)
		noise[e] = max(1e-9, math.Log1p(m.Variance*m.Clustering/float64(len(rows))))
		// The logarithm of a noisy mean is too low by half its variance.
		seen[e] = math.Log(floats.Sum(dense.Pick(m.Losses, rows))/floats.Sum(dense.Pick(m.Usual, rows))) + noise[e]/2
		unseen[e] = seen[e] + math.Log(p.Apart[e])
	})
	p.pool(unseen, noise, m.Scale())
	_, between, _ := pool(seen, noise)
	for e := range k {
		trust := between / (between + noise[e])
		p.Known, p.Doubt = append(p.Known, math.Exp(trust*seen[e])), append(p.Doubt, trust*noise[e])
	}
	return p
}

func (p *Parts) pool(unseen, noise []float64, scale float64) {
	mean, between, surprise := pool(unseen, noise)
	k, prior := max(1, float64(len(unseen))), stats.Square(usualSpread*scale)
	p.unseen, p.noise, p.Count = unseen, noise, len(unseen)
	p.Mean, p.Variance = max(0, mean), ((k-1)*between+usualWeight*prior)/(k-1+usualWeight)*(1+1/k)
	// One chance in a thousand; or a tenth more loss, which leaving out as many random rows does not give.
	p.Differ = k > 1 && (distuv.ChiSquared{K: k - 1}.Survival(surprise) < 1e-3 || mean > 0.1*scale+3*math.Sqrt(stats.Mean(noise)/k))
}

// Widening is the factor on the Variance for its being an estimate: Student's quantile over the normal one, squared.
func (p *Parts) Widening(confidence float64) float64 {
	level := max(confidence, 0.6) // both quantiles are 0 at a half
	student := distuv.StudentsT{Sigma: 1, Nu: float64(max(1, p.Count) - 1 + usualWeight)}
	return stats.Square(student.Quantile(level) / distuv.UnitNormal.Quantile(level))
}

// ApartRatio returns the factor by which the loss on some reference rows grows when all are left out of a fit.
func (m *Measure) ApartRatio(rows []int) float64 {
	judged := m.coveredByOthers(rows)
	if len(judged) < fewestHidden {
		return 1
	}
	without, seen := m.rehearse(rows, judged)
	return m.growth(without, max(seen, m.lossOf(m.ourErrors(), judged))) // a rehearsal may lean on close relatives more than the model does
}

// siteRatio is ApartRatio for whole sites, by the fit's own errors where it held them out.
func (m *Measure) siteRatio(rows []int) float64 {
	if m.Sites.Apart == nil {
		return m.ApartRatio(rows)
	}
	return m.growth(m.lossOf(m.Sites.Apart, rows), m.lossOf(m.ourErrors(), rows))
}

func (m *Measure) growth(without, seen float64) float64 {
	return stats.Clamp(without/max(seen, m.Mean/100), 1, 1e12)
}

func (m *Measure) lossOf(errs []float64, rows []int) (mean float64) {
	for _, row := range rows {
		mean += m.Metric.Loss(m.Labels[row], m.Labels[row]-errs[row]) / float64(len(rows))
	}
	return mean
}

// ourErrors are those of the model that was fitted here, whichever is under test.
func (r *Reference) ourErrors() []float64 {
	if !r.Own() {
		return r.Errors
	}
	return floats.AddTo(make([]float64, len(r.Gaps)), r.Errors, r.Gaps)
}

// rehearse returns the mean loss, on some of the hidden rows, of a small model that saw none of those, and of one that saw the rest of them.
func (m *Measure) rehearse(hidden, rows []int) (without, seen float64) {
	rehearsal, labels := m.rehearsal(), dense.Pick(m.Labels, rows)
	if rehearsal == nil {
		return m.blind(stats.Mean(m.Labels)), m.Mean
	}
	return m.Metric.Mean(labels, rehearsal.Without(hidden, dense.Take(m.X, rows))), m.Metric.Mean(labels, dense.Pick(rehearsal.Seen, rows))
}

// coveredByOthers returns those of some rows whose inputs are all within the range of the other rows.
// A new row that is not is charged for its novelty.
func (m *Measure) coveredByOthers(rows []int) []int {
	own, width := make([]bool, len(m.Labels)), m.Encoder.Known
	for _, row := range rows {
		own[row] = true
	}
	low, high := slices.Repeat([]float64{math.Inf(1)}, width), slices.Repeat([]float64{math.Inf(-1)}, width)
	for _, row := range dense.Where(len(own), func(row int) bool { return !own[row] }) {
		for j, z := range m.X.RawRowView(row)[:width] {
			low[j], high[j] = min(low[j], z), max(high[j], z)
		}
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row int) bool {
		for j, z := range m.X.RawRowView(row)[:width] {
			if z < low[j] || z > high[j] {
				return true
			}
		}
		return false
	})
}

// pool is the random-effects estimate of DerSimonian and Laird (1986): the mean of some noisy
// values, the variance between them beyond their noise, and Cochran's chi-square.
func pool(values, noise []float64) (mean, between, surprise float64) {
	if len(values) < 2 {
		return floats.Sum(values), 0, 0
	}
	weights := dense.Map(noise, func(v float64) float64 { return 1 / v })
	total := floats.Sum(weights)
	surprise = total * stat.PopVariance(values, weights)
	between = max(0, (surprise-float64(len(values)-1))/(total-floats.Dot(weights, weights)/total))
	return stat.Mean(values, dense.Map(noise, func(v float64) float64 { return 1 / (v + between) })), between, surprise
}

// Where a row is from, if not from one of the parts.
const (
	New    = -1 // a site or time that training lacks
	Untold = -2 // the row does not say
	Minor  = -3 // a site that had too few rows for a part of its own
)

// SiteOf returns the part that a row is from.
func (m *Measure) SiteOf(tag sample.Tag) int {
	if part, own := m.BySite.Sites[tag.Site]; own {
		return part
	}
	if _, known := m.Sites.Names[tag.Site]; known {
		return Minor
	}
	return New // also where it does not say, since the user expects new sites
}

// PeriodOf returns the part that a row is from.
func (m *Measure) PeriodOf(tag sample.Tag) int {
	switch ends := m.ByPeriod.Ends; {
	case !tag.Timed && !m.Clock.Expected:
		return Untold
	case !tag.Timed || tag.Time < m.Clock.First || tag.Time > m.Clock.Last || len(ends) == 0:
		return New
	default:
		return min(sort.SearchFloat64s(ends, tag.Time), len(ends)-1)
	}
}
