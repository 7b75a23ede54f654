package datasets

import (
	"io/fs"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/table"
)

// The right values were computed from the CSV files with pandas.
func TestCatalogueMatchesItsTables(t *testing.T) {
	type facts struct {
		Rows, Numbers, Texts, Times, Blanks int
		TargetMean                          float64
	}
	want := map[string]facts{
		"flights":       {50000, 11, 3, 1, 6479, 150.516},
		"flight_delays": {50000, 11, 3, 1, 6479, 6.791},
		"concrete":      {1030, 9, 0, 0, 0, 35.818},
		"ames":          {2930, 16, 9, 0, 0, 180796.060},
		"deliveries":    {10012, 30, 1, 0, 0, 26.137},
	}
	notices := map[string]string{"CC0-1.0": "CC0 1.0 Universal", "MIT": "Copyright (c) 2025, modeldata authors"}

	got := map[string]facts{}
	for _, d := range All() {
		rows := d.Load()
		kinds, blanks := map[table.Kind]int{}, 0
		for _, c := range rows.Columns() {
			if err := c.Err(); err != nil {
				t.Errorf("%s: %v", d.Name, err)
			}
			kinds[c.Kind()]++
			blanks += len(blankRows(c))
		}
		inputs := must(rows.Drop(d.Ignore...))
		mean := math.Round(1000*stat.Mean(floatsOf(inputs, d.Target), nil)) / 1000
		got[d.Name] = facts{rows.Len(), kinds[table.Number], kinds[table.Text], kinds[table.Time], blanks, mean}

		if notice, known := notices[d.Licence]; !known || !strings.Contains(d.LicenceText, notice) {
			t.Errorf("%s: the licence text is not %s", d.Name, d.Licence)
		}
		if d.Load() != rows {
			t.Errorf("%s was parsed twice", d.Name)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFlightsCoverTheYearInLocalTime(t *testing.T) {
	departures := floatsOf(Flights(), "departure")
	months, hours := floatsOf(Flights(), "month"), floatsOf(Flights(), "hour")
	if !slices.IsSorted(departures) {
		t.Error("the flights are not in order of departure")
	}
	days := map[int]bool{}
	for row, seconds := range departures {
		at := time.Unix(int64(seconds), 0).UTC()
		if at.Year() != 2013 || float64(at.Month()) != months[row] || float64(at.Hour()) != hours[row] {
			t.Fatalf("row %d leaves at %v, but has month %v and hour %v", row, at, months[row], hours[row])
		}
		days[at.YearDay()] = true
	}
	if len(days) != 365 {
		t.Errorf("the flights cover %d days", len(days))
	}
}

func TestTablesFitInThreeMegabytes(t *testing.T) {
	var size int64
	for _, entry := range must(fs.ReadDir(files, "data")) {
		size += must(entry.Info()).Size()
	}
	if size > 3e6 {
		t.Errorf("the tables take %d bytes", size)
	}
}

func BenchmarkParse(b *testing.B) {
	for _, name := range []string{"flights", "concrete", "ames", "deliveries"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(parse(name))
			}
		})
	}
}
