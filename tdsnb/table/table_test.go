package table_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
	"github.com/tds-learning/tds/tdsnb/table"
	"github.com/tds-learning/tds/tdsnb/table/internal/tabletest"
)

func TestColumnsFromGo(t *testing.T) {
	values := []float64{1, math.NaN()}
	numbers := table.Numbers("x", values)
	values[0] = 9
	evening := time.Date(2024, 1, 31, 23, 0, 0, 0, time.FixedZone("", -5*3600))
	tabletest.Want(t, `x=1|_ c="null"|_ t=@2024-01-31 23:00:00|_`)(
		table.New(numbers, table.Texts("c", []string{"null", ""}), table.Times("t", []time.Time{evening, {}})))

	tabletest.Want(t, "error: both named")(table.New(numbers, table.Numbers(" x", values)))
	tabletest.Want(t, "error: has 0 rows")(table.New(numbers, table.Numbers("y", nil)))
	tabletest.Want(t, "error: no name")(table.New(table.Numbers(" ", nil)))
	tabletest.Want(t, "error: nil")(table.New(nil))

	m := mat.NewDense(2, 2, []float64{1, 2, 3, 4})
	tabletest.Want(t, "x1=1|3 x2=2|4")(table.FromMatrix(m))
	tabletest.Want(t, "a=1|2 b=3|4")(table.FromMatrix(m.T(), "a", "b"))
	tabletest.Want(t, "error: 2 columns…1 names")(table.FromMatrix(m, "a"))
}

func TestChoosingColumns(t *testing.T) {
	rows := read("a,b,Price\n1,2,3\n")
	tabletest.Want(t, "Price=3 a=1")(rows.Select("price", "A"))
	tabletest.Want(t, "b=2")(rows.Drop("a", "price"))
	tabletest.Want(t, "a=1 B=8 Price=3 d=9")(rows.With(table.Numbers("d", []float64{9}), table.Numbers("B", []float64{8})))
	tabletest.Want(t, `error: did you mean "Price"`)(rows.Drop("pirce"))
	tabletest.Want(t, `error: it has "a", "b", "Price"`)(rows.Select("weight"))
	tabletest.Want(t, "a=1 b=2 Price=3")(rows, nil)
}

func TestFilter(t *testing.T) {
	rows := read("c,x,t\nOslo,1,2024-01-01\nRome,oops,2024-02-01\n OSLO,3,2024-03-01\n")
	oslo := must(rows.Filter(func(r table.Row) bool { return r.Text("C") == "Oslo" }))
	tabletest.Want(t, `c="Oslo"|"Oslo" x=1|3 t=@2024-01-01|@2024-03-01`)(oslo, nil)
	if _, levels := column(oslo, "c").Codes(); len(levels) != 1 || oslo.Where(1) != "line 4" {
		t.Errorf("levels %q, %s", levels, oslo.Where(1))
	}
	tabletest.Want(t, `error: line 3…"oops"`)(rows.Filter(func(r table.Row) bool { return r.Time("t").Month() > 1 }))
	tabletest.Want(t, `error: line 3…"oops"`)(rows.Filter(func(r table.Row) bool { return r.Number("x") > 9 }))
	tabletest.Want(t, `error: no column "z"`)(rows.Filter(func(r table.Row) bool { return r.Number("z") > 0 }))
	tabletest.Want(t, "error: kind text, not number")(rows.Filter(func(r table.Row) bool { return r.Number("c") > 0 }))
}

func TestConcatKeepsEachFilesReading(t *testing.T) {
	first := write(t, "first.csv", "x;c;b\n1.234,5;;yes\n")
	second := write(t, "second.csv", "b,c,x\nTRUE,a,1.234\nfalse,A,0.5\n")
	both := must(table.Concat(must(table.Read(first)), must(table.Read(second))))
	const want = `x=1234.5|1.234|0.5 c=_|"a"|"a" b="yes"|"yes"|"false"`
	tabletest.Want(t, want)(both, nil)
	tabletest.Want(t, want)(both.Conform(fieldsOf(both)))
	if both.Where(2) != second+", line 3" {
		t.Errorf("got %s", both.Where(2))
	}
	tabletest.Want(t, `error: "high" is not a number`)(table.Concat(read("x\n1\n"), read("x\nhigh\n")))
	tabletest.Want(t, `error: different columns…"y"`)(table.Concat(read("x\n1\n"), read("x,y\n1,2\n")))
	tabletest.Want(t, "error: at least one")(table.Concat())
}

func counting(n int) *table.Table {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(i)
	}
	return must(table.New(table.Numbers("i", values)))
}

