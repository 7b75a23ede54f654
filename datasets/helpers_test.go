package datasets

import (
	"flag"
	"math"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tds-learning/tds/tdsnb/table"
)

// TestMain gives the property tests a seed, which -rapid.seed overrides.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

var nan = math.NaN()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sequence returns 0, 1, …, n−1.
func sequence(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(i)
	}
	return values
}

// numbered returns a table of the values, as x, and their row numbers, as id.
func numbered(x ...float64) *table.Table {
	return must(table.New(table.Numbers("x", x), table.Numbers("id", sequence(len(x)))))
}

func floatsOf(t *table.Table, column string) []float64 { return must(t.Column(column)).Floats() }

func blankRows(c *table.Column) []int {
	rows, _ := partition(c.Len(), c.Blank)
	return rows
}

func wantColumn(t *testing.T, rows *table.Table, column string, want ...float64) {
	t.Helper()
	if diff := cmp.Diff(want, floatsOf(rows, column), cmpopts.EquateNaNs(), cmpopts.EquateApprox(0, 1e-12)); diff != "" {
		t.Errorf("column %s (-want +got):\n%s", column, diff)
	}
}
