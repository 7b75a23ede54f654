package calendar

import (
	"testing"
	"time"

	"github.com/janpfeifer/must"
)

func TestPeriodsStartWhereTheCalendarDoes(t *testing.T) {
	for _, c := range []struct {
		unit               Unit
		time, start, label string
	}{
		{"hour", "2024-02-29 23:59:59", "2024-02-29 23:00:00", "2024-02-29 23:00"},
		{"day", "1969-12-31 12:00:00", "1969-12-31 00:00:00", "1969-12-31"},
		{"week", "2023-01-01 23:00:00", "2022-12-26 00:00:00", "2022-12-26"},
		{"week", "2023-01-02 00:00:00", "2023-01-02 00:00:00", "2023-01-02"},
		{"month", "2024-03-31 23:59:59", "2024-03-01 00:00:00", "2024-03"},
		{"quarter", "2024-09-30 23:59:59", "2024-07-01 00:00:00", "2024-Q3"},
		{"year", "2024-12-31 23:59:59", "2024-01-01 00:00:00", "2024"},
	} {
		start := c.unit.Start(float64(must.M1(time.Parse(time.DateTime, c.time)).Unix()) + 0.5)
		parsed, ok := c.unit.Parse(c.label)
		if start.Format(time.DateTime) != c.start || c.unit.Label(start) != c.label || !ok || !parsed.Equal(start) {
			t.Errorf("%+v: it starts at %v, as %q, which parses to %v", c, start, c.unit.Label(start), parsed)
		}
	}
}
