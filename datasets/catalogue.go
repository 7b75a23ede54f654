package datasets

import (
	_ "embed" // for the licences

	"github.com/tds-learning/tds/tdsnb/table"
)

var (
	//go:embed data/LICENSE-nycflights13.txt
	nycflightsLicence string
	//go:embed data/LICENSE-modeldata.txt
	modeldataLicence string
)

// A Dataset is a regression problem: a table, and the column to predict.
type Dataset struct {
	Name        string
	Target      string
	Ignore      []string // columns that must not be inputs for this target
	Description string
	Credit      string
	Licence     string // the SPDX name of the source package's licence
	LicenceText string
	Load        func() *table.Table // the whole table, Ignore's columns included
}

// All returns the catalogue. [Flights] is in it twice, once for each target.
// Both entries ignore the other target, and the departure time, which is there
// to order and group the rows: as an input, it would put every later flight
// beyond the training range.
func All() []Dataset {
	const (
		nycflights = "US Bureau of Transportation Statistics (flights) and Iowa Environmental Mesonet (weather). " +
			"From the R package nycflights13 1.0.2, by Hadley Wickham and RStudio."
		modeldata = "From the R package modeldata 1.5.1, by Max Kuhn and Posit Software, PBC."
	)
	return []Dataset{
		{
			Name: "flights", Target: "air_time", Ignore: []string{"departure", "arr_delay"}, Load: Flights,
			Description: "Minutes in the air of flights that left New York in 2013.",
			Credit:      nycflights,
			Licence:     "CC0-1.0", LicenceText: nycflightsLicence,
		},
		{
			Name: "flight_delays", Target: "arr_delay", Ignore: []string{"departure", "air_time"}, Load: Flights,
			Description: "Arrival delay, in minutes, of flights that left New York in 2013.",
			Credit:      nycflights,
			Licence:     "CC0-1.0", LicenceText: nycflightsLicence,
		},
		{
			Name: "concrete", Target: "strength", Load: Concrete,
			Description: "Compressive strength of concrete, from its ingredients and age.",
			Credit: `I. Yeh (2006), "Analysis of Strength of Concrete Using Design of Experiments and Neural Networks", ` +
				"Journal of Materials in Civil Engineering 18, 597-604. " + modeldata,
			Licence: "MIT", LicenceText: modeldataLicence,
		},
		{
			Name: "ames", Target: "price", Load: Ames,
			Description: "Sale prices, in dollars, of houses in Ames, Iowa, from 2006 to 2010.",
			Credit: `D. De Cock (2011), "Ames, Iowa: Alternative to the Boston Housing Data as an End of Semester Regression Project", ` +
				"Journal of Statistics Education 19(3). " + modeldata,
			Licence: "MIT", LicenceText: modeldataLicence,
		},
		{
			Name: "deliveries", Target: "delivery_time", Load: Deliveries,
			Description: "Minutes from order to delivery at one restaurant.",
			Credit:      modeldata,
			Licence:     "MIT", LicenceText: modeldataLicence,
		},
	}
}
