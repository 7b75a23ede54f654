package encode

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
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

func TestTheSmallestNumbersKeepTheirSpread(t *testing.T) {
	values := make([]float64, 100)
	for i := range values {
		values[i] = float64(i) * 1e-320
	}
	rows, _ := table.New(table.Numbers("x", values))
	plan, _ := NewPlan(rows, values, nil)
	x, err := plan.Encode(rows)
	if err != nil || math.Abs(x.At(99, 0)-math.Sqrt(3)) > 0.05 || math.Abs(x.At(0, 0)+math.Sqrt(3)) > 0.05 {
		t.Errorf("%v: the ends of a uniform column are %v and %v", err, x.At(0, 0), x.At(99, 0))
	}
}

func TestACodeInAnotherSpelling(t *testing.T) {
	index := newLevelIndex([]string{"02139", "007", "7", "1.50", "12000", "A1", "0", "12345678901234567891", "-3"})
	for name, want := range map[string]int{
		"2139": 0, "2139.0": 0, "2.139e3": 0, "2,139": 0, "007": 1, "7": 2, "07": Unseen, "1.5": 3, "1,5": 3, "1.2E+04": 4, "12 000": 4,
		"a1": 5, "A01": Unseen, "00": 6, "012345678901234567891": 7, "12345678901234567890": Unseen, "-03": 8, "3": Unseen, "e": Unseen, "15": Unseen,
	} {
		if got := index.find(name); got != want {
			t.Errorf("%q is level %d, want %d", name, got, want)
		}
	}
}

func TestFillValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	normal := func() float64 { return 3 * rng.NormFloat64() }
	price := func() float64 { return math.Round(math.Exp(8 + rng.NormFloat64())) }
	age := func() float64 { return float64(18 + rng.IntN(60)) }
	score := func() float64 { return float64(1 + rng.IntN(5)) }
	for name, c := range map[string]struct {
		label func() float64
		value float64
		rows  int
		fill  bool
	}{
		"-999":                    {normal, -999, 30, true},
		"a single 9999.9":         {normal, 9999.9, 1, true},
		"-999 below wide prices":  {price, -999, 1, true},
		"-1 below prices":         {price, -1, 10, true},
		"99 above ages":           {age, 99, 20, true},
		"99 above scores":         {score, 99, 5, true},
		"-9 below scores":         {score, -9, 5, true},
		"the least 16-bit number": {normal, -32768, 2, true},
		"any far value, repeated": {normal, 123456, 5, true},
		"-999 within the range":   {func() float64 { return 1000 * normal() }, -999, 30, true},
		"a price of 999":          {price, 999, 50, false},
		"one outlier":             {normal, 5000, 1, false},
		"many zeros":              {func() float64 { return 1000 + normal() }, 0, 200, false},
		"a cap":                   {func() float64 { return min(999, 500+100*normal()) }, 999, 20, false},
		"-1 among small counts":   {func() float64 { return float64(rng.IntN(30)) }, -1, 20, false},
		"the dearest tier":        {func() float64 { return 10*score() - 1 }, 99, 50, false},
	} {
		labels := slices.Repeat([]float64{c.value}, c.rows)
		for range 600 {
			labels = append(labels, c.label())
		}
		rows, _ := table.New(table.Numbers("y", labels))
		err := CheckLabels(rows, rows.Columns()[0], false)
		if (err != nil) != c.fill || c.fill && !strings.Contains(err.Error(), fmt.Sprint("--missing=", c.value)) {
			t.Errorf("%s: %v", name, err)
		}
		if err := CheckLabels(rows, rows.Columns()[0], true); err != nil {
			t.Errorf("%s, vouched for: %v", name, err)
		}
	}
}

func TestAKeyThatSaysNothingIsSeldomTelling(t *testing.T) {
	rng, found := rand.New(rand.NewPCG(1, 2)), 0
	key, values := make([]float64, 200), make([]float64, 200)
	for range 5000 {
		for i := range key {
			key[i], values[i] = float64(i), rng.NormFloat64()
		}
		if shareExplained(key, values) > 0 {
			found++
		}
	}
	if found > 4 { // two tests at 1 in 10,000 make 1
		t.Errorf("%d of 5,000 keys seemed to say something", found)
	}
	for i := range key {
		values[i] += math.Sqrt(12) * key[i] / 200 // as much variance again
	}
	if share := shareExplained(key, values); math.Abs(share-0.5) > 0.1 {
		t.Errorf("a key that explains half has the share %v", share)
	}
}

func TestIdentifierNames(t *testing.T) {
	for name, want := range map[string]bool{
		"id": true, "Customer ID": true, "order_id": true, "userId": true, "Unnamed: 0": true, "row_number": true, "No": true, "NO": false,
		"paid": false, "GRID": false, "humid": false, "price index": false, "rows": false, "turkey": false,
	} {
		if identifierName.MatchString(name) != want {
			t.Errorf("%q: want %v", name, want)
		}
	}
}
