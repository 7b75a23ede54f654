package tdsnb_test

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/datasets"
	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/kernel"
	"github.com/tds-learning/tds/tdsnb/table"
)

func TestEveryVerdictNamesItsBlindSpot(t *testing.T) {
	for status, batch := range map[tdsnb.Status]*table.Table{
		tdsnb.Accepted:  plain.draw(500, 2),
		tdsnb.Undecided: plain.draw(3, 2),
		tdsnb.Rejected:  plain.draw(500, 2, func(_ int, x []float64) { x[0] += 5 }),
	} {
		v, _ := blind(plainModel(), batch)
		wantStatus(t, v, status)
		wantWords(t, v, "which only labels can check")
	}
}

func TestLimitsAndConfidence(t *testing.T) {
	batch := plain.draw(500, 2)
	usual, _ := blind(plainModel(), batch)
	if usual.Limit != 1.5*usual.Baseline {
		t.Errorf("the default limit is %v, on a baseline of %v", usual.Limit, usual.Baseline)
	}
	for _, c := range []struct {
		option tdsnb.TestOption
		want   tdsnb.Status
	}{
		{tdsnb.WithTolerance(1.01 * usual.Ceiling / usual.Baseline), tdsnb.Accepted},
		{tdsnb.WithMaxRMSE(0.99 * usual.Ceiling), tdsnb.Undecided},
		{tdsnb.WithMaxRMSE(0.5 * usual.Baseline), tdsnb.Rejected},
	} {
		v, _ := blind(plainModel(), batch, c.option)
		wantStatus(t, v, c.want)
	}
	if surer, _ := blind(plainModel(), batch, tdsnb.WithConfidence(0.999)); surer.Ceiling <= usual.Ceiling {
		t.Errorf("the ceiling is %v at 99.9%%, and %v at 95%%", surer.Ceiling, usual.Ceiling)
	}
}

func TestResultsDoNotDependOnTheCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	outcome := func(cores int) []float64 {
		runtime.GOMAXPROCS(cores)
		v, truth := blind(must(tdsnb.Learn(plain.draw(4200, 1), "y")), must(datasets.Spike(plain.draw(9000, 2), "x1", 0.1, 8, 1)))
		return []float64{v.Baseline, v.Ceiling, v.TrustedCeiling, truth, must(tdsnb.Explain(v)).Causes[0].Share}
	}
	if single, many := outcome(1), outcome(7); !slices.Equal(single, many) {
		t.Errorf("on 1 core %v, on 7 %v", single, many)
	}
}

func TestEveryRowOfALongBatchCounts(t *testing.T) {
	const rows = 40_000
	tail := plain.draw(rows, 2, func(row int, x []float64) { x[1] += 30 * float64(one(row >= rows*99/100)) })
	first, rest := tail.Split(0.5, 1)
	sorted, _ := blind(plainModel(), tail)
	mixed, _ := blind(plainModel(), must(table.Concat(rest, first)))
	wantStatus(t, sorted, tdsnb.Rejected)
	if sorted.FarRows < rows/100 || mixed.TrustedRows != sorted.TrustedRows || math.Abs(mixed.Ceiling/sorted.Ceiling-1) > 1e-6 {
		t.Errorf("in order: %v\nreordered: %v", sorted, mixed)
	}
}

func TestResultsKeepTheUsersColumns(t *testing.T) {
	batch := withTexts(must(plain.draw(200, 2, func(row int, x []float64) { x[1] += 50 * float64(one(row == 4)) }).Drop("y")),
		"Trusted", func(int) string { return "mine" })
	results := must(must(tdsnb.Test(plainModel(), batch)).Results())
	if got := must(results.Column("Trusted (input)")).Text(0); got != "mine" {
		t.Errorf("the user's own column holds %q", got)
	}
	if !slices.Equal(numbers(results, "prediction"), must(plainModel().Predict(batch))) {
		t.Error("the predictions differ from Predict's")
	}
	wantWords(t, must(results.Column("reason")).Text(4), "x2 is", "beyond its training range")
}

func TestAnyKernelLearnsAndTests(t *testing.T) {
	train := plain.draw(500, 1)
	laplace := kernel.Func(func(x, z []float64) float64 { return math.Exp(-floats.Distance(x, z, 2)) })
	for _, k := range []kernel.Kernel{kernel.Gaussian{}, kernel.Matern{Width: 2}, kernel.Multinomial{Degree: 4}, kernel.Composed{Degrees: []int{2, 2}}, laplace} {
		model := must(tdsnb.Learn(train, "y", tdsnb.WithKernel(k)))
		same, truth := blind(model, plain.draw(500, 2), tdsnb.WithKernel(k))
		moved, _ := blind(model, plain.draw(500, 2, func(_ int, x []float64) { x[1] += 3 }), tdsnb.WithKernel(k))
		if truth > 0.6*model.MeanRMSE || truth > same.Ceiling || same.Status == tdsnb.Rejected || moved.Status != tdsnb.Rejected {
			t.Errorf("%T: the true RMSE is %.3g\nunshifted: %v\nshifted: %v", k, truth, same, moved)
		}
	}
}

func TestMomentsFindTheDegreeAndNameWhatMoved(t *testing.T) {
	rooms := func(n int, seed uint64, tie float64) *table.Table {
		rows := world{columns: 50}.draw(n, seed, func(_ int, x []float64) {
			x[40] = tie*x[30] + math.Sqrt(1-tie*tie)*x[40]
			x[7] = math.Exp(1.5 * x[7]) // a heavy tail
		})
		a, b, c, noise := numbers(rows, "x31"), numbers(rows, "x41"), numbers(rows, "x6"), numbers(rows, "x50")
		rows = withNumbers(rows, "y", func(i int, _ float64) float64 { return a[i]*b[i] + c[i] + float64(i%2) + 0.3*noise[i] })
		rows = must(datasets.Blank(rows, "x9", 0.1, seed))
		return must(withTexts(rows, "side", func(i int) string { return []string{"east", "west"}[i%2] }).Drop("x50"))
	}
	model := must(tdsnb.Learn(rooms(3000, 1, 0), "y", tdsnb.WithMethod(tdsnb.Moments)))
	v, truth := blind(model, rooms(1500, 2, 0))
	if wantStatus(t, v, tdsnb.Accepted); model.Degree != 2 || truth > 0.4 || truth > v.Ceiling || len(v.Moments) > 0 {
		t.Errorf("degree %d, true RMSE %.3g: %v", model.Degree, truth, v)
	}
	v, _ = blind(model, rooms(1500, 2, 0.9))
	wantWords(t, v.Moments[0], "mean of x31 × x41")
}

func TestAMomentReadsAsAChange(t *testing.T) {
	if got := (tdsnb.Moment{Factors: []string{"area", "rooms"}, Training: 100, Batch: 138}).String(); got != "mean of area × rooms: +38%" {
		t.Error(got)
	}
}
