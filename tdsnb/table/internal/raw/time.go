package raw

import (
	"fmt"
	"time"
)

// FormatTime writes t's wall clock in ISO order, with no time of day at midnight.
func FormatTime(t time.Time) string {
	if hour, minute, second := t.Clock(); hour+minute+second+t.Nanosecond() == 0 {
		return t.Format(time.DateOnly)
	}
	return t.Format(time.DateTime + ".999999999")
}

// FormatClock writes a time of day or a duration as hours, minutes and seconds.
func FormatClock(d time.Duration) string {
	return fmt.Sprintf("%02d", d/time.Hour) + time.Time{}.Add(d%time.Hour).Format(":04:05.999999999")
}
