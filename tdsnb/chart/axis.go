package chart

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// maxCategories is about where bars become thinner than a pixel.
const maxCategories = 1000

// scale is a type of axis. The zero value is linear.
type scale string

const (
	logarithmic scale = "log"
	temporal    scale = "time"
	categorical scale = "category"
)

type axis struct {
	name       string
	scale      scale
	categories []string
	low, high  *float64  // nil follows the data
	reach      []float64 // values to cover besides the figure's own
}

func (a *axis) use(s scale) error {
	if a.scale != "" && a.scale != s {
		return fmt.Errorf("one axis cannot be both a %s axis and a %s axis", a.scale, s)
	}
	a.scale = s
	return nil
}

// place returns the positions of the named categories, adding those that are
// new. A name given twice in one call takes two positions, so that no bar hides
// another.
func (a *axis) place(names []string) ([]float64, error) {
	free := map[string][]int{}
	for i, name := range a.categories {
		free[name] = append(free[name], i)
	}
	positions := make([]float64, len(names))
	for i, name := range names {
		if known := free[name]; len(known) > 0 {
			positions[i], free[name] = float64(known[0]), known[1:]
			continue
		}
		positions[i] = float64(len(a.categories))
		a.categories = append(a.categories, name)
	}
	return positions, a.use(categorical)
}

func (a *axis) limit(low, high float64) error {
	if low >= high {
		return fmt.Errorf("the range from %g to %g is empty; give the lower end first", low, high)
	}
	a.low, a.high = nil, nil
	if stats.Finite(low) {
		a.low = &low
	}
	if stats.Finite(high) {
		a.high = &high
	}
	return nil
}

func (a *axis) validate() error {
	if n := len(a.categories); n > maxCategories {
		return fmt.Errorf("%d categories are more than the %d that an axis holds; draw the largest, or use points", n, maxCategories)
	}
	for _, end := range []*float64{a.low, a.high} {
		if end != nil && a.scale == logarithmic && *end <= 0 {
			return errors.New("the range of a log axis must lie above zero")
		}
		if end != nil && a.scale == temporal && !a.holds(*end) {
			return errors.New("the range of a time axis must be dates; get them from Time")
		}
	}
	return nil
}

// holds reports whether v has a place on the axis.
func (a *axis) holds(v float64) bool {
	switch a.scale {
	case logarithmic:
		return stats.Finite(v) && v > 0
	case categorical:
		return v >= 0 && v <= float64(len(a.categories)-1)
	case temporal:
		return math.Abs(v) < 10_000*year
	default:
		return stats.Finite(v)
	}
}

// flat maps v to a number that is proportional to distance on the page.
func (a *axis) flat(v float64) float64 {
	if a.scale == logarithmic {
		return math.Log10(v)
	}
	return v
}

// between returns the value that is drawn a share of the way from low to high.
func (a *axis) between(low, high, share float64) float64 {
	if a.scale == logarithmic {
		return low * math.Pow(high/low, share)
	}
	return low*(1-share) + high*share
}

// format writes the position v for a reader.
func (a *axis) format(v float64) string {
	switch {
	case a.scale == categorical && a.holds(v):
		return a.categories[int(math.Round(v))]
	case a.scale == temporal && a.holds(v):
		return strings.TrimSuffix(clock(v).Format(time.DateTime), " 00:00:00")
	default:
		return formatNumber(v)
	}
}

// formatNumber keeps three significant digits, and all of a whole number's.
func formatNumber(v float64) string {
	if size := math.Abs(v); size >= 999.5 && size < 1e15 {
		return humanize.Comma(int64(math.Round(v)))
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}
