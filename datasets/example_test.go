package datasets_test

import (
	"fmt"
	"log"

	"github.com/tds-learning/tds/datasets"
)

// Set Newark's flights apart, then give their distances in kilometres.
func Example() {
	train, batch, err := datasets.Withhold(datasets.Flights(), "origin", "EWR")
	if err != nil {
		log.Fatal(err)
	}
	metric, err := datasets.Rescale(batch, "distance", 1.609)
	if err != nil {
		log.Fatal(err)
	}
	distance, err := metric.Column("distance")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(train.Len(), "rows to learn from,", metric.Len(), "to test")
	fmt.Printf("Newark to Chicago, 719 miles, now reads %.0f\n", distance.Floats()[0])
	// Output:
	// 32102 rows to learn from, 17898 to test
	// Newark to Chicago, 719 miles, now reads 1157
}

func ExampleAll() {
	for _, d := range datasets.All() {
		fmt.Printf("%-13s %5d rows  %-7s  %s\n", d.Name, d.Load().Len(), d.Licence, d.Target)
	}
	// Output:
	// flights       50000 rows  CC0-1.0  air_time
	// flight_delays 50000 rows  CC0-1.0  arr_delay
	// concrete       1030 rows  MIT      strength
	// ames           2930 rows  MIT      price
	// deliveries    10012 rows  MIT      delivery_time
}
