package capacity

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/table"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

// houses are rows like those that scikit-learn's networks were trained on, with
// the area multiplied by a factor.
func houses(seed uint64, factor float64) *table.Table {
	random, x := rand.New(rand.NewPCG(seed, 0)), mat.NewDense(600, 3, nil)
	for i := range 600 {
		area, rooms := 100+20*random.NormFloat64(), float64(1+random.IntN(5))
		x.SetRow(i, []float64{factor * area, rooms, 50 + 2*math.Abs(area-100) + 10*rooms + 5*random.NormFloat64()})
	}
	return must(table.FromMatrix(x, "área", "rooms", "price"))
}

func TestScikitLearnsNetworksGetACapacityAndAVerdict(t *testing.T) {
	for name, bounded := range map[string]bool{"relu": true, "deep": false} {
		network := must(nets.ReadModel("../nets/testdata/sklearn/" + name + ".npz"))
		if r := must(must(OfModel(network, houses(1, 1))).Epsilon(600)); (r.Tightest != nil) != bounded {
			t.Errorf("%s: %v", name, r)
		}
		model := must(tdsnb.Learn(houses(2, 1), "price", tdsnb.WithPredictor(network.Predict)))
		for factor, want := range map[float64]bool{1: true, 10.76: false} {
			if verdict := must(tdsnb.Test(model, must(houses(3, factor).Drop("price")))); verdict.Accepted != want {
				t.Errorf("%s, with the area × %v: %v", name, factor, verdict)
			}
		}
	}
}

// The same function, with the target's scale in the weights or beside them.
func TestAModelsEpsilonIsInTheTargetsUnits(t *testing.T) {
	classOf := func(weight float64, s nets.Scaling) Class {
		network := must(nets.New(nets.Sigmoid(), mat.NewDense(1, 1, []float64{2}), mat.NewDense(1, 1, []float64{weight})))
		return must(OfModel(must(nets.NewModel(network, []string{"rooms"}, s)), houses(1, 1)))
	}
	plain, scaled := classOf(30, nets.Scaling{}), classOf(3, nets.Scaling{TargetMean: 7, TargetScale: 10})
	agree(t, "ε", must(scaled.Epsilon(600)).Tightest.Epsilon, must(plain.Epsilon(600)).Tightest.Epsilon, 1e-12)
	agree(t, "the offset", scaled.Offset, 7+15, 1e-12)
	agree(t, "the radius", classOf(1, nets.Scaling{Means: []float64{3}, Scales: []float64{4}}).Radius, 0.5, 1e-12)
}
