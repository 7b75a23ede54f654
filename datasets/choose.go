package datasets

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/tds-learning/tds/tdsnb/table"
)

// Tilt thins the rows at random, favouring the high end of a number or time
// column, or the low end if strength is negative. It keeps y given x.
//
// A row stays with probability exp(−|strength|·d), where d is its rank's
// distance from the favoured end, from 0 to 1. Ties share their middle rank, and
// a blank has d = 1/2. So strength 0 keeps every row, 1 about 63% and 3 about
// 32%. With one seed, a stronger tilt keeps a subset of a weaker one's rows.
func Tilt(t *table.Table, column string, strength float64, seed uint64) (*table.Table, error) {
	if err := checkFinite("strength", strength); err != nil {
		return nil, err
	}
	c, sorted, err := ordered(t, column)
	if err != nil {
		return nil, err
	}
	rng, values := random("tilt", c, seed), c.Floats()
	kept, _ := partition(t.Len(), func(row int) bool {
		distance := rank(sorted, values[row])
		if strength > 0 {
			distance = 1 - distance
		}
		return rng.Float64() < math.Exp(-math.Abs(strength)*distance)
	})
	if len(kept) == 0 {
		return nil, fmt.Errorf("a tilt of %v on column %q leaves no rows; use a strength nearer to 0", strength, c.Name())
	}
	return t.Take(kept), nil
}

// KeepRange returns the rows between two quantiles of a number or time column:
// 0.75 and 1 give the top quarter. Rows that tie with either end stay, and
// blanks go. It keeps y given x.
func KeepRange(t *table.Table, column string, from, to float64) (*table.Table, error) {
	c, low, high, err := quantiles(t, column, from, to)
	if err != nil {
		return nil, err
	}
	values := c.Floats()
	kept, _ := partition(t.Len(), func(row int) bool { return low <= values[row] && values[row] <= high })
	return t.Take(kept), nil
}

// SplitRange parts the rows between two quantiles of a number or time column
// from those beyond them: 0 and 0.9 set the top tenth apart. Ties with either
// end, and blanks, count as inside, so a model that learns from inside must
// extrapolate on every row of beyond. It keeps y given x.
func SplitRange(t *table.Table, column string, from, to float64) (inside, beyond *table.Table, err error) {
	c, low, high, err := quantiles(t, column, from, to)
	if err != nil {
		return nil, nil, err
	}
	values := c.Floats()
	out, in := partition(t.Len(), func(row int) bool { return values[row] < low || values[row] > high })
	if len(out) == 0 {
		return nil, nil, fmt.Errorf("no row of column %q lies beyond quantiles %v to %v, since ties count as inside; narrow the range",
			c.Name(), from, to)
	}
	return t.Take(in), t.Take(out), nil
}

// Withhold sets apart the rows of one category of a text column, so that it is
// new to a model that learns from the rest. It keeps y given x.
func Withhold(t *table.Table, column, category string) (rest, withheld *table.Table, err error) {
	c, err := find(t, column, table.Text)
	if err != nil {
		return nil, nil, err
	}
	codes, levels := c.Codes()
	key := table.Fold(category)
	level := slices.IndexFunc(levels, func(name string) bool { return table.Fold(name) == key })
	out, in := partition(t.Len(), func(row int) bool { return level >= 0 && int(codes[row]) == level })
	if len(out) == 0 {
		const examples = 8
		return nil, nil, fmt.Errorf("column %q has no category %q; choose one of its %d, such as %q",
			c.Name(), category, len(levels), levels[:min(examples, len(levels))])
	}
	if len(in) == 0 {
		return nil, nil, fmt.Errorf("every row of column %q is %q, so none would remain; choose another column", c.Name(), category)
	}
	return t.Take(in), t.Take(out), nil
}

// partition asks about rows 0 to n−1, once each and in order.
func partition(n int, test func(row int) bool) (yes, no []int) {
	for row := range n {
		if test(row) {
			yes = append(yes, row)
		} else {
			no = append(no, row)
		}
	}
	return yes, no
}

// ordered returns a column and its filled values, sorted.
func ordered(t *table.Table, column string) (*table.Column, []float64, error) {
	c, filled, err := varying(t, column, table.Number, table.Time)
	slices.Sort(filled)
	return c, filled, err
}

// rank returns the share of sorted that is below x, counting ties as half.
func rank(sorted []float64, x float64) float64 {
	if math.IsNaN(x) {
		return 0.5
	}
	below := sort.SearchFloat64s(sorted, x)
	upTo := sort.Search(len(sorted), func(i int) bool { return sorted[i] > x })
	return float64(below+upTo) / float64(2*len(sorted))
}

// quantiles returns the least and the greatest value between two quantiles.
func quantiles(t *table.Table, column string, from, to float64) (c *table.Column, low, high float64, err error) {
	if valid := 0 <= from && from < to && to <= 1; !valid {
		return nil, 0, 0, fmt.Errorf("the range is %v to %v; give two rising quantiles from 0 to 1, such as 0.1 and 0.9", from, to)
	}
	c, sorted, err := ordered(t, column)
	if err != nil {
		return nil, 0, 0, err
	}
	within := sorted[rowsIn(from, len(sorted)):rowsIn(to, len(sorted))]
	if len(within) == 0 {
		return nil, 0, 0, fmt.Errorf("none of the %d values of column %q lies between quantiles %v and %v; widen the range",
			len(sorted), c.Name(), from, to)
	}
	return c, within[0], within[len(within)-1], nil
}
