package tdsnb_test

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/table"
)

// leastSquares returns the RMSE on some rows of the plane that fits others best.
func leastSquares(t *testing.T, train, test *table.Table) float64 {
	t.Helper()
	design := func(rows *table.Table) *mat.Dense {
		x := mat.NewDense(rows.Len(), 4, nil)
		x.SetCol(0, slices.Repeat([]float64{1}, rows.Len()))
		for j, name := range []string{"x1", "x2", "x3"} {
			x.SetCol(j+1, numbers(rows, name))
		}
		return x
	}
	var slopes, predictions mat.VecDense
	if err := slopes.SolveVec(design(train), mat.NewVecDense(train.Len(), numbers(train, "y"))); err != nil {
		t.Fatal(err)
	}
	predictions.MulVec(design(test), &slopes)
	return floats.Distance(predictions.RawVector().Data, numbers(test, "y"), 2) / math.Sqrt(float64(test.Len()))
}

func TestASmallTableLosesLittleToAStraightLine(t *testing.T) {
	draw := func(n int, seed uint64) *table.Table {
		rng := rand.New(rand.NewPCG(seed, 16))
		return build(n, 3, func(_ int, x []float64) float64 {
			x[0], x[1], x[2] = rng.Float64(), rng.Float64(), rng.Float64()
			return 3*x[0] + 0.3*rng.NormFloat64()
		})
	}
	test := draw(1000, 99)
	for _, n := range []int{50, 100, 200, 260} {
		for seed := range uint64(3) {
			train := draw(n, seed)
			if _, ours := blind(must(tdsnb.Learn(train, "y")), test); ours > 1.15*leastSquares(t, train, test) {
				t.Errorf("%d rows: the RMSE is %.3g, and a line's %.3g", n, ours, leastSquares(t, train, test))
			}
		}
	}
}

func TestTheFitGrowsOnlyWhereThatPays(t *testing.T) {
	patches := func(frequency float64) int {
		rng := rand.New(rand.NewPCG(1, 16))
		model := must(tdsnb.Learn(build(12_000, 3, func(_ int, x []float64) float64 {
			x[0], x[1], x[2] = rng.Float64(), rng.Float64(), rng.Float64()
			return math.Sin(frequency*x[0])*math.Sin(frequency*x[1])*math.Sin(frequency*x[2]) + 0.05*rng.NormFloat64()
		}), "y"))
		return len(must(tdsnb.NewJob(model)).Model.Reference.Model.Patches)
	}
	if smooth, rough := patches(1), patches(12); smooth > 0 || rough < 8 {
		t.Errorf("%d patches for a smooth target, and %d for a rough one", smooth, rough)
	}
}

func TestAStreamedFileGivesTheModelOfItsTable(t *testing.T) {
	rng, path := rand.New(rand.NewPCG(1, 16)), filepath.Join(t.TempDir(), "train.csv")
	rows := build(130_000, 1, func(row int, x []float64) float64 { // sorted, so a sample of its start would show
		x[0] = float64(row/10) / 1000
		return math.Round(100*(x[0]+rng.NormFloat64())) / 100
	})
	if err := rows.Save(path); err != nil {
		t.Fatal(err)
	}
	file := must(table.Open(path))
	defer file.Close()
	streamed, whole := must(tdsnb.Learn(file, "y")), must(tdsnb.Learn(must(table.Read(path)), "y"))
	last := rows.Take(dense.Range(rows.Len())[129_000:])
	if _, truth := blind(streamed, last); truth > 1.1 || !slices.Equal(must(streamed.Predict(last)), must(whole.Predict(last))) {
		t.Errorf("the RMSE on the last rows is %.3g\n%v\n%v", truth, streamed, whole)
	}
	wantWords(t, streamed, "100,000", "130,000")
}
