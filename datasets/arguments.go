package datasets

import (
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/table"
)

// find returns a column that can be read as one of the given kinds. It refuses
// unreadable cells, which a generator would otherwise turn into blanks.
func find(t *table.Table, name string, kinds ...table.Kind) (*table.Column, error) {
	if t == nil {
		return nil, errors.New("the table is nil; check the error of the call that made it")
	}
	c, err := t.Column(name)
	if err != nil {
		return nil, err
	}
	if t.Len() == 0 {
		return nil, errors.New("the table has no rows to shift")
	}
	if !slices.Contains(kinds, c.Kind()) {
		return nil, fmt.Errorf("column %q is a %v column; this shift needs a %v column", c.Name(), c.Kind(), kinds[0])
	}
	return c, c.Err()
}

// varying is find for a shift that needs an order or a scale. It also returns
// the column's filled values.
func varying(t *table.Table, name string, kinds ...table.Kind) (*table.Column, []float64, error) {
	c, err := find(t, name, kinds...)
	if err != nil {
		return nil, nil, err
	}
	filled := slices.DeleteFunc(slices.Clone(c.Floats()), math.IsNaN)
	if len(filled) == 0 || slices.Min(filled) == slices.Max(filled) {
		return nil, nil, fmt.Errorf("column %q has fewer than two different values; choose one that varies", c.Name())
	}
	return c, filled, nil
}

// A measured column is one of numbers that vary.
type measured struct {
	*table.Column
	mean, deviation float64
}

func measure(t *table.Table, name string) (measured, error) {
	c, filled, err := varying(t, name, table.Number)
	if err != nil {
		return measured{}, err
	}
	mean, deviation := stat.PopMeanStdDev(filled, nil)
	if deviation == 0 || !finite(deviation) {
		return measured{}, fmt.Errorf("column %q is too large or too small for a standard deviation; rescale it first", c.Name())
	}
	return measured{c, mean, deviation}, nil
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func checkFinite(argument string, x float64) error {
	if !finite(x) {
		return fmt.Errorf("%s is %v; give a finite number", argument, x)
	}
	return nil
}

func checkShare(share float64) error {
	if share >= 0 && share <= 1 {
		return nil
	}
	return fmt.Errorf("share is %v; give a number from 0 to 1, such as 0.1 for 10%%", share)
}

// rowsIn returns the whole number nearest to a share of n.
func rowsIn(share float64, n int) int { return int(math.Round(share * float64(n))) }

// random gives each shift of each column a stream of its own, so that one seed
// can serve a whole notebook without the shifts striking the same rows.
func random(shift string, c *table.Column, seed uint64) *rand.Rand {
	stream := fnv.New64a()
	stream.Write([]byte(shift + " " + c.Name()))
	return rand.New(rand.NewPCG(seed, stream.Sum64()))
}
