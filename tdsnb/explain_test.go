package tdsnb_test

import (
	"math"
	"slices"
	"testing"

	"github.com/tds-learning/tds/datasets"
	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/table"
)

func explained(model *tdsnb.Model, rows *table.Table) *tdsnb.Explanation {
	v, _ := blind(model, rows)
	return must(tdsnb.Explain(v))
}

func TestColumnsAreRankedByHarmAndNotByDistance(t *testing.T) {
	why := explained(plainModel(), plain.draw(1500, 2, func(row int, x []float64) {
		x[5] += 3
		x[1] += 6 * float64(one(row%10 == 0))
	}))
	if len(why.Causes) != 1 || why.Causes[0].Column != "x2" || why.Causes[0].Kind != "beyond range" || why.Harmless[0].Column != "x6" {
		t.Fatal(why)
	}
	if wantWords(t, why.Segment, "x2 > "); math.Abs(why.Segment.Share-0.1) > 0.02 {
		t.Errorf("the segment is %v, and a tenth of the rows moved", why.Segment)
	}
	faults := must(why.AtFault())
	if wantWords(t, must(faults.Column("reason")).Text(0), "x2 is"); faults.Len() < 100 || stats.Quantile(numbers(faults, "x2"), 0.1) < 3.8 { // a row that is barely beyond the range may be trusted
		t.Errorf("%d rows are at fault, and 150 moved", faults.Len())
	}
}

func TestTwoCausesShareTheBlame(t *testing.T) {
	why := explained(plainModel(), plain.draw(1500, 2, func(row int, x []float64) { x[row%2] += 16 * float64(one(row%10 < 2)) }))
	if len(why.Causes) != 2 || why.Causes[1].Share < 0.4 || !slices.Contains([]string{"x1x2", "x2x1"}, why.Causes[0].Column+why.Causes[1].Column) {
		t.Error(why)
	}
}

func TestAChangeOfUnitGivesItsFactor(t *testing.T) {
	train, rest := datasets.Concrete().Split(0.6, 1)
	cause := explained(must(tdsnb.Learn(train, "strength")), must(datasets.Rescale(rest, "cement", 2.2046))).Causes[0]
	if cause.Column != "cement" || cause.Kind != "unit" || math.Abs(cause.Factor-2.2) > 0.15 {
		t.Errorf("%+v", cause)
	}
}

func TestACurvedRelationThatBreaksIsFound(t *testing.T) {
	curved := func(_ int, x []float64) { x[4] = x[0]*x[0] + 0.2*x[4] }
	model := must(tdsnb.Learn(plain.draw(2000, 1, curved), "y"))
	why := explained(model, must(datasets.Shuffle(plain.draw(1500, 2, curved), "x1", 1, 1)))
	if len(why.Pairs) != 1 || why.Pairs[0].Columns != [2]string{"x1", "x5"} || len(why.Causes) == 0 {
		t.Error(why)
	}
	if why := explained(model, plain.draw(1500, 2, curved)); len(why.Pairs)+len(why.Harmless) > 0 {
		t.Errorf("with no shift: %v", why)
	}
}

func TestAFarRowThatTheSampleMissesIsStillExplained(t *testing.T) {
	v, _ := blind(plainModel(), plain.draw(30_000, 2, func(row int, x []float64) { x[2] += 1e3 * float64(one(row == 20_001)) }), tdsnb.WithTolerance(1))
	wantWords(t, must(must(must(tdsnb.Explain(v)).AtFault()).Column("reason")).Text(0), "x3 is")
}

func TestSuggestedLabelsLowerTheCeilingMoreThanRandomOnes(t *testing.T) {
	for seed := range uint64(3) {
		train := plain.draw(1500, seed)
		labelled := plain.draw(1500, 10+seed, func(row int, x []float64) { x[3] += 6 * float64(one(row%10 == 0)) })
		labelled = withNumbers(labelled, "row", func(row int, _ float64) float64 { return float64(row) })
		var picks []int
		for _, row := range numbers(must(explained(must(tdsnb.Learn(train, "y")), labelled).ToLabel(50)), "row") {
			picks = append(picks, int(row))
		}
		ceiling := func(more *table.Table) float64 {
			v, _ := blind(must(tdsnb.Learn(must(table.Concat(train, must(more.Drop("row")))), "y")), labelled)
			return v.Ceiling
		}
		suggested, random := ceiling(labelled.Take(picks)), ceiling(labelled.Sample(50, seed))
		if t.Logf("ceiling after %d suggested labels %.3g, after 50 random ones %.3g", len(picks), suggested, random); len(picks) != 50 || suggested >= random {
			t.Fail()
		}
	}
}
