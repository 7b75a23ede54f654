package tdsnb_test

import (
	"fmt"
	"log"

	"github.com/tds-learning/tds/datasets"
	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/table"
)

func ExamplePlot() {
	flights, err := datasets.Flights().Sample(500, 1).Select("hour", "distance", "temperature", "air_time")
	if err != nil {
		log.Fatal(err)
	}
	model, err := tdsnb.Learn(flights, "air_time")
	if err != nil {
		log.Fatal(err)
	}
	// Outside a notebook this writes a page, and prints its path on standard error.
	if err := tdsnb.Plot(model); err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Figures()[1].Title())
	// Output: The predictions depend most on distance
}

func ExampleTestBy() {
	flights, err := datasets.Flights().Sample(6000, 1).Select("origin", "distance", "air_time")
	if err != nil {
		log.Fatal(err)
	}
	past, later := flights.Split(0.7, 1)
	laGuardia, err := past.Filter(func(r table.Row) bool { return r.Text("origin") == "LGA" })
	if err != nil {
		log.Fatal(err)
	}
	model, err := tdsnb.Learn(laGuardia, "air_time", tdsnb.WithIgnored("origin"))
	if err != nil {
		log.Fatal(err)
	}
	batch, err := later.Drop("air_time")
	if err != nil {
		log.Fatal(err)
	}
	airports, err := tdsnb.TestBy(model, batch, tdsnb.ByValue("origin"))
	if err != nil {
		log.Fatal(err)
	}
	for _, window := range airports.Windows {
		fmt.Println(window.Label, window.Status)
	}
	why, err := airports.FirstRejected().Explain()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(why.Causes[0].Column, "is", why.Causes[0].Kind)
	// Output:
	// JFK rejected
	// EWR rejected
	// LGA accepted
	// distance is beyond range
}
