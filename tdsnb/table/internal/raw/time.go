package raw

import "time"

// FormatTime writes t's wall clock in ISO order, with no time of day at midnight.
func FormatTime(t time.Time) string {
	if hour, minute, second := t.Clock(); hour+minute+second+t.Nanosecond() == 0 {
		return t.Format(time.DateOnly)
	}
	return t.Format(time.DateTime + ".999999999")
}
