package tds

import (
	"fmt"
	"math"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// Big is a positive number held as its logarithm, because the paper's sizes and
// thresholds overflow a float64. The zero value is 1.
type Big struct{ Log10 float64 }

// Number returns x, which must be positive, as a Big.
func Number(x float64) Big { return Big{math.Log10(x)} }

// Float returns the nearest float64, which may be 0 or +Inf.
func (b Big) Float() float64 { return math.Pow(10, b.Log10) }

// String prints three digits, as in 0.25, 1500 or 3.16e+500.
func (b Big) String() string {
	switch size := math.Abs(b.Log10); {
	case b.Log10 >= 2 && b.Log10 < 7:
		return fmt.Sprintf("%.0f", b.Float())
	case size < 300 || !stats.Finite(size):
		return fmt.Sprintf("%.3g", b.Float())
	case size > 1e9: // the leading digits are lost to rounding
		return fmt.Sprintf("10^(%.3g)", b.Log10)
	}
	exponent := math.Floor(b.Log10 - math.Log10(0.9995)) // so that 9.996 rounds to 1e+1
	return fmt.Sprintf("%.3ge%+.0f", max(1, math.Pow(10, b.Log10-exponent)), exponent)
}

func (b Big) pow(exponent float64) Big { return Big{b.Log10 * exponent} }

func power(base, exponent float64) Big { return Number(base).pow(exponent) }

func product(factors ...Big) (all Big) {
	for _, factor := range factors {
		all.Log10 += factor.Log10
	}
	return all
}

func larger(a, b Big) Big { return Big{max(a.Log10, b.Log10)} }

func smaller(a, b Big) Big { return Big{min(a.Log10, b.Log10)} }

// atMost allows for the rounding of a trip through logarithms.
func (b Big) atMost(other Big) bool { return b.Log10 <= other.Log10+1e-12 }
