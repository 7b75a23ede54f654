package risk

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/holdout"
	"github.com/tds-learning/tds/tdsnb/internal/metric"
	"github.com/tds-learning/tds/tdsnb/internal/regress"
	"github.com/tds-learning/tds/tdsnb/kernel"
	"github.com/tds-learning/tds/tdsnb/table"
)

// A plane is known in a gap from its edges, and waves are not.
func TestHiddenRegionsCostLittleOnlyWhereTheLabelIsSmooth(t *testing.T) {
	shareFor := func(label func(a, b float64) float64) float64 {
		const n = 800
		rng, a, b, y := rand.New(rand.NewPCG(1, 1)), make([]float64, n), make([]float64, n), make([]float64, n)
		for i := range n {
			a[i], b[i] = rng.Float64(), rng.Float64()
			y[i] = label(a[i], b[i]) + 0.05*rng.NormFloat64()
		}
		inputs, err := table.New(table.Numbers("a", a), table.Numbers("b", b))
		if err != nil {
			t.Fatal(err)
		}
		plan, err := encode.NewPlan(inputs, y, nil)
		if err != nil {
			t.Fatal(err)
		}
		x, err := plan.Encode(inputs)
		if err != nil {
			t.Fatal(err)
		}
		singles := holdout.Singles(n)
		fit, err := regress.Kernel(t.Context(), regress.Data{
			X: dense.Columns(x, 0, 2), Y: y, Owners: []int{0, 1}, Continuous: []bool{true, true}, Duplicates: singles, Groups: singles,
		}, kernel.Matern{})
		if err != nil {
			t.Fatal(err)
		}
		held := HeldOut{X: dense.Take(x, fit.Rows), Labels: dense.Pick(y, fit.Rows), Errors: fit.Errors, Units: dense.Range(n), Stretch: 1}
		return Gather(held, plan.Encoder, &fit.Model, 1).In(metric.RMSE).regionShare()
	}
	plane, waves := shareFor(func(a, b float64) float64 { return a + b }), shareFor(func(a, b float64) float64 { return math.Sin(14*a) * math.Sin(14*b) })
	if plane > 0.15 || waves < 0.8 {
		t.Errorf("a plane loses %.2f of what a Gaussian process would, and waves %.2f", plane, waves)
	}
}
