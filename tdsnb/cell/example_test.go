package cell_test

import (
	"strconv"

	"github.com/tds-learning/tds/tdsnb/cell"
)

func ExampleShow() {
	cell.Show(strconv.Atoi("6"))
	cell.Show(7 * cell.Must(strconv.Atoi("6")))
	// Output:
	// 6
	// 42
}
