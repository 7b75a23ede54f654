package main

import (
	"fmt"
	"hash/crc32"

	"github.com/tds-learning/tds/tdsnb"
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
	// as tells Learn what the column is, where the rows to learn from have several of its values.
	as func(column string) tdsnb.LearnOption
	// part names the batch that a row is in, or is "" for the rows to learn from.
	part func(table.Row) string
}

var problems = []problem{
	{"flights", []string{"distance", "month", "temperature"}, [2]string{"dest", "LAX"}, []division{byAirport("LGA"), byAirport("JFK"), byMonth, bySite("carrier")}},
	{"flight_delays", []string{"dep_delay", "visibility", "distance"}, [2]string{"carrier", "EV"}, []division{byAirport("EWR"), byMonth, bySite("carrier")}},
	{"concrete", []string{"age", "cement", "coarse_aggregate"}, [2]string{}, []division{{"no fly ash", "fly_ash", nil, func(r table.Row) string {
		return partIf(r.Number("fly_ash") > 0, "with fly ash")
	}}}},
	{"ames", []string{"living_area", "year_built", "deck_area"}, [2]string{"neighborhood", "Northridge_Heights"}, []division{{"2006 to 2008", "year_sold", tdsnb.WithTime, func(r table.Row) string {
		return partIf(r.Number("year_sold") > 2008, fmt.Sprint("sold in ", r.Number("year_sold")))
	}}, bySite("neighborhood")}},
	{"deliveries", []string{"hour", "distance", "item_01"}, [2]string{"day", "Sat"}, []division{{"Monday to Thursday", "day", tdsnb.WithGroup, func(r table.Row) string {
		day := r.Text("day")
		return partIf(day == "Fri" || day == "Sat" || day == "Sun", day)
	}}}},
}

var byMonth = division{"January to June", "month", tdsnb.WithTime, func(r table.Row) string {
	return partIf(r.Number("month") > 6, fmt.Sprintf("month %02.0f", r.Number("month")))
}}

func byAirport(origin string) division {
	return division{origin, "origin", nil, func(r table.Row) string { return partIf(r.Text("origin") != origin, "from "+r.Text("origin")) }}
}

// bySite learns from the half of the sites whose names hash to an even number.
func bySite(column string) division {
	return division{"every other " + column, column, tdsnb.WithGroup, func(r table.Row) string {
		return partIf(crc32.ChecksumIEEE([]byte(r.Text(column)))%2 == 1, column+" "+r.Text(column))
	}}
}

func partIf(isNew bool, name string) string {
	if isNew {
		return name
	}
	return ""
}
