package round

import (
	"fmt"
	"math"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
)

func TestPrintedBoundsStayOnTheirSide(t *testing.T) {
	if got, want := fmt.Sprintf("%.2g", []float64{Up(0.00321, 2), Down(0.999, 2), Up(0.1+0.2, 2), Down(0.3-0.1, 2), Up(0, 2), Up(math.Inf(1), 2)}),
		"[0.0033 0.99 0.3 0.2 0 +Inf]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	proptest.Check(t, func(r *rapid.T) {
		x := math.Exp(rapid.Float64Range(-600, 600).Draw(r, "ln x"))
		low, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", Down(x, 3)), 64)
		high, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", Up(x, 3)), 64)
		if low > x*(1+2e-12) || high < x*(1-2e-12) || high > 1.0101*low {
			r.Fatalf("%v prints between %v and %v", x, low, high)
		}
	})
}
