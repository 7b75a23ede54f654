package table_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tds-learning/tds/tdsnb/table"
	"github.com/tds-learning/tds/tdsnb/table/internal/tabletest"
)

// sales are rows of a shop, an amount and a count.
type sales struct {
	rows          []string
	amount, count float64
}

func newSales(n int, seed uint64) (s sales) {
	rng := rand.New(rand.NewPCG(seed, 1))
	for range n {
		amount, count := math.Round(5000+3000*rng.NormFloat64())/100, float64(1+rng.IntN(200))
		s.rows = append(s.rows, fmt.Sprintf("shop %d,%.2f,%g\n", rng.IntN(4), amount, count))
		s.amount, s.count = s.amount+amount, s.count+count
	}
	return s
}

func (s sales) String() string { return strings.Join(s.rows, "") }

func (s sales) total(label string) string {
	return fmt.Sprintf("%s,%.2f,%.0f\n", label, s.amount, s.count)
}

func (s sales) mean(label string) string {
	return fmt.Sprintf("%s,%.2f,%.1f\n", label, s.amount/float64(len(s.rows)), s.count/float64(len(s.rows)))
}

const salesHeader = "shop,amount,count\n"

func TestSummariesAreKnownByTheirArithmetic(t *testing.T) {
	for _, n := range []int{40, 400, table.ChunkRows - 1, table.ChunkRows + 70} {
		s := newSales(n, 1)
		data := s.String()
		want := tabletest.Describe(read(salesHeader + data))
		for name, text := range map[string]string{
			"in Finnish":      data + s.total("Yhteensä"),
			"with no label":   data + s.total(""),
			"as a shop":       data + s.total("shop 1"),
			"an average":      data + s.mean("平均"),
			"of one column":   data + fmt.Sprintf("All,,%.0f\n", s.count),
			"a little stale":  data + fmt.Sprintf("All,%.2f,%.0f\n", s.amount*1.001, s.count+3),
			"a whole footer":  data + ",,\n" + s.total("Σ") + s.mean("Ø") + "Median,50,100\n,,\nSource: tills,,\n,,\n",
			"far below blank": data + strings.Repeat(",,\n", 100) + s.total("All") + strings.Repeat(",,\n", 100),
		} {
			path := write(t, "sales.csv", salesHeader+text)
			for _, got := range []*table.Table{must(table.Read(path)), must(scanAll(path, nil))} {
				if tabletest.Describe(got) != want || !strings.Contains(fmt.Sprint(got.Notes()), "totals or averages") {
					t.Errorf("%d rows and a total %s: got %d rows, and the notes %q", n, name, got.Len(), got.Notes())
				}
			}
		}
	}
}

func TestSubtotals(t *testing.T) {
	var all sales
	text := salesHeader
	for i, n := range []int{12, 1, 30, 2, 5} {
		group := newSales(n, uint64(i))
		text += group.String() + group.total("Zwischensumme")
		all = sales{append(all.rows, group.rows...), all.amount + group.amount, all.count + group.count}
	}
	got := read(text + all.total("Summe"))
	tabletest.Want(t, tabletest.Describe(read(salesHeader+all.String())))(got, nil)
	if want := "6 rows of totals or averages were left out, the first on line 14 and the last on line 57."; !slices.Equal(got.Notes(), []string{want}) {
		t.Errorf("the notes are %q", got.Notes())
	}
}

func TestATotalAboveTheData(t *testing.T) {
	short, long := newSales(100, 1), newSales(2*table.ChunkRows, 1)
	tabletest.Want(t, tabletest.Describe(read(salesHeader+short.String())))(read(salesHeader+short.total("All")+short.String()), nil)
	// A scan has handed it on by the time that it knows.
	tabletest.Want(t, "error: line 2…total…remove it")(scanAll(write(t, "t.csv", salesHeader+long.total("All")+long.String()), nil))
}

func TestOrdinaryRowsAreNoSummaries(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	cells := []func(row int) float64{
		func(int) float64 { return math.Round(100*rng.NormFloat64()) / 100 },
		func(int) float64 { return math.Round(math.Exp(3 * rng.NormFloat64())) },
		func(int) float64 { return float64(rng.IntN(2)) },
		func(int) float64 { return float64(rng.IntN(20) / 19 * rng.IntN(9)) },
		func(row int) float64 { return float64(row) },
		func(row int) float64 { return math.Exp2(float64(row % 40)) },
	}
	for range 1500 {
		n, kinds := 5+rng.IntN(100), rng.Perm(len(cells))[:1+rng.IntN(4)]
		text := "shop" + strings.Repeat(",x", len(kinds))
		for row := range n {
			text += fmt.Sprint("\nshop ", row/10+rng.IntN(20)/19*row) // sorted, with a rare one now and then
			for _, kind := range kinds {
				text += fmt.Sprint(",", cells[kind](row))
			}
		}
		if got := read(text); got.Len() != n {
			t.Fatalf("%q:\n%s", got.Notes(), text)
		}
	}
	if s := newSales(300, 1); read(salesHeader+s.String()+"new shop,99999,99999\n").Len() != 301 {
		t.Error("a wild last row was left out")
	}
}
