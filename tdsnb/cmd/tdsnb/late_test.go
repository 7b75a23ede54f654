package main

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestLateKeysMatchByValue(t *testing.T) {
	inHomes(t)
	rows := homes(300, 2, 1)
	number := func(format string) func(int) string {
		return func(i int) string { return fmt.Sprintf(format, i+100) }
	}
	date := func(layout string) func(int) string {
		return func(i int) string { return time.Date(2024, 1, 1+i, 9, 30, 0, 0, time.UTC).Format(layout) }
	}
	for name, spell := range map[string][2]func(int) string{
		"thousands":          {number("7%d"), number(`"7,%d"`)},
		"as floats":          {number("7%d"), number("7%d.0")},
		"past a float's end": {number("9007199254740993%d"), number("9007199254740993%d")},
		"day first":          {date(time.DateTime), date("02/01/2006 15:04")},
		"named months":       {date(time.DateOnly), date("2 Jan 2006")},
		"some with letters":  {func(i int) string { return number([]string{"0%d", "0%d", "A%d"}[i/100])(i) }, number("%d")},
	} {
		batch, late := strings.Split(homesCSV(rows, false), "\n"), "sale,price\n"
		batch[0] += ",sale"
		for i, row := range rows {
			if batch[1+i] += "," + spell[0](i); i < 50 {
				late += fmt.Sprintf("%s,%g\n", spell[1](i), row.Price)
			}
		}
		mustWrite(t, "new.csv", strings.Join(batch, "\n"))
		mustWrite(t, "late.csv", late)
		// A label on the wrong row would be out by some 200.
		if observed, _ := checked(t, "--new new.csv --labels late.csv --key sale")["observed"].(map[string]any); observed["rows"] != 50.0 || observed["rmse"].(float64) > 15 {
			t.Errorf("%s: %v", name, observed)
		}
	}
}

func TestAnErrorInTheLabelsNamesAFlagThatMendsIt(t *testing.T) {
	inHomes(t)
	mustWrite(t, "new.csv", "area,town,sale\n50,Öre,2024-02-01\n")
	for _, c := range []struct{ late, key, flag string }{
		{"sale,price\n01/02/2024,190\n", "sale", "--labels-dates dmy"},
		{"town,price\n\xd6re,190\n", "town", "--labels-encoding windows-1252"},
	} {
		mustWrite(t, "late.csv", c.late)
		args := "--new new.csv --labels late.csv --key " + c.key
		if exit, _, stderr := command(t.Context(), checkHomes+args); exit != exitError || !strings.Contains(stderr, c.flag) {
			t.Errorf("exit %d: %s", exit, stderr)
		}
		if got := checked(t, args+" "+c.flag); got["observed"] == nil {
			t.Error(got)
		}
	}
}
