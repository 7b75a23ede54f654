package tds

import (
	"fmt"
	"math"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// Limits on one run. A request past any of them is refused before it draws a row.
const (
	// MaxReference is the largest reference sample of Algorithm 1.
	MaxReference = 2048
	// MaxCells is the most numbers in one sample, which then takes 400 MB.
	MaxCells = 5e7
	// MaxWork is the most that rows × features² may be: some minutes of one core.
	MaxWork = 1e13
)

// TooLargeError refuses a run that would pass a limit.
type TooLargeError struct {
	What        string // what was counted
	Size, Limit Big
	Remedy      string
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("tds: this run needs %v %s, and the limit is %v: %s", e.Size, e.What, e.Limit, e.Remedy)
}

func within(size Big, limit float64, what, remedy string) error {
	if size.atMost(Number(limit)) {
		return nil
	}
	return &TooLargeError{What: what, Size: size, Limit: Number(limit), Remedy: remedy}
}

func affordable(rows Big, inputs int, features Big, remedy string) error {
	if err := within(rows, math.Floor(MaxCells/float64(max(inputs, 1))), "rows from each side", remedy); err != nil {
		return err
	}
	return within(product(rows, features.pow(2)), MaxWork, "multiplications", remedy)
}

// orPublished returns a setting, or the published value in place of 0.
func orPublished[T int | float64](setting T, published Big) Big {
	if setting == 0 {
		return published
	}
	return Number(float64(setting))
}

// count rounds a size up, once it is known to be within the limits.
func count(size Big) int { return int(math.Ceil(size.Float() * (1 - 1e-12))) }

func require(ok bool, name string, value any, want string) error {
	if ok {
		return nil
	}
	return fmt.Errorf("tds: %s is %v, and must be %s", name, value, want)
}

func fraction(name string, value float64) error {
	return require(value > 0 && value < 1, name, value, "between 0 and 1")
}

func share(name string, value float64) error {
	return require(value > 0 && value <= 1, name, value, "above 0 and at most 1")
}

func positive(name string, value float64) error {
	return require(value > 0, name, value, "above 0")
}

func atLeast[T int | float64](name string, value, least T) error {
	return require(value >= least && stats.Finite(float64(value)), name, value, fmt.Sprint("a finite number of at least ", least))
}

// optional checks a value for which 0 means the default.
func optional[T int | float64](name string, value T) error {
	return require(value >= 0, name, value, "above 0, or 0 for the default")
}
