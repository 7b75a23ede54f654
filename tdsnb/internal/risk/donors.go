package risk

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/nearest"
)

// Donors returns, for each row of x, a reference row that is like it in the kept columns.
func (r *Reference) Donors(x *mat.Dense, keep func(column int) bool, seed uint64) []int {
	const donorRows = 2048
	owners := r.Encoder.Owners()
	kept := dense.Where(r.Encoder.Known, func(j int) bool { return keep(owners[j]) })
	rng := rand.New(rand.NewPCG(seed, 7<<32))
	view := func(x *mat.Dense) *mat.Dense {
		const lottery = 0.02 // a random coordinate breaks ties, or all rows would share one donor
		v := mat.NewDense(dense.Len(x), len(kept)+1, nil)
		for i := range dense.Len(x) {
			from, row := x.RawRowView(i), v.RawRowView(i)
			for k, j := range kept {
				row[k] = from[j] * r.Geometry.Plain[j]
			}
			row[len(kept)] = lottery * rng.Float64()
		}
		return v
	}
	return nearest.New(view(dense.Head(r.X, donorRows))).Which(view(x))
}
