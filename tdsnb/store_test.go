package tdsnb_test

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/kernel"
	"github.com/tds-learning/tds/tdsnb/table"
)

// storedRows has a number, a blank, a category, a large category, a date and a prediction.
func storedRows(t testing.TB) *table.Table {
	rows, err := table.Read("testdata/shop.csv")
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestALoadedModelGivesTheSameVerdict(t *testing.T) {
	rows := storedRows(t)
	for name, option := range map[string]tdsnb.LearnOption{
		"kernel": tdsnb.WithSeed(1), "moments": tdsnb.WithMethod(tdsnb.Moments), "composed": tdsnb.WithKernel(kernel.Composed{Degrees: []int{2}}), "own": tdsnb.WithPrediction("guess"),
	} {
		path := filepath.Join(t.TempDir(), "shop.tdsnb")
		learned, err := tdsnb.Learn(rows.Head(80), "sales", option)
		if err != nil {
			t.Fatal(err)
		}
		if err := learned.Save(path); err != nil {
			t.Fatal(err)
		}
		loaded, err := tdsnb.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		if want, got := everythingSaid(t, learned, rows), everythingSaid(t, loaded, rows); got != want {
			t.Errorf("%s: loaded:\n%s\nlearned:\n%s", name, got, want)
		}
		if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("the file holds training rows, and has the mode %v", info.Mode())
		}
	}
}

func everythingSaid(t testing.TB, model *tdsnb.Model, rows *table.Table) string {
	verdict, err := tdsnb.Test(model, rows)
	if err != nil {
		t.Fatal(err)
	}
	why, err := tdsnb.Explain(verdict)
	if err != nil {
		t.Fatal(err)
	}
	var results strings.Builder
	if err := verdict.WriteResults(&results); err != nil {
		t.Fatal(err)
	}
	return model.String() + verdict.String() + why.String() + results.String()
}

// The files were saved in format version 1, and must never be made again. Beside them
// are the predictions that they gave then.
func TestVersion1FilesStillOpen(t *testing.T) {
	recorded, err := table.Read("testdata/v1-predictions.csv")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range recorded.Columns() {
		model, err := tdsnb.Load("testdata/v1-" + want.Name() + ".tdsnb")
		if err != nil {
			t.Fatal(err)
		}
		got, err := model.Predict(storedRows(t))
		if err != nil || !slices.EqualFunc(got, want.Floats(), func(a, b float64) bool { return math.Abs(a-b) < 1e-5 }) {
			t.Errorf("%s: %v: the predictions are %v", want.Name(), err, got)
		}
		// What it knows must also survive being saved again.
		path := filepath.Join(t.TempDir(), "again.tdsnb")
		if err := model.Save(path); err != nil {
			t.Fatal(err)
		}
		said := everythingSaid(t, model, storedRows(t))
		if again := everythingSaid(t, must(tdsnb.Load(path)), storedRows(t)); again != said {
			t.Errorf("%s says\n%s\nand saved again\n%s", want.Name(), said, again)
		}
		wantWords(t, said, "From 80 labelled rows", "date, as weekday", "number; 5 blank", "category with 25 levels")
		known := version1Knows[want.Name()]
		if math.Abs(model.Baseline/known.baseline-1) > 1e-12 || model.Method != known.method || model.Own != known.own || model.Target != "sales" {
			t.Errorf("%s: %#v", want.Name(), *model)
		}
		v := must(tdsnb.Test(model, must(withNumbers(storedRows(t), "price", func(_ int, p float64) float64 { return p + 100 }).Drop("sales"))))
		wantStatus(t, v, tdsnb.Rejected)
		wantWords(t, must(tdsnb.Explain(v)), "price is beyond its training range (1.12 to 8.93)")
		wantStatus(t, must(tdsnb.Test(model, must(storedRows(t).Drop("sales")), tdsnb.WithTolerance(3))), tdsnb.Accepted)
	}
}

// version1Knows holds what the release that wrote the files said of them.
var version1Knows = map[string]struct {
	baseline float64
	method   tdsnb.Method
	own      bool
}{"kernel": {3.4887890107715713, tdsnb.Kernel, false}, "moments": {2.859370665699194, tdsnb.Moments, false}, "own": {3.650856063993759, tdsnb.Kernel, true}}

// These were saved in format version 2, and must never be made again either.
func TestVersion2FilesStillOpen(t *testing.T) {
	recorded := must(table.Read("testdata/v2-predictions.csv"))
	for _, name := range recorded.Names() {
		known := version2Knows[name]
		model := must(tdsnb.Load("testdata/v2-" + name + ".tdsnb"))
		if got := must(model.Predict(storedRows(t))); !floats.EqualApprox(got, numbers(recorded, name), 1e-6) {
			t.Errorf("%s: the predictions are %v", name, got)
		}
		if math.Abs(model.Baseline/known.baseline-1) > 1e-9 || model.Metric != known.metric {
			t.Errorf("%s: %#v", name, *model)
		}
		wantWords(t, everythingSaid(t, model, storedRows(t)), known.said)
		wantStatus(t, must(tdsnb.Test(model, must(storedRows(t).Drop("sales")), tdsnb.WithTolerance(3))), tdsnb.Accepted)
	}
}

// This one was saved from 1,200 rows of ripples, which are too fine for a fit without patches.
func TestAVersion2FileWithPatchesStillOpens(t *testing.T) {
	stored, path := must(tdsnb.Load("testdata/v2-patches.tdsnb")), filepath.Join(t.TempDir(), "again.tdsnb")
	if err := stored.Save(path); err != nil {
		t.Fatal(err)
	}
	for _, model := range []*tdsnb.Model{stored, must(tdsnb.Load(path))} {
		if v, truth := blind(model, ripples(1000, 2)); !v.Accepted || truth > 1.15*model.Baseline {
			t.Errorf("the true RMSE is %.3g: %v", truth, v)
		}
	}
}

func ripples(n int, seed uint64) *table.Table {
	rng := rand.New(rand.NewPCG(seed, 9))
	return build(n, 2, func(_ int, x []float64) float64 {
		x[0], x[1] = rng.Float64(), rng.Float64()
		return math.Sin(20*x[0])*math.Sin(20*x[1]) + 0.02*rng.NormFloat64()
	})
}

var version2Knows = map[string]struct {
	baseline float64
	metric   tdsnb.Metric
	said     string
}{
	"kernel":  {3.3492103336677523, tdsnb.RMSE, "the ceiling held in 7 of your 7 periods"},
	"moments": {1.6229837903770346, tdsnb.MAE, "A polynomial of degree 2"},
	"own":     {3.6640141921122513, tdsnb.RMSE, "the group of each row"},
}

func TestAModelThatHoldsCodeIsNotSaved(t *testing.T) {
	model, err := tdsnb.Learn(storedRows(t), "sales", tdsnb.WithPredictor(func(rows *table.Table) ([]float64, error) { return make([]float64, rows.Len()), nil }))
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	err = model.Save(filepath.Join(folder, "m"))
	if left, _ := os.ReadDir(folder); err == nil || !strings.Contains(err.Error(), "your own code") || len(left) > 0 {
		t.Errorf("got %v, and the files %v", err, left)
	}
}
