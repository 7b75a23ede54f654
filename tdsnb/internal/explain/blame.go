package explain

import (
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/nearest"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

const (
	// mostSuspects is how many columns get counterfactuals. Each takes two ceilings.
	mostSuspects = 8
	// sketchRows is how many of the sample's rows, besides its far ones, they use.
	sketchRows = 512
	donorRows  = 2048
)

// suspects returns the columns that show the most signs of trouble, given their weight in the test.
func (c *Case) suspects(marginals []marginal, strains []float64) []int {
	weights := make([]float64, len(marginals))
	for j, coordinate := range c.Encoder.Coordinates {
		switch coordinate.Role {
		case encode.Blank, encode.Novel:
			weights[coordinate.Column] = max(weights[coordinate.Column], c.Ref.Geometry.Plain[j])
		case encode.Late:
			weights[coordinate.Column] = 1
		}
	}
	signs := make([]float64, len(marginals))
	for column, m := range marginals {
		if signs[column] = strains[column]; m.moved() {
			signs[column] += m.distance + 5*(m.outside+m.newBlanks())
		}
		signs[column] = -weights[column] * (signs[column] + m.outside + 1e-3)
	}
	return stats.Order(signs)[:min(len(signs), mostSuspects)]
}

// shares returns each column's share of the ceiling's rise. A column is charged the
// mean of two effects: what repairing it alone takes off the ceiling, which finds a
// column that disagrees with the others, and what it adds alone, which finds one
// whose move the others follow. These are the two ends of its Shapley value.
func (c *Case) shares(suspects []int) ([]float64, error) {
	const landmarks = 48
	rows := c.sketched()
	// Each variant says which of the batch's columns it keeps.
	variants := []func(int) bool{func(int) bool { return true }, func(int) bool { return false }}
	for _, suspect := range suspects {
		variants = append(variants, func(column int) bool { return column != suspect }, func(column int) bool { return column == suspect })
	}
	ceilings, failures := make([]float64, len(variants)), make([]error, len(variants))
	parallel.For(len(variants), func(v int) {
		variant := rows
		if v > 0 {
			variant.X = c.repair(rows.X, variants[v])
		}
		bound, err := c.Ref.BoundRows(variant, rows.Head(landmarks), c.Settings)
		if failures[v] = err; err == nil {
			// The other terms name their cause themselves.
			ceilings[v] = math.Sqrt(bound.Terms.Loss(ceiling.Baseline, ceiling.Mix, ceiling.Spectral, ceiling.Far, ceiling.BeyondRange, ceiling.Late))
		}
	})
	whole, none := ceilings[0], ceilings[1]
	shares := make([]float64, len(c.Encoder.Columns))
	for i, suspect := range suspects {
		without, alone := ceilings[2+2*i], ceilings[3+2*i]
		shares[suspect] = max(0, whole-without) + max(0, alone-none)
	}
	// Effects within the sketch's own noise are no evidence.
	const noise = 0.06
	for column, effect := range shares {
		shares[column] = max(0, effect-noise*none)
	}
	if total := floats.Sum(shares); total > 0 {
		floats.Scale(1/total, shares)
	}
	return shares, errors.Join(failures...)
}

// sketched returns the rows to sketch. A few far rows can be the whole cause, so
// some are always among them.
func (c *Case) sketched() sample.Rows {
	const someFar = 4
	far := c.Ref.Far(c.Rows)
	rows := dense.Range(min(len(far), sketchRows))
	included := len(dense.Where(len(rows), func(i int) bool { return far[i] }))
	for i := len(rows); i < len(far) && included < someFar; i++ {
		if far[i] {
			rows, included = append(rows, i), included+1
		}
	}
	return c.Rows.Take(rows)
}

// donors returns, for each row of x, a reference row that is like it in the kept columns.
func (c *Case) donors(x *mat.Dense, keep func(column int) bool) []int {
	owners := c.Encoder.Owners()
	kept := dense.Where(c.Encoder.Known, func(j int) bool { return keep(owners[j]) })
	rng := rand.New(rand.NewPCG(c.Settings.Seed, 7<<32))
	view := func(x *mat.Dense) *mat.Dense {
		const lottery = 0.02 // a random coordinate breaks ties, or all rows would share one donor
		v := mat.NewDense(dense.Len(x), len(kept)+1, nil)
		for i := range dense.Len(x) {
			from, row := x.RawRowView(i), v.RawRowView(i)
			for k, j := range kept {
				row[k] = from[j] * c.Ref.Geometry.Plain[j]
			}
			row[len(kept)] = lottery * rng.Float64()
		}
		return v
	}
	return nearest.New(view(dense.Head(c.Ref.X, donorRows))).Which(view(x))
}

// repair returns x with all but the kept columns taken from donors.
func (c *Case) repair(x *mat.Dense, keep func(column int) bool) *mat.Dense {
	repaired := dense.Take(c.Ref.X, c.donors(x, keep))
	for j, owner := range c.Encoder.Owners() {
		if keep(owner) {
			repaired.SetCol(j, mat.Col(nil, j, x))
		}
	}
	return repaired
}
