package table_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tds-learning/tds/tdsnb/table"
	"github.com/tds-learning/tds/tdsnb/table/internal/tabletest"
)

func TestNewTimesAreOnTheTrainingRowsClock(t *testing.T) {
	const (
		tokyo, naive, utc = "2024-01-10T09:00+09:00", "2024-01-10 09:00", "2024-01-10T09:00Z"
		winter            = "2024-01-10T09:00-05:00"
		newYork           = winter + "\n2024-07-10T09:00-04:00"
	)
	for _, c := range []struct{ name, train, trainZone, batch, batchZone, want string }{
		{"from UTC", tokyo, "", "2024-07-01T03:00Z", "", "@2024-07-01 12:00:00"},
		{"to UTC", utc, "", "2024-07-01T12:00+09:00", "", "@2024-07-01 03:00:00"},
		{"both seasons seen", newYork, "", "2025-01-01T17:00Z\n2025-07-01T16:00Z", "", "@2025-01-01 12:00:00|@2025-07-01 12:00:00"},
		{"the clocks went forward", winter, "", "2024-07-01T12:00-04:00", "", "@2024-07-01 12:00:00"},
		{"the clocks stayed", winter, "", "2024-07-01T12:00-05:00", "", "@2024-07-01 12:00:00"},
		{"UTC in the season seen", winter, "", "2025-01-01T17:00Z", "", "@2025-01-01 12:00:00"},
		{"UTC in the other season", winter, "", "2024-07-01T16:00Z", "", "error: line 2…clock…--zone"},
		{"and with the zone named", winter, "", "2024-07-01T16:00Z", "America/New_York", "@2024-07-01 12:00:00"},
		{"UTC, or London in winter", utc, "", "2024-07-01T12:00+01:00", "", "error: --zone"},
		{"London in summer, or Lagos", "2024-07-01T12:00+01:00", "", utc, "", "error: --zone"},
		{"several places", tokyo + "\n" + winter, "", winter, "", "@2024-01-10 09:00:00"},
		{"several places, and another", tokyo + "\n" + winter, "", utc, "", "error: --zone"},
		{"training had no zone", naive, "", utc, "", "error: training times did not…--zone"},
		{"and it is named for the batch", naive, "", utc, "Asia/Tokyo", "@2024-01-10 18:00:00"},
		{"or for training", naive, "Asia/Tokyo", utc + "\n" + naive, "", "@2024-01-10 18:00:00|@2024-01-10 09:00:00"},
		{"the batch has no zone", tokyo, "", naive, "", "error: no offset…--new-zone"},
		{"and it is named", tokyo, "", naive, "UTC", "@2024-01-10 18:00:00"},
		{"neither has one", naive, "Asia/Tokyo", naive, "+08:00", "@2024-01-10 10:00:00"},
		{"days have no zone", "2024-01-10", "", "2024-02-01T00:00:00Z", "", "@2024-02-01"},
		{"seconds since 1970", tokyo, "", "1704877200", "", "@2024-01-10 18:00:00"},
	} {
		t.Run(c.name, func(t *testing.T) {
			zone := func(name string) table.Option {
				if name == "" {
					return nil
				}
				return table.Zone(name)
			}
			fields, want := fieldsOf(read("t\n"+c.train, zone(c.trainZone))), c.want
			if want[0] == '@' {
				want = "t=" + want
			}
			once, err := read("t\n"+c.batch, zone(c.batchZone)).Conform(fields)
			if tabletest.Want(t, want)(once, err); err == nil {
				tabletest.Want(t, want)(once.Conform(fields))
			}
			tabletest.Want(t, want)(scanAll(write(t, "new.csv", "t\n"+c.batch), fields, zone(c.batchZone)))
		})
	}
}

func TestAssumingUTCIsSaid(t *testing.T) {
	fields, path := fieldsOf(read("t\n2024-01-10T09:00Z")), write(t, "new.csv", "t\n2024-01-10 09:00")
	for _, rows := range []*table.Table{must(scanAll(path, fields)), must(chunksOf(must(table.Read(path)), fields))[0]} {
		if tabletest.Want(t, "t=@2024-01-10 09:00:00")(rows, nil); !strings.Contains(fmt.Sprint(rows.Notes()), "--new-zone") {
			t.Errorf("the notes are %q", rows.Notes())
		}
	}
}

func TestAFieldWithNoClockReadsTimesAsWritten(t *testing.T) {
	tabletest.Want(t, "t=@2024-01-10 09:00:00")(read("t\n2024-01-10T09:00+09:00").Conform([]table.Field{{Name: "t", Kind: table.Time}}))
	tabletest.Want(t, "error: unknown time zone")(read("t\n").Conform([]table.Field{{Name: "t", Kind: table.Time, Zones: []string{"Mars"}}}))
}

func TestGoTimesAreInstants(t *testing.T) {
	noon := time.Date(2024, 7, 1, 12, 0, 0, 0, must(time.LoadLocation("Europe/Paris")))
	of := func(at time.Time) *table.Table { return must(table.New(table.Times("t", []time.Time{at}))) }
	tabletest.Want(t, "t=@2024-07-01 12:00:00")(of(noon.UTC()).Conform(fieldsOf(of(noon))))
	tabletest.Want(t, "t=@2024-07-01 12:00:00")(of(noon).Conform(fieldsOf(read("t\n2024-01-10 09:00"))))
	tabletest.Want(t, "t=@2024-07-01 12:00:00|@2024-07-01 12:00:00")(table.Concat(of(noon), of(noon.UTC())))
}
