package datasets

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tds-learning/tds/tdsnb/table"
)

var seededShifts = map[string]func(*table.Table, string, uint64) (*table.Table, error){
	"Tilt":    func(t *table.Table, c string, seed uint64) (*table.Table, error) { return Tilt(t, c, 2, seed) },
	"Spike":   func(t *table.Table, c string, seed uint64) (*table.Table, error) { return Spike(t, c, 0.5, 3, seed) },
	"Shuffle": func(t *table.Table, c string, seed uint64) (*table.Table, error) { return Shuffle(t, c, 1, seed) },
	"Blank":   func(t *table.Table, c string, seed uint64) (*table.Table, error) { return Blank(t, c, 0.5, seed) },
}

func TestSeedAndColumnDecideTheResult(t *testing.T) {
	rows := numbered(sequence(100)...) // x and id are equal
	for name, shift := range seededShifts {
		result := func(column string, seed uint64) []float64 {
			return floatsOf(must(shift(rows, column, seed)), column)
		}
		if slices.Compare(result("x", 1), result("X", 1)) != 0 {
			t.Errorf("%s gave two results for one seed", name)
		}
		if slices.Compare(result("x", 1), result("x", 2)) == 0 {
			t.Errorf("%s ignores its seed", name)
		}
		if slices.Compare(result("x", 1), result("id", 1)) == 0 {
			t.Errorf("%s strikes the same rows of two columns", name)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	rows := must(table.New(
		table.Numbers("x", []float64{1, 2, 3, 3}),
		table.Numbers("flat", []float64{7, 7, nan, 7}),
		table.Numbers("empty", []float64{nan, nan, nan, nan}),
		table.Numbers("huge", []float64{1e300, -1e300, 0, 0}),
		table.Texts("city", []string{"Oslo", "Rome", "", "Oslo"}),
		table.Texts("planet", []string{"Earth", "Earth", "Earth", "Earth"}),
	))
	one := func(_ *table.Table, err error) error { return err }
	two := func(_, _ *table.Table, err error) error { return err }

	for _, c := range []struct {
		err  error
		want string
	}{
		{one(Move(nil, "x", 1)), "table is nil"},
		{one(Blank(rows.Head(0), "x", 1, 1)), "no rows"},
		{one(Shuffle(rows, "town", 1, 1)), `"town"`},
		{one(Blank(numbered(1, math.Inf(1)), "x", 0, 1)), "row 2"},
		{one(Rescale(rows, "city", 2)), `"city" is a text column; this shift needs a number column`},
		{one(Rescale(rows, "x", nan)), "factor is NaN"},
		{one(Rescale(rows, "huge", 1e10)), `column "huge": the shift makes 1e+300 overflow`},
		{one(Move(rows, "flat", 1)), `"flat" has fewer than two different values`},
		{one(Move(rows, "huge", 1)), "rescale it first"},
		{one(Move(rows, "x", math.Inf(1))), "deviations is +Inf"},
		{one(Spike(rows, "x", 10, 1, 1)), "share is 10"},
		{one(Shuffle(rows, "x", -1, 1)), "share is -1"},
		{one(Blank(rows, "x", nan, 1)), "share is NaN"},
		{one(ChangeTarget(rows, "x", "X", 1)), "both the target and the input"},
		{one(ChangeTarget(rows, "x", "city", 1)), `"city" is a text column`},
		{one(Tilt(rows, "empty", 1, 1)), `"empty" has fewer than two different values`},
		{one(Tilt(rows, "x", nan, 1)), "strength is NaN"},
		{one(Tilt(rows, "x", 1e6, 1)), "leaves no rows"},
		{one(KeepRange(rows, "x", 0.9, 0.1)), "two rising quantiles"},
		{one(KeepRange(rows, "x", 0, nan)), "two rising quantiles"},
		{one(KeepRange(rows, "x", 0.5, 0.51)), "widen the range"},
		{two(SplitRange(rows, "x", 0, 0.75)), "narrow the range"},
		{two(Withhold(rows, "city", "Bern")), `no category "Bern"; choose one of its 2, such as ["Oslo" "Rome"]`},
		{two(Withhold(rows, "city", "")), `no category ""`},
		{two(Withhold(rows, "planet", "Earth")), "none would remain"},
		{two(Withhold(rows, "x", "1")), "needs a text column"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("got error %v, want one with %s", c.err, c.want)
		}
	}
}
