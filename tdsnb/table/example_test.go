package table_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/tds-learning/tds/tdsnb/table"
)

func Example() {
	export := "city;sold;price\nOslo;31.01.2024;1.250,50\nRome;02.02.2024;980\nBern;05.02.2024;n/a\n"
	sales, err := table.ReadCSV(strings.NewReader(export))
	if err != nil {
		log.Fatal(err)
	}
	dear, err := sales.Filter(func(r table.Row) bool { return r.Number("price") > 1000 })
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(dear)
	// Output:
	// city  sold        price
	// text  time        number
	// Oslo  31.01.2024  1.250,50
	// 1 row × 3 columns
}

func ExampleTable_Conform() {
	batch, err := table.ReadCSV(strings.NewReader("shop,area\n007,80\n012,big\n"))
	if err != nil {
		log.Fatal(err)
	}
	shops, err := batch.Conform([]table.Field{{Name: "Shop", Kind: table.Text}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(shops.Columns()[0].Codes())
	// Output: [0 1] [007 012]
}
