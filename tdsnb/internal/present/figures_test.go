package present

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/janpfeifer/must"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/explain"
	"github.com/tds-learning/tds/tdsnb/internal/proptest"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/table"
)

func TestNumberBinsKeepOrderAndSetTheTrainingRangeApart(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOfN(rapid.Float64Range(-1e100, 1e100), 13, 40)
		training, batch := cells.Draw(t, "training"), cells.Draw(t, "batch")
		record := &encode.Column{Low: floats.Min(training), High: floats.Max(training)}
		b, last := numberBins(record, training, batch), 0
		for _, cell := range slices.Sorted(slices.Values(slices.Concat(training, batch))) {
			bin := b.of(cell)
			name := b.names[bin]
			ranged := strings.HasPrefix(b.names[0], "under")
			if bin < last || ranged && (strings.HasPrefix(name, "under") != (cell < record.Low) || strings.HasPrefix(name, "over") != (cell > record.High)) {
				t.Fatalf("%g is in bin %d of %q", cell, bin, b.names)
			}
			last = bin
		}
	})
}

func TestMapShowsThePrincipalComponents(t *testing.T) {
	const n = 200
	rng, points := rand.New(rand.NewPCG(1, 1)), mat.NewDense(n, 4, nil)
	for i := range n {
		a, b, c := 0.3*rng.NormFloat64(), 0.15*rng.NormFloat64(), 0.05*rng.NormFloat64()
		points.SetRow(i, []float64{5 + a + b, a - b, c, b + c})
	}
	var oracle stat.PC
	oracle.PrincipalComponents(points, nil)
	x, y := flatten(points, n)
	if diff := cmp.Diff(oracle.VarsTo(nil)[:2], []float64{stat.Variance(x, nil), stat.Variance(y, nil)}, cmpopts.EquateApprox(1e-3, 0)); diff != "" {
		t.Error(diff)
	}
}

func TestMapKeepsAWildRowInView(t *testing.T) {
	x, _ := flatten(mat.NewDense(3, 1, []float64{-1, 1, 1e12}), 2)
	if ratio := (x[2] - x[1]) / (x[1] - x[0]); ratio < 1 || ratio > 5 {
		t.Errorf("the rows are at %v", x)
	}
}

func TestHistogramsCountEachKindOfCell(t *testing.T) {
	side := func(edit func(row int, size *float64, kind *string, hour *int)) *table.Table {
		sizes, kinds, times := make([]float64, 480), make([]string, 480), make([]time.Time, 480)
		for row := range sizes {
			hour := row % 24
			sizes[row], kinds[row] = float64(row%97)/10, []string{"new", "used"}[row%2]
			edit(row, &sizes[row], &kinds[row], &hour)
			times[row] = time.Date(2024, 1, 1+row/96, hour, 0, 0, 0, time.UTC)
		}
		return must.M1(table.New(table.Numbers("size", sizes), table.Texts("kind", kinds), table.Times("sold", times)))
	}
	train, batch := side(func(int, *float64, *string, *int) {}), side(func(row int, size *float64, kind *string, hour *int) {
		if *hour = 4; row%4 == 0 {
			*size += 100
		} else if row%10 == 1 {
			*size, *kind = math.NaN(), "broken"
		}
	})
	encoder := must.M1(encode.NewPlan(train, make([]float64, 480), nil)).Encoder
	why := &Explanation{Report: explain.Report{Sample: &explain.Case{
		Measure: &risk.Measure{Reference: &risk.Reference{Encoder: encoder, HeldOut: risk.HeldOut{Cells: must.M1(encoder.Cells(train))}}},
		Batch:   must.M1(encoder.Cells(batch)), Table: batch, Drawn: 480, Total: 480,
	}}}
	for _, c := range []struct {
		column, bin     string
		training, batch float64
	}{{"size", "over ", 0, 25}, {"size", "(blank)", 0, 10}, {"kind", "new: broken", 0, 10}, {"sold", "3–6", 12.5, 100}} {
		h := why.histogramOf(why.inputNamed(c.column))
		bin := slices.IndexFunc(h.names, func(name string) bool { return strings.HasPrefix(name, c.bin) })
		if bin < 0 || math.Abs(h.batch[bin]-c.batch) > 1e-9 || math.Abs(h.training[bin]-c.training) > 1e-9 {
			t.Errorf("%+v: the bins are %q, with %.1f and %.1f", c, h.names, h.training, h.batch)
		}
		if sums := []float64{floats.Sum(h.training), floats.Sum(h.batch)}; !floats.EqualApprox(sums, []float64{100, 100}, 1e-9) {
			t.Errorf("%s: the shares add up to %v", c.column, sums)
		}
	}
}
