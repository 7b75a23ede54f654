package datasets

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tds-learning/tds/tdsnb/table"
)

// Rescale multiplies a number column by factor, as a change of unit does: 1.609
// turns miles into kilometres. It does not keep y given x.
func Rescale(t *table.Table, column string, factor float64) (*table.Table, error) {
	c, err := find(t, column, table.Number)
	if err := cmp.Or(err, checkFinite("factor", factor)); err != nil {
		return nil, err
	}
	return rewrite(t, c, func(_ int, x float64) float64 { return x * factor })
}

// Move adds a number of standard deviations to a number column, as a badly
// calibrated sensor does. It does not keep y given x, unless y never depended on
// the column.
func Move(t *table.Table, column string, deviations float64) (*table.Table, error) {
	c, err := measure(t, column)
	if err := cmp.Or(err, checkFinite("deviations", deviations)); err != nil {
		return nil, err
	}
	return rewrite(t, c.Column, func(_ int, x float64) float64 { return x + deviations*c.deviation })
}

// Spike adds a number of standard deviations to a random share of a number
// column's filled cells. With one seed, a larger share includes a smaller one's
// cells. It does not keep y given x in those rows.
func Spike(t *table.Table, column string, share, deviations float64, seed uint64) (*table.Table, error) {
	c, err := measure(t, column)
	if err := cmp.Or(err, checkShare(share), checkFinite("deviations", deviations)); err != nil {
		return nil, err
	}
	spikes := make([]float64, t.Len())
	for _, row := range pickFilled(c.Column, share, random("spike", c.Column, seed)) {
		spikes[row] = deviations * c.deviation
	}
	return rewrite(t, c.Column, func(row int, x float64) float64 { return x + spikes[row] })
}

// Shuffle deals a random share of a column's filled cells out again among their
// rows, as a bad join does. The column alone looks the same, but its relation to
// the others breaks. It does not keep y given x.
func Shuffle(t *table.Table, column string, share float64, seed uint64) (*table.Table, error) {
	c, err := find(t, column, table.Number, table.Text, table.Time)
	if err := cmp.Or(err, checkShare(share)); err != nil {
		return nil, err
	}
	picked := pickFilled(c, share, random("shuffle", c, seed))
	source := make([]int, t.Len())
	for row := range source {
		source[row] = row
	}
	for i, row := range slices.Sorted(slices.Values(picked)) {
		source[row] = picked[i]
	}
	alone, err := t.Select(column)
	if err != nil {
		return nil, err
	}
	return t.With(alone.Take(source).Columns()...)
}

// Blank empties a random share of a column's filled cells. With one seed, a
// larger share includes a smaller one's cells. It does not keep y given x in
// those rows: the target still depends on the value that was lost.
func Blank(t *table.Table, column string, share float64, seed uint64) (*table.Table, error) {
	c, err := find(t, column, table.Number, table.Text, table.Time)
	if err := cmp.Or(err, checkShare(share)); err != nil {
		return nil, err
	}
	picked := pickFilled(c, share, random("blank", c, seed))
	switch c.Kind() {
	case table.Text:
		return t.With(table.Texts(c.Name(), cellsWithout(c, picked, "", c.Text)))
	case table.Time:
		return blankTimes(t, c, picked)
	default:
		return t.With(table.Numbers(c.Name(), cellsWithout(c, picked, math.NaN(), func(row int) float64 {
			return c.Floats()[row]
		})))
	}
}

// blankTimes takes a blank in place of some rows, so that the others keep their zone.
func blankTimes(t *table.Table, c *table.Column, rows []int) (*table.Table, error) {
	alone, _ := table.New(c)
	blank, _ := table.New(table.Times(c.Name(), []time.Time{{}}))
	both, err := table.Concat(alone, blank)
	if err != nil {
		return nil, err
	}
	return t.With(both.Take(cellsWithout(c, rows, c.Len(), func(row int) int { return row })).Columns()...)
}

// ChangeTarget changes y given x and no input, so nothing but labels can reveal
// it. The target gains a slope along a number column:
//
//	y + strength · sd(y) · (x − mean(x)) / sd(x)
//
// Over the rows where x is filled, the change has mean 0 and a root mean square
// of |strength| · sd(y). The other rows keep their target.
func ChangeTarget(t *table.Table, target, input string, strength float64) (*table.Table, error) {
	y, targetErr := measure(t, target)
	x, inputErr := measure(t, input)
	if err := cmp.Or(targetErr, inputErr, checkFinite("strength", strength)); err != nil {
		return nil, err
	}
	if x.Name() == y.Name() {
		return nil, fmt.Errorf("column %q is given as both the target and the input; name another input", y.Name())
	}
	return rewrite(t, y.Column, func(row int, value float64) float64 {
		if x.Blank(row) {
			return value
		}
		return value + strength*y.deviation*((x.Floats()[row]-x.mean)/x.deviation)
	})
}

// rewrite applies change to the filled cells of a number column.
func rewrite(t *table.Table, c *table.Column, change func(row int, x float64) float64) (*table.Table, error) {
	values := slices.Clone(c.Floats())
	for row, x := range values {
		if math.IsNaN(x) {
			continue
		}
		if values[row] = change(row, x); !finite(values[row]) {
			return nil, fmt.Errorf("%s, column %q: the shift makes %v overflow; use a smaller one", t.Where(row), c.Name(), x)
		}
	}
	return t.With(table.Numbers(c.Name(), values))
}

// pickFilled returns a share of the rows in which c is filled, in random order.
func pickFilled(c *table.Column, share float64, rng *rand.Rand) []int {
	rows := slices.DeleteFunc(rng.Perm(c.Len()), c.Blank)
	return rows[:rowsIn(share, len(rows))]
}

// cellsWithout returns c's cells, with blank in the given rows and in those that
// were blank already.
func cellsWithout[T any](c *table.Column, rows []int, blank T, cell func(row int) T) []T {
	cells := slices.Repeat([]T{blank}, c.Len())
	for row := range cells {
		if !c.Blank(row) {
			cells[row] = cell(row)
		}
	}
	for _, row := range rows {
		cells[row] = blank
	}
	return cells
}
