package datasets

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/table"
)

func TestTiltKeepsRowsAtTheStatedRates(t *testing.T) {
	const each = 10000
	// Uneven gaps show that ranks count, not values. They are 1/6, 1/2 and 5/6.
	rows := numbered(slices.Repeat([]float64{1, 2, 1000, nan}, each)...)
	for strength, exponents := range map[float64][4]float64{
		0:  {0, 0, 0, 0},
		3:  {-2.5, -1.5, -0.5, -1.5},
		-3: {-0.5, -1.5, -2.5, -1.5},
	} {
		var kept [4]float64
		for _, id := range floatsOf(must(Tilt(rows, "x", strength, 1)), "id") {
			kept[int(id)%4]++
		}
		for group, exponent := range exponents {
			p := math.Exp(exponent)
			if math.Abs(kept[group]-each*p) > 4*math.Sqrt(each*p*(1-p)) {
				t.Errorf("strength %v kept %v rows of group %d, want about %.0f", strength, kept[group], group, each*p)
			}
		}
	}
}

func TestStrongerTiltKeepsASubset(t *testing.T) {
	rows := numbered(sequence(500)...)
	weak, strong := floatsOf(must(Tilt(rows, "x", 1, 7)), "id"), floatsOf(must(Tilt(rows, "x", 2, 7)), "id")
	for _, id := range strong {
		if !slices.Contains(weak, id) {
			t.Fatalf("row %v is in the stronger tilt alone", id)
		}
	}
}

func TestRanges(t *testing.T) {
	rows := numbered(50, 10, nan, 100, 30, 80, 20, 90, 40, 80, 60)
	wantColumn(t, must(KeepRange(rows, "x", 0, 0.3)), "x", 10, 30, 20)
	wantColumn(t, must(KeepRange(rows, "x", 0.7, 1)), "x", 100, 80, 90, 80)

	inside, beyond, err := SplitRange(rows, "x", 0.1, 0.7)
	if err != nil {
		t.Fatal(err)
	}
	wantColumn(t, inside, "x", 50, nan, 30, 80, 20, 40, 80, 60)
	wantColumn(t, beyond, "x", 10, 100, 90)
	wantColumn(t, beyond, "id", 1, 3, 7)
}

func TestRangeOfTimes(t *testing.T) {
	months := floatsOf(must(KeepRange(Flights(), "departure", 0.95, 1)), "month")
	if slices.Min(months) != 12 {
		t.Errorf("the last twentieth of the year starts in month %v", slices.Min(months))
	}
}

func TestSplitRangeLosesNoRowAndLeavesNoOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.SampledFrom(append(sequence(10), nan))
		// The two extremes make sure that some row is beyond the range.
		x := append(rapid.SliceOfN(cell, 20, 60).Draw(t, "x"), -1, 10, 4, 5, 6)
		from, to := rapid.Float64Range(0, 0.3).Draw(t, "from"), rapid.Float64Range(0.6, 0.85).Draw(t, "to")
		inside, beyond, err := SplitRange(numbered(x...), "x", from, to)
		if err != nil {
			t.Fatal(err)
		}
		ids := slices.Concat(floatsOf(inside, "id"), floatsOf(beyond, "id"))
		if slices.Sort(ids); !slices.Equal(ids, sequence(len(x))) {
			t.Fatalf("the parts hold rows %v", ids)
		}
		seen := slices.DeleteFunc(slices.Clone(floatsOf(inside, "x")), math.IsNaN)
		for _, value := range floatsOf(beyond, "x") {
			if outside := value < slices.Min(seen) || value > slices.Max(seen); !outside {
				t.Fatalf("%v is not beyond %v", value, seen)
			}
		}
	})
}

func TestWithhold(t *testing.T) {
	rows := must(numbered(sequence(5)...).With(table.Texts("origin", []string{"JFK", "EWR", "", "ewr", "LGA"})))
	rest, withheld, err := Withhold(rows, "origin", "Ewr")
	if err != nil {
		t.Fatal(err)
	}
	wantColumn(t, rest, "id", 0, 2, 4)
	wantColumn(t, withheld, "id", 1, 3)
}
