package tdsnb_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A world makes rows x1, x2, … and y, of which the first four inputs matter.
type world struct {
	columns int
	noise   func(x []float64) float64 // its standard deviation; 0.3 if nil
}

func signal(x []float64) float64 { return math.Sin(2*x[0]) + x[1]*x[2] + math.Abs(x[3]) }

// draw returns n standard normal rows, each passed through the edits before it gets its label.
func (w world) draw(n int, seed uint64, edits ...func(row int, x []float64)) *table.Table {
	rng := rand.New(rand.NewPCG(seed, 99))
	return build(n, w.columns, func(row int, x []float64) float64 {
		for j := range x {
			x[j] = rng.NormFloat64()
		}
		for _, edit := range edits {
			edit(row, x)
		}
		noise := 0.3
		if w.noise != nil {
			noise = w.noise(x)
		}
		return signal(x) + noise*rng.NormFloat64()
	})
}

func build(n, columns int, fill func(row int, x []float64) (y float64)) *table.Table {
	values := make([][]float64, columns+1)
	for row := range n {
		x := make([]float64, columns)
		y := fill(row, x)
		for j, v := range append(x, y) {
			values[j] = append(values[j], v)
		}
	}
	all := []*table.Column{table.Numbers("y", values[columns])}
	for j := range columns {
		all = append(all, table.Numbers(fmt.Sprint("x", j+1), values[j]))
	}
	return must(table.New(all...))
}

var (
	plain      = world{columns: 6}
	plainRows  = sync.OnceValue(func() *table.Table { return plain.draw(3000, 1) })
	plainModel = sync.OnceValue(func() *tdsnb.Model { return must(tdsnb.Learn(plainRows(), "y")) })
)

func numbers(t *table.Table, name string) []float64 { return must(t.Column(name)).Floats() }

// withNumbers sets a column, from each row's present value in it if it has one.
func withNumbers(t *table.Table, name string, value func(row int, old float64) float64) *table.Table {
	values := make([]float64, t.Len())
	if column, err := t.Column(name); err == nil {
		copy(values, column.Floats())
	}
	for row := range values {
		values[row] = value(row, values[row])
	}
	return must(t.With(table.Numbers(name, values)))
}

func withTexts(t *table.Table, name string, value func(row int) string) *table.Table {
	values := make([]string, t.Len())
	for row := range values {
		values[row] = value(row)
	}
	return must(t.With(table.Texts(name, values)))
}

// blind tests labelled rows without their labels, and returns the true error too.
func blind(model *tdsnb.Model, labelled *table.Table, options ...tdsnb.TestOption) (*tdsnb.Verdict, float64) {
	batch := must(labelled.Drop(model.Target))
	errs := floats.Distance(must(model.Predict(batch)), numbers(labelled, model.Target), 2)
	return must(tdsnb.Test(model, batch, options...)), errs / math.Sqrt(float64(batch.Len()))
}

func wantStatus(t *testing.T, v *tdsnb.Verdict, want tdsnb.Status) {
	t.Helper()
	if v.Status != want {
		t.Fatalf("want %s, got: %v", want, v)
	}
}

// wantSafe fails on a wrong accept: an accepted batch whose true error is over its limit.
func wantSafe(t *testing.T, v *tdsnb.Verdict, truth float64) {
	t.Helper()
	if v.Accepted && truth > v.Limit {
		t.Errorf("the true RMSE is %.3g, and yet: %v", truth, v)
	}
}

func wantWords(t *testing.T, text any, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(fmt.Sprint(text), word) {
			t.Errorf("%q is not in: %v", word, text)
		}
	}
}

func useOf(model *tdsnb.Model, column string) tdsnb.Decision {
	for _, d := range model.Columns {
		if d.Column == column {
			return d
		}
	}
	return tdsnb.Decision{}
}
