package datasets

import (
	"compress/gzip"
	"embed"
	"fmt"
	"sync"

	"github.com/tds-learning/tds/tdsnb/table"
)

//go:embed data/*.csv.gz
var files embed.FS

var (
	flights    = lazily("flights")
	concrete   = lazily("concrete")
	ames       = lazily("ames")
	deliveries = lazily("deliveries")
)

// Flights returns 50,000 flights drawn at random from those that left New York
// in 2013 and reached their destination, in order of scheduled departure, with
// that hour's weather at the airport. Only the weather has blanks.
//
// There are two targets, air_time and arr_delay, both in minutes. Neither is
// known before landing, so neither may be an input for the other.
func Flights() *table.Table { return flights() }

// Concrete returns 1,030 laboratory tests of concrete: seven ingredients and the
// sample's age. The target is strength. Most mixtures were tested more than
// once, and 25 rows repeat an earlier one exactly.
func Concrete() *table.Table { return concrete() }

// Ames returns 2,930 house sales in Ames, Iowa, from 2006 to 2010, with 24
// inputs, both numbers and categories. The target is price, in dollars.
func Ames() *table.Table { return ames() }

// Deliveries returns 10,012 orders from one restaurant: the hour, the day, the
// distance, and a count for each of 27 menu items. The target is delivery_time,
// in minutes.
func Deliveries() *table.Table { return deliveries() }

// lazily puts off parsing, since every notebook cell is a new process and would
// otherwise pay for all four tables.
func lazily(name string) func() *table.Table {
	return sync.OnceValue(func() *table.Table {
		t, err := parse(name)
		if err != nil {
			panic(fmt.Sprintf("datasets: this build's copy of %s is damaged: %v", name, err))
		}
		return t
	})
}

func parse(name string) (*table.Table, error) {
	file, err := files.Open("data/" + name + ".csv.gz")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	return table.ReadCSV(text)
}
