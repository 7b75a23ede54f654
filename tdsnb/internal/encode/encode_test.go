package encode

import (
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/table"
)

func TestAnyNumbersEncodeToFiniteValuesInOrder(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		column := func(label string) *table.Table {
			value := rapid.OneOf(rapid.Float64(), rapid.Float64Range(-1, 1), rapid.Just(math.NaN()), rapid.Just(0.0))
			rows, _ := table.New(table.Numbers("x", rapid.SliceOfN(value, 30, 60).Draw(t, label)))
			return rows
		}
		train, batch := column("train"), column("batch")
		plan, err := NewPlan(train, make([]float64, train.Len()), map[string]bool{"x": true})
		if err != nil {
			t.Fatal(err)
		}
		x, err := plan.Encode(batch)
		if err != nil || !(floats.Norm(x.RawMatrix().Data, math.Inf(1)) < 100) || floats.HasNaN(x.RawMatrix().Data) {
			t.Fatalf("%v: %v", err, x)
		}
		values := batch.Columns()[0].Floats()
		order := stats.Order(values)
		for k := 1; k < len(order) && plan.Coordinates[0].Role == Value; k++ {
			if a, b := order[k-1], order[k]; !math.IsNaN(values[a]) && x.At(a, 0) > x.At(b, 0) {
				t.Fatalf("%v and %v are encoded out of order", values[a], values[b])
			}
		}
	})
}

func TestDecodeUndoesTheEncoding(t *testing.T) {
	e := &Encoder{Coordinates: []Coordinate{{Role: Value, Center: 10, Scale: 2}}}
	for _, v := range []float64{10, 13, -50, 1e6} {
		if got := e.Decode(0, e.coordinate(&e.Coordinates[0], v)); math.Abs(got/v-1) > 1e-9 {
			t.Errorf("%v comes back as %v", v, got)
		}
	}
}

func TestCoveredCycles(t *testing.T) {
	series := func(count, months, days, hours int) []float64 {
		var times []float64
		for i := range count {
			times = append(times, float64(time.Date(2020, time.Month(1+i*months), 1+i*days, i*hours, 0, 0, 0, time.UTC).Unix()))
		}
		return times
	}
	for name, c := range map[string]struct {
		times []float64
		want  []Cycle
	}{
		"36 hours":            {series(36, 0, 0, 1), nil},
		"two days by hour":    {series(48, 0, 0, 1), []Cycle{Hour}},
		"a year by day":       {series(366, 0, 1, 0), []Cycle{Weekday}},
		"two years by day":    {series(731, 0, 1, 0), []Cycle{Weekday, Season}},
		"three years by week": {series(156, 0, 7, 0), []Cycle{Season}},
		"two years by month":  {series(24, 1, 0, 0), []Cycle{Season}},
		"a mistyped year":     {append([]float64{0}, series(60, 0, 1, 0)...), []Cycle{Weekday}},
	} {
		if got := coveredCycles(c.times); !slices.Equal(got, c.want) {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
	mondayNoon := float64(time.Date(2024, 1, 1, 12, 0, 0, 0, time.UTC).Unix())
	if hour, weekday := Hour.Phase(mondayNoon), Weekday.Phase(mondayNoon); hour != 0.5 || math.Abs(weekday-0.5/7) > 1e-9 || weekday != Weekday.Phase(mondayNoon+700*day) {
		t.Errorf("Monday noon has the phases %v and %v", hour, weekday)
	}
}

func TestIdentifierNames(t *testing.T) {
	for name, want := range map[string]bool{
		"id": true, "Customer ID": true, "order_id": true, "userId": true, "Unnamed: 0": true, "row_number": true,
		"paid": false, "GRID": false, "humid": false, "price index": false, "rows": false, "turkey": false,
	} {
		if identifierName.MatchString(name) != want {
			t.Errorf("%q: want %v", name, want)
		}
	}
}
