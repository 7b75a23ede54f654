package raw

import (
	"fmt"
	"math"
	"time"

	"github.com/tds-learning/tds/tdsnb/table/internal/parse"
)

// FormatTime writes t's wall clock in ISO order, with no time of day at midnight.
func FormatTime(t time.Time) string {
	if hour, minute, second := t.Clock(); hour+minute+second+t.Nanosecond() == 0 {
		return t.Format(time.DateOnly)
	}
	return t.Format(time.DateTime + ".999999999")
}

// FormatInstant writes t's wall clock and its offset from UTC.
func FormatInstant(t time.Time) string {
	_, offset := t.Zone()
	return t.Format(time.DateTime+".999999999") + parse.OffsetName(offset)
}

// FormatClock writes a time of day or a duration as hours, minutes and seconds.
// The two parts must not differ in sign.
func FormatClock(seconds, nanoseconds int64) string {
	if seconds < 0 && seconds != math.MinInt64 || nanoseconds < 0 {
		return "-" + FormatClock(-seconds, -nanoseconds)
	}
	return fmt.Sprintf("%02d", seconds/3600) + time.Unix(seconds%3600, nanoseconds).UTC().Format(":04:05.999999999")
}
