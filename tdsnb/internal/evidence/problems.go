package main

import (
	"fmt"

	"github.com/tds-learning/tds/tdsnb/table"
)

// A problem names a dataset, and the columns to shift in it. They were chosen from
// their meaning, before any verdict was seen: do not change them to suit one.
type problem struct {
	dataset string
	// numbers run from the one that should matter most to one that should matter little.
	numbers []string
	// withheld is a text column and one of its categories, if the table has any.
	withheld [2]string
	natural  []division
}

// A division learns from the rows of one place or time, and tests those of each other one.
type division struct {
	name   string
	column string // not an input, since every new row would be beyond its range
	// part names the batch that a row is in, or is "" for the rows to learn from.
	part func(table.Row) string
}

var problems = []problem{
	{"flights", []string{"distance", "month", "temperature"}, [2]string{"dest", "LAX"}, []division{byAirport("LGA"), byAirport("JFK"), byMonth}},
	{"flight_delays", []string{"dep_delay", "visibility", "distance"}, [2]string{"carrier", "EV"}, []division{byAirport("EWR"), byMonth}},
	{"concrete", []string{"age", "cement", "coarse_aggregate"}, [2]string{}, []division{{"no fly ash", "fly_ash", func(r table.Row) string {
		return partIf(r.Number("fly_ash") > 0, "with fly ash")
	}}}},
	{"ames", []string{"living_area", "year_built", "deck_area"}, [2]string{"neighborhood", "Northridge_Heights"}, []division{{"2006 to 2008", "year_sold", func(r table.Row) string {
		return partIf(r.Number("year_sold") > 2008, fmt.Sprint("sold in ", r.Number("year_sold")))
	}}}},
	{"deliveries", []string{"hour", "distance", "item_01"}, [2]string{"day", "Sat"}, []division{{"Monday to Thursday", "day", func(r table.Row) string {
		day := r.Text("day")
		return partIf(day == "Fri" || day == "Sat" || day == "Sun", day)
	}}}},
}

var byMonth = division{"January to June", "month", func(r table.Row) string {
	return partIf(r.Number("month") > 6, fmt.Sprintf("month %02.0f", r.Number("month")))
}}

func byAirport(origin string) division {
	return division{origin, "origin", func(r table.Row) string { return partIf(r.Text("origin") != origin, "from "+r.Text("origin")) }}
}

func partIf(isNew bool, name string) string {
	if isNew {
		return name
	}
	return ""
}
