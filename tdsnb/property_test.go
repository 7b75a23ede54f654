package tdsnb_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/proptest"
	"github.com/tds-learning/tds/tdsnb/table"
)

// awkward lists ways to fill a column, of the kinds that break numerical code.
var awkward = []func(rng *rand.Rand, row int) float64{
	func(rng *rand.Rand, _ int) float64 { return rng.NormFloat64() },
	func(rng *rand.Rand, _ int) float64 { return float64(rng.IntN(2)) },
	func(rng *rand.Rand, _ int) float64 { return math.Exp(8 * rng.NormFloat64()) },
	func(rng *rand.Rand, _ int) float64 { return 1e-30 * rng.Float64() },
	func(rng *rand.Rand, _ int) float64 { return 1e15 + float64(rng.IntN(3)) },
	func(rng *rand.Rand, _ int) float64 { return math.Sqrt(rng.Float64() - 0.9) }, // mostly blank
	func(_ *rand.Rand, row int) float64 { return float64(one(row == 3)) },
	func(_ *rand.Rand, row int) float64 { return float64(row / 10) },
	func(rng *rand.Rand, row int) float64 { return rng.Float64() + 3.4e38*float64(one(row == 3)) },
	func(rng *rand.Rand, _ int) float64 { return 1e59 * rng.NormFloat64() },
	func(*rand.Rand, int) float64 { return 0 },
	func(*rand.Rand, int) float64 { return math.NaN() },
}

func awkwardColumn(name string, kind table.Kind, fill, rows int, rng *rand.Rand) *table.Column {
	numbers, texts, times := make([]float64, rows), make([]string, rows), make([]time.Time, rows)
	for row := range rows {
		if numbers[row] = awkward[fill](rng, row); !math.IsNaN(numbers[row]) {
			texts[row], times[row] = fmt.Sprintf("k%.1g", numbers[row]), time.Unix(int64(math.Mod(numbers[row]*1e7, 1e9)), 0).UTC()
		}
	}
	return []*table.Column{table.Numbers(name, numbers), table.Texts(name, texts), table.Times(name, times)}[kind]
}

// Whatever the table, Learn gives a model or a reason. The model loads again, and every verb works and agrees with itself.
func TestAwkwardTablesGiveCoherentVerdicts(t *testing.T) {
	path := filepath.Join(t.TempDir(), "awkward.tdsnb")
	proptest.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		n, m := 30+rng.IntN(40), rapid.SampledFrom([]int{1, 2, 40, 150}).Draw(t, "new rows")
		train, batch := []*table.Column{awkwardColumn("y", table.Number, rng.IntN(10), n, rng)}, []*table.Column{}
		for j := range 1 + rng.IntN(4) {
			name, kind, fill := fmt.Sprint("c", j), table.Kind(rng.IntN(5)%3), rng.IntN(len(awkward))
			train = append(train, awkwardColumn(name, kind, fill, n, rng))
			if rng.IntN(3) == 0 {
				fill = rng.IntN(len(awkward))
			}
			batch = append(batch, awkwardColumn(name, kind, fill, m, rng))
		}
		model, err := tdsnb.Learn(must(table.New(train...)), "y", tdsnb.WithMethod([]tdsnb.Method{tdsnb.Kernel, tdsnb.Moments}[rng.IntN(2)]))
		if err != nil {
			if text := err.Error(); !strings.Contains(text, "too few rows") && !strings.Contains(text, "no column can be") {
				t.Fatal(err)
			}
			return
		}
		v, err := tdsnb.Test(model, must(table.New(batch...)))
		if err != nil && strings.Contains(err.Error(), "no row can be tested") {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		if err := model.Save(path); err != nil {
			t.Fatal(err)
		}
		if again := must(tdsnb.Test(must(tdsnb.Load(path)), must(table.New(batch...)))); again.Ceiling != v.Ceiling {
			t.Fatalf("learned: %v\nloaded: %v", v, again)
		}
		why := must(tdsnb.Explain(v))
		trusted := must(must(v.Results()).Filter(func(r table.Row) bool { return r.Text("trusted") == "true" }))
		var sum float64
		for _, term := range v.Terms {
			sum += term.Amount
		}
		said := string(must(json.Marshal([]any{model, v, why}))) + v.String() + why.String() + must(why.AtFault()).String() + must(why.ToLabel(5)).String()
		if v.Accepted != (v.Ceiling <= v.Limit && v.Vetoes == nil) || math.Abs(sum/v.Ceiling-1) > 1e-9 || v.Estimate > v.Ceiling || trusted.Len() != v.TrustedRows || strings.Contains(said, "NaN") || strings.Contains(said, "Inf") {
			t.Fatalf("%d rows are marked as trusted: %s", trusted.Len(), said)
		}
	})
}