func TestSplitDealsEachRowOnce(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		n, share, seed := rapid.IntRange(0, 50).Draw(t, "n"), rapid.Float64Range(0, 1).Draw(t, "share"), rapid.Uint64().Draw(t, "seed")
		first, rest := counting(n).Split(share, seed)
		a, b := column(first, "i").Floats(), column(rest, "i").Floats()
		all := slices.Sorted(slices.Values(slices.Concat(a, b)))
		if math.Abs(float64(len(a))-share*float64(n)) > 0.5 || !slices.IsSorted(a) || !slices.Equal(all, column(counting(n), "i").Floats()) {
			t.Fatalf("got %v and %v", a, b)
		}
	})
}

func TestSampleIsUniform(t *testing.T) {
	rows := counting(10)
	var drawn [10]int
	for seed := range uint64(2000) {
		for _, i := range column(rows.Sample(3, seed), "i").Floats() {
			drawn[int(i)]++
		}
	}
	// Each count is binomial, with mean 600 and standard deviation 20.
	if slices.Min(drawn[:]) < 520 || slices.Max(drawn[:]) > 680 || rows.Sample(99, 1).Len() != 10 {
		t.Errorf("got %v", drawn)
	}
}

func TestPreviewsKeepTextInert(t *testing.T) {
	rows := must(table.New(table.Texts("<script>", []string{"<img onerror=x>", "\x1b[2J\ta"})))
	if page := rows.HTML(); strings.Contains(page, "<script") || strings.Contains(page, "<img") || !strings.Contains(page, "&lt;img") {
		t.Errorf("got %s", page)
	}
	if text := rows.String(); strings.ContainsAny(text, "\x1b\t") {
		t.Errorf("got %q", text)
	}
}

func TestHTMLWrapsASentenceAndCutsAnEssay(t *testing.T) {
	sentence := strings.Repeat("far too high, ", 12) + "by a lot"
	page := must(table.New(table.Texts("reason", []string{"short", sentence, strings.Repeat("x", 10_000)}))).HTML()
	if !strings.Contains(page, ">"+sentence+"<") || strings.Count(page, "white-space:normal") != 2 || len(page) > 3000 {
		t.Errorf("got %s", page)
	}
}

func TestWriterKeepsCellsAndDisarmsFormulas(t *testing.T) {
	rows := read("=name;x\n=1+1;-1,50\n@SUM(A1);NA\n-2+3;-5 %\n +cmd|x;-1e-3\n-;007\n")
	var out strings.Builder
	w := table.NewWriter(&out)
	must(0, w.Write(rows.Head(2)))
	must(0, w.Write(rows.Take([]int{2, 3, 4})))
	if want := "'=name,x\n'=1+1,\"-1,50\"\n'@SUM(A1),NA\n'-2+3,-5 %\n' +cmd|x,-1e-3\n-,007\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
	tabletest.Want(t, tabletest.Describe(must(rows.Drop("x"))))(read(out.String()).Drop("x"))
	tabletest.Want(t, "error: under the header")(nil, w.Write(counting(1)))
}

func TestNumbersSurviveWritingAndReading(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(rapid.OneOf(rapid.Float64(), rapid.Just(math.NaN()), rapid.Just(1.234))).Draw(t, "values")
		rows := must(table.New(table.Numbers("x", values)))
		var out strings.Builder
		must(0, rows.WriteCSV(&out))
		if got, want := tabletest.Describe(read(out.String())), tabletest.Describe(rows); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestSave(t *testing.T) {
	source := write(t, "in.csv", "x\n1\n")
	rows, folder := must(table.Read(source)), filepath.Dir(source)
	long := counting(table.ChunkRows + 3000)
	must(0, long.Save(filepath.Join(folder, "out.csv")))
	tabletest.Want(t, tabletest.Describe(long))(table.Read(filepath.Join(folder, "out.csv")))

	pair := read("a,b\n\"1,5\",x y\n")
	must(0, pair.Save(filepath.Join(folder, "out.TSV")))
	if got := string(must(os.ReadFile(filepath.Join(folder, "out.TSV")))); got != "a\tb\n1,5\tx y\n" {
		t.Errorf("got %q", got)
	}

	tabletest.Want(t, "error: is an input")(nil, rows.Head(0).Save(source))
	tabletest.Want(t, "error: saved as CSV")(nil, rows.Save(filepath.Join(folder, "out.xlsx")))
	tabletest.Want(t, "error: no columns")(nil, must(rows.Drop("x")).Save(filepath.Join(folder, "none.csv")))
	if left := must(os.ReadDir(folder)); len(left) != 3 {
		t.Errorf("left %v", left)
	}
}
