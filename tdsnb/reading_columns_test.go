package tdsnb_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/table"
)

// dosed reads rows whose label is 30x, plus unit noise, plus a slope in a column that counts from first.
func dosed(name string, write func(int) string, first, n int, shuffled bool, slope float64) *table.Table {
	rng := rand.New(rand.NewPCG(uint64(first), 5))
	order := rng.Perm(n)
	text := "x,y,\"" + name + "\"\n"
	for row := range n {
		dose, x := first+row, 3.5*rng.Float64()
		if shuffled {
			dose = first + order[row]
		}
		text += fmt.Sprintf("%.4f,%.4f,%q\n", x, 30*x+rng.NormFloat64()+slope*float64(dose), write(dose))
	}
	return must(table.ReadCSV(strings.NewReader(text)))
}

func spelled(format string) func(int) string {
	return func(n int) string { return fmt.Sprintf(format, n) }
}

// The slope hardly shows beside x, and yet it ruins a batch far beyond the range.
func TestATellingColumnIsUsedOrNamed(t *testing.T) {
	frenchDate := func(n int) string {
		return time.Date(2024, 1, 1, 0, n, 0, 0, time.UTC).Format("le 2 janvier 2006 à 15:04")
	}
	for _, c := range []struct {
		name           string
		write          func(int) string
		shuffled, used bool
	}{
		{"dose", spelled("%d"), false, true},
		{"NO", spelled("%d"), true, true},
		{"sample id", spelled("%d"), true, true},
		{"weight", spelled("%d.5kg"), true, true},
		{"wait", func(n int) string { return (time.Duration(n) * 61 * time.Second).String() }, true, true},
		{"id", spelled("%d"), false, false},
		{"size", spelled("about %d acres"), true, false},
		{"when", frenchDate, true, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			model, err := tdsnb.Learn(dosed(c.name, c.write, 1, 300, c.shuffled, 0.01), "y")
			if !c.used {
				wantWords(t, err, fmt.Sprintf("%q", c.name), "predict", "--ignore")
			} else if v, truth := blind(must(model, err), dosed(c.name, c.write, 1000, 200, c.shuffled, 0.01)); v.Accepted {
				t.Errorf("the true RMSE is %.3g: %v", truth, v)
			}
			// With no slope, the same column is no obstacle.
			v, _ := blind(must(tdsnb.Learn(dosed(c.name, c.write, 1, 300, c.shuffled, 0), "y")), dosed(c.name, c.write, 2, 290, c.shuffled, 0), tdsnb.WithTolerance(3))
			wantStatus(t, v, tdsnb.Accepted)
		})
	}
}

func TestAKeyIsHarmlessIfAnotherColumnSaysTheSame(t *testing.T) {
	rows := withNumbers(dosed("id", spelled("%d"), 1, 600, false, 0.02), "year", func(row int, _ float64) float64 { return float64(row / 20) })
	for _, option := range []tdsnb.LearnOption{tdsnb.WithSeed(0), tdsnb.WithTime("year")} {
		if d := useOf(must(tdsnb.Learn(rows, "y", option)), "id"); d.Input {
			t.Errorf("%+v", d)
		}
	}
}

func TestAnIndexIsNoInputAndAVerdictSaysIfItWasTelling(t *testing.T) {
	restarting := func(n int) string { return fmt.Sprint((n - 1) % 100) }
	for _, name := range []string{"", "Unnamed: 0", "__index_level_0__"} {
		rows := dosed(name, restarting, 1, 400, false, 0)
		if name == "" {
			rows = must(table.New(rows.Columns()[2].Renamed("column 1"), rows.Columns()[0], rows.Columns()[1]))
		}
		if v, _ := blind(must(tdsnb.Learn(rows, "y")), must(rows.Select("x", "y"))); !v.Accepted || strings.Contains(v.String(), "left out") {
			t.Errorf("%q: %v", name, v)
		}
	}
	rows := dosed("Unnamed: 0", spelled("%d"), 1, 400, true, 0.01)
	v, _ := blind(must(tdsnb.Learn(rows, "y")), rows)
	wantWords(t, v, "Unnamed: 0 was left out, though it explains")
}

func TestOnlyOneDateCanBeTheClock(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	rows := dosed("n", spelled("%d"), 1, 400, false, 0)
	for _, name := range []string{"born", "joined"} {
		years := make([]time.Time, rows.Len())
		rows = withNumbers(rows, "y", func(row int, y float64) float64 {
			years[row] = time.Date(1980+rng.IntN(30), 1, 1, 0, 0, 0, 0, time.UTC)
			return y + float64(years[row].Year())/5
		})
		rows = must(rows.With(table.Times(name, years)))
	}
	_, err := tdsnb.Learn(rows, "y")
	wantWords(t, err, `"born" and "joined"`, "--ignore")
	wantWords(t, must(tdsnb.Learn(rows, "y", tdsnb.WithIgnored("born"), tdsnb.WithIndependentRows())), "The label moves with joined")
}

func TestATargetThatDiffersFromAnInputOnlyInCase(t *testing.T) {
	rows := dosed("n", spelled("%d"), 1, 400, false, 0)
	rows = must(table.New(rows.Columns()[0].Renamed("t"), rows.Columns()[1].Renamed("T")))
	if v, _ := blind(must(tdsnb.Learn(rows, "T")), rows); !v.Accepted || v.Observed != nil {
		t.Errorf("t was taken for the labels: %v", v)
	}
}

func TestLabelsThatAreNotToBeLearned(t *testing.T) {
	rows := dosed("n", spelled("%d"), 1, 400, false, 0)
	filled := withNumbers(rows, "y", func(row int, y float64) float64 {
		if row%20 == 7 {
			return -999
		}
		return y
	})
	_, err := tdsnb.Learn(filled, "y")
	wantWords(t, err, "line 9", "-999 in 20 rows", "--missing")
	must(tdsnb.Learn(filled, "y", tdsnb.WithKept("y")))

	_, err = tdsnb.Learn(withNumbers(rows, "y", func(_ int, y float64) float64 { return y * 1e-160 }), "y")
	wantWords(t, err, `"y"`, "varies by only", "rescale")
}

func TestTheSmallestInputsAreLearnedFrom(t *testing.T) {
	rows := func(first int, offset, unit float64) *table.Table {
		return withNumbers(dosed("n", spelled("%d"), first, 400, false, 0), "x", func(_ int, x float64) float64 { return (x + offset) * unit })
	}
	model, usual := must(tdsnb.Learn(rows(1, 0, 1e-320), "y")), must(tdsnb.Learn(rows(1, 0, 1), "y"))
	if math.Abs(model.Baseline/usual.Baseline-1) > 0.02 {
		t.Errorf("the baseline is %v, and in another unit %v", model.Baseline, usual.Baseline)
	}
	v, _ := blind(model, rows(2, 6, 1e-320))
	if why := must(tdsnb.Explain(v)); v.Accepted || why.Causes[0].Column != "x" || strings.Contains(why.String(), "NaN") {
		t.Errorf("%v\n%v", v, why)
	}
}
