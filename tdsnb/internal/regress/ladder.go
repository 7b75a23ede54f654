package regress

import (
	"math"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// A rung is one size of model: the steps of descent that lead to it, and the landmarks of its fit.
type rung struct {
	steps, regions int
	pace           float64
	fitted         int
	// price over the root of the rows is the least gain that the next rung is worth, since a
	// rung's time hardly falls with the rows.
	price float64
}

// Each rung takes about three times as long as the last. They were set on real tables, by error against time.
var ladder = []rung{
	{steps: 24, regions: 1, pace: 1.25, fitted: 256},
	{steps: 24, regions: 4, pace: 0.7, fitted: 512, price: 1.6},
	{steps: 32, regions: 8, pace: 0.55, fitted: 1024, price: 12},
	{steps: 32, regions: 16, pace: 0.4, fitted: 2048, price: math.Inf(1)},
}

// A climb decides how far up the ladder to go.
type climb struct {
	judges [][]int // groups that are held out
	sets   int     // of duplicates, in all
	width  float64 // how many times as long a rung takes for the table's inputs
	last   float64 // the error on the rung below
}

func newClimb(data Data, held [][]int) *climb {
	const judgingRows, freeInputs = 3072, 200
	return &climb{judges: firstGroups(held, judgingRows), sets: len(data.Duplicates), width: max(1, float64(len(data.Owners))/freeInputs)}
}

// goesOn reports whether the next rung is worth its time. It gains about half of what this one
// did, or as much as the second half of its landmarks. The features are those of the first half.
func (c *climb) goesOn(r rung, fit *solution, half kernel.Map) bool {
	const noise = 0.009       // between two fits' errors on the judges
	const largeTable = 10_000 // whose reading and testing take as long as the second rung
	least := max(noise, c.width*r.price/math.Sqrt(float64(c.sets)))
	if c.sets <= r.fitted || math.IsInf(least, 1) {
		return false
	}
	now := stats.RMS(fit.heldOut(c.judges))
	gain := (c.last/now - 1) / 2
	if c.last == 0 && c.sets > largeTable {
		gain = least // what a better metric gains does not show until it has been learned
	}
	if c.last = now; gain < least {
		if smaller := fit.leading(half); smaller != nil {
			gain = stats.RMS(smaller.heldOut(c.judges))/now - 1
		}
	}
	return gain >= least
}
