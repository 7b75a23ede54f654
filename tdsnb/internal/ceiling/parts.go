package ceiling

import (
	"maps"
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/holdout"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// trend adds the bias that the training periods' errors point to.
func (b *batch) trend() {
	if b.Clock != nil {
		b.add(Trend, b.Clock.Field.Name, b.mean(func(r *risk.Row) float64 { return r.Trend }))
	}
	b.ceiling.Expected = b.ceiling.Loss
}

// parts allows for how much the loss differs between sites and between periods.
func (b *batch) parts() {
	var runs float64
	if b.ceiling.Shifted { // so it is no random sample, and may be one short stretch of time
		runs = holdout.RunsVariance(b.Runs, b.ceiling.Rows) * b.Scale() * b.Scale()
	}
	if b.BySite != nil {
		b.allow(Site, b.Sites.Field.Name, b.partsOf(Site, b.Sites.Field.Name, b.BySite, func(i int) (int, uint64) { return b.rows[i].Site, b.drawn.Tags[i].Site }))
	}
	if b.ByPeriod == nil {
		b.allow(Period, "", runs)
		return
	}
	b.allow(Period, b.Clock.Field.Name, max(runs, b.partsOf(Period, b.Clock.Field.Name, b.ByPeriod, func(i int) (int, uint64) {
		if part := b.rows[i].Period; part != risk.Untold {
			return part, 0 // later periods share their luck, so they count as one
		} else if b.ceiling.Shifted {
			return risk.New, 0
		}
		return risk.Minor, 0
	})))
}

// partsOf adds the usual cost of a new part, and returns the variance of the logarithm of
// the batch's loss. The function gives a drawn row's part and, if that is new, which one.
func (b *batch) partsOf(kind Kind, column string, parts *risk.Parts, of func(row int) (part int, id uint64)) (variance float64) {
	known, fresh := make([]float64, len(parts.Known)), map[uint64]float64{}
	total, share := b.mean(func(r *risk.Row) float64 { return r.Usual })*float64(len(b.rows)), 0.0
	for i, row := range b.rows {
		switch part, id := of(i); {
		case part >= 0:
			known[part] += row.Usual / total
		case part == risk.New:
			fresh[id], share = fresh[id]+row.Usual/total, share+row.Usual/total
		}
	}
	for part, s := range known {
		variance += s * s * parts.Doubt[part]
	}
	if share == 0 || !b.uses(kind) {
		return variance
	}
	var together float64 // the chance that two new rows are from one part
	for _, id := range slices.Sorted(maps.Keys(fresh)) {
		together += stats.Square(fresh[id] / share)
	}
	// Many new parts average out, to the mean of a log-normal; but not what is unknown of that mean.
	k := float64(parts.Count)
	unknown := (1 + together*k) / (1 + k)
	factor := 1 + share*math.Expm1(parts.Mean+parts.Variance*(1-unknown)/2)
	// Rehearsing a part also meets its novelties, so only what goes beyond the terms so far is added.
	b.add(kind, column, max(0, b.usual*factor-b.ceiling.Loss))
	b.lift = max(b.lift, math.Log(factor))
	return variance + share*share*parts.Variance*unknown*parts.Widening(b.Settings.Confidence)
}
