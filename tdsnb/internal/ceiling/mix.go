package ceiling

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// mix adds the term for having more of the rows on which the model did worse, or better.
func (b *batch) mix() {
	weighted := linalg.Dot(b.Weights, stats.Squares(b.Errors))
	b.add(Mix, risk.NoColumn, weighted+max(b.Missed, b.localLoss(b.drawn.X, b.Weights))-b.ceiling.Terms.Loss())
}

// A profile is the held-out loss along one coordinate, in narrow bins.
type profile struct {
	edges          []float64
	bins           []uint8   // of each reference row
	loss, variance []float64 // each bin's mean loss less the overall one, and the variance of that mean
}

func (r *Judge) newProfiles() []profile {
	const mostBins, binRows = 40, 40
	losses := stats.Squares(r.Errors)
	mean := stat.Mean(losses, nil)
	count := max(2, min(mostBins, len(losses)/binRows))
	profiles := make([]profile, len(r.Model.Metric.Scales))
	parallel.For(len(profiles), func(j int) {
		p, values := &profiles[j], mat.Col(nil, j, r.X)
		sorted := stats.Sorted(values)
		for b := 1; b < count; b++ {
			p.edges = append(p.edges, stats.At(sorted, float64(b)/float64(count)))
		}
		p.edges = slices.Compact(p.edges)
		members := make([][]float64, len(p.edges)+1)
		for i, v := range values {
			bin := sort.SearchFloat64s(p.edges, v)
			p.bins, members[bin] = append(p.bins, uint8(bin)), append(members[bin], losses[i])
		}
		p.loss, p.variance = make([]float64, len(members)), make([]float64, len(members))
		for bin, within := range members {
			if len(within) > 1 {
				loss, variance := stat.MeanVariance(within, nil)
				p.loss[bin], p.variance[bin] = loss-mean, variance/float64(len(within))
			}
		}
	})
	return profiles
}

// localLoss returns the most loss that the weights miss along any one coordinate, less
// a standard error. The features are too smooth to follow a batch into a narrow weak
// spot or a rare level, and bins are not.
func (r *Judge) localLoss(batch *mat.Dense, weights []float64) float64 {
	var most float64
	for j, p := range r.profiles() {
		excess := make([]float64, len(p.loss)) // of the batch's share of each bin over the weights'
		for i := range dense.Len(batch) {
			excess[sort.SearchFloat64s(p.edges, batch.RawRowView(i)[j])] += 1 / float64(dense.Len(batch))
		}
		for i, w := range weights {
			excess[p.bins[i]] -= w
		}
		var missed, variance float64
		for bin, share := range excess {
			missed += share * p.loss[bin]
			// The second term is what a small batch would show by chance.
			variance += share*share*p.variance[bin] + p.loss[bin]*p.loss[bin]/float64(len(excess)*dense.Len(batch))
		}
		most = max(most, missed-math.Sqrt(variance))
	}
	return most
}
