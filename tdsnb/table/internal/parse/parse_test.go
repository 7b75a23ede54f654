package parse

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

func checkPlain(t *testing.T, s string) {
	got, ok := Plain(s, '.')
	want, err := strconv.ParseFloat(s, 64)
	valid := (err == nil || math.IsInf(want, 0)) && strings.Trim(s, "0123456789.eE+-") == "" && s[0] != '+' && !strings.Contains(s, "_")
	if ok != valid || ok && math.Float64bits(got) != math.Float64bits(want) {
		t.Fatalf("%q: got %v, %v; strconv gives %v, %v", s, got, ok, want, err)
	}
}

func FuzzCell(f *testing.F) {
	for _, s := range []string{"", "-", ".", "-0", "1e5", "1e", "1.e-400", "0x10", "-0X1p2", "-inf", "nan", "+1", "1_0", "18446744073709551616", "($1,234.50)", "1 Jan 24 1:02 pm"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		checkPlain(t, s)
		number, date := Number(s), Time(s)
		long, ok := number.In(Point)
		if short, plain := Plain(s, '.'); plain && (!ok || short != long) {
			t.Fatalf("%q is %v, or %v the long way", s, short, long)
		}
		if number.Forms&^Marks != 0 || date.Forms&^Orders != 0 {
			t.Fatalf("%q has the forms %b and %b", s, number.Forms, date.Forms)
		}
	})
}

func TestNumber(t *testing.T) {
	const no = math.MaxFloat64
	for cell, want := range map[string][2]float64{ // with a decimal point, and with a decimal comma
		"1,234": {1234, 1.234}, "0,234": {no, 0.234}, "1234,567": {no, 1234.567}, "1.234.567": {no, 1234567},
		"1\u202f234,5": {no, 1234.5}, "1’234.5": {1234.5, no}, "12,34,567": {1234567, no}, "1,5E+03": {no, 1500},
		"−5": {-5, -5}, "5-": {-5, -5}, "(5)": {-5, -5}, "+5": {5, 5}, "１２．５": {12.5, no}, ".5": {0.5, no},
		"-1,5 €": {no, -1.5}, "R$ 5": {5, 5}, "$-5": {-5, -5}, "CHF 5": {5, 5}, "21°C": {21, 21}, "0.7%": {0.007, no},
		"--5": {no, no}, "(-5)": {no, no}, "1 2": {no, no}, "1,23,4": {no, no}, "10²": {no, no}, "5k": {5, 5}, "5th": {no, no}, "80m2": {80, 80}, "$ -": {0, 0},
		"1-2": {no, no}, "<5": {no, no}, "5+": {no, no}, "16:9": {no, no}, "0x1F": {no, no}, "10.0.0.1": {no, no}, "$": {no, no},
	} {
		reading := Number(cell)
		for i, form := range []Forms{Point, Comma} {
			if got, ok := reading.In(form); ok != (want[i] != no) || ok && got != want[i] {
				t.Errorf("%q with %s: got %v, %v", cell, form.Name(), got, ok)
			}
		}
	}
}

func TestTimeReadsWhatGoWrites(t *testing.T) {
	layouts := map[string]Forms{
		time.RFC3339Nano: Orders, time.DateTime: Orders, time.RFC1123: Orders, time.RFC822Z: Orders, time.RFC850: Orders,
		"2006-01-02 15:04:05.999 -0700 MST": Orders, "2006/1/2": Orders, "2006-01": Orders, "January 2006": Orders,
		"Jan 2, 2006, 3:04 PM": Orders, "02-Jan-06": Orders, "02Jan2006": Orders, "2.1.2006 15:04": DMY, "02.01.06": DMY,
		"02-Jan-06 03.04.05.000000 PM": Orders, "02-Jan-06 03.04.05.000000000 PM -07:00": Orders, "2006-01-02-15.04.05.000000": Orders, // Oracle and Db2
		"02Jan2006:15:04:05": Orders, "02/Jan/2006:15:04:05 -0700": Orders, "2006:01:02 15:04:05": Orders, // SAS, web servers and cameras
		time.ANSIC: Orders, time.UnixDate: Orders, time.RubyDate: Orders, "Mon Jan 02 2006 15:04:05 GMT-0700 (Central Time)": Orders,
		"20060102T150405Z0700": Orders, "20060102 15:04": Orders, "2006-01-02T15": Orders, "2006-01-02T15:04-07:00[Europe/Paris]": Orders,
		"2006年1月2日 15:04": Orders, "January 2, 2006 at 3 PM": Orders, "2006-01-02 15:04:05-07": Orders, "1.2.2006 15.04": MDY,
		"2/1/2006": DMY, "02-01-06": DMY, "1/2/06 3:04:05pm": MDY, "06/01/02": YMD,
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		moment := time.UnixMilli(random.Int64N(3e12)).In(time.FixedZone("CET", 3600))
		for layout, forms := range layouts {
			text := moment.Format(layout)
			want, _ := time.ParseInLocation(layout, text, moment.Location())
			_, offset := want.Zone()
			reading := Time(text)
			if got, ok := reading.In(forms); !ok || math.Abs(got-float64(want.UnixMilli())/1e3-float64(offset)) > 1e-4 {
				t.Fatalf("%q: got %v, %v", text, got, ok)
			}
			if zoned := strings.Contains(layout, "07") || strings.Contains(layout, "MST"); reading.Zoned != zoned || zoned && reading.Offset != 3600 {
				t.Fatalf("%q: the offset is %d, %v", text, reading.Offset, reading.Zoned)
			}
		}
	}
}

func TestTimeInANamedPlace(t *testing.T) {
	if r := Time("01-JUL-24 09.00.00.000000 AM AMERICA/NEW_YORK"); !r.Zoned || r.Offset != -4*3600 {
		t.Errorf("got %+v", r)
	}
}

func TestDurations(t *testing.T) {
	for cell, want := range map[string]float64{
		"0 days 01:30:00": 1.5, "1 day, 1:30:00": 25.5, "-1 days +22:30:00": -1.5, "-1 day, 22:30:00": -1.5, "-1 days -01:30:00": -25.5,
		"+02 01:30:00.000000": 49.5, "-2.01:30:00": -49.5, "PT1H30M": 1.5, "P1DT2H": 26, "PT90M": 1.5, "-1h30m0s": -1.5,
		"1 hr 30 mins": 1.5, "-0:45": -0.75, "10800:00:00": 10800, "3pm": 15, "00:00:01.8": 0.0005,
	} {
		if r := Number(cell); r.Unit != Clock || r.values[0] != want {
			t.Errorf("%q: got %+v", cell, r)
		}
	}
	for _, cell := range []string{"P1M", "P12", "30m 1h", "1m 80", "2 days late", "p"} {
		if Number(cell).Forms != 0 {
			t.Errorf("%q was read as a number", cell)
		}
	}
}

func TestTimeRefusesLookalikes(t *testing.T) {
	for _, cell := range []string{"1.2.10", "1,2,2024", "10 12 14", "2024.05", "555-12-1234", "2024-13-01", "2024-01-01 25:00", "12:30:00", "May 12", "2024-01-01 later", "10.0.0.1", "12:30:45:00", "2024-01-01 10:00 +99:00"} {
		if Time(cell).Forms != 0 {
			t.Errorf("%q was read as a date", cell)
		}
	}
}
