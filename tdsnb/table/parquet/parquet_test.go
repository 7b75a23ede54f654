package parquet_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/tds-learning/tds/tdsnb/table"
	"github.com/tds-learning/tds/tdsnb/table/internal/tabletest"
	_ "github.com/tds-learning/tds/tdsnb/table/parquet"
)

// The files in testdata were written by pyarrow, so that the reader is checked
// against another implementation.

func TestLogicalTypes(t *testing.T) {
	rows, err := table.Read("testdata/types.parquet")
	if err != nil {
		t.Fatal(err)
	}
	tabletest.Want(t, strings.Join([]string{
		"double=1.234|_|_", "float=0.1|_|-2.5", "half=1.5|-0.25|65504", "int8=-128|_|7", "uint32=4294967295|0|_",
		"uint64=18446744073709552000|1|_", "decimal=-12.345|_|1.234", `flag="true"|_|"false"`, `city="Oslo"|_|"Oslo"`,
		`bytes="0xff00"|"ok"|_`, "nothing=_|_|_", "date=@1969-12-31|_|@2024-02-29",
		"ms=@2024-01-31 18:30:05|_|@1969-12-31 23:59:59.5", "us=@2024-01-31 18:30:05|_|@2024-01-31 18:30:05",
		"ns=@2024-01-31 18:30:05|_|@2024-01-31 18:30:05", "clock=7.5|_|0", `home.zip="A1"|_|_`, "home.area=5|_|6", "last=1|2|3",
	}, " "))(rows, nil)
	tabletest.Want(t, `uint64="18446744073709551615"|"1"|_`)(rows.Conform([]table.Field{{Name: "uint64", Kind: table.Text}}))
	tabletest.Want(t, `error: "tags" holds lists`)(rows.Select("tags"))
}

func TestTimesAreLocal(t *testing.T) {
	tabletest.Want(t, "local=@2024-01-31 18:30:00|@2024-07-31 18:30:00")(table.Read("testdata/zone.parquet"))
}

func TestTypesThatOnlyArrowRecords(t *testing.T) {
	rows, err := table.Read("testdata/origins.parquet")
	tabletest.Want(t, strings.Join([]string{
		"s=0.025|-36", "ms=0.025|-36", "ns=0.025|-36", "trip.us=0.025|-36", "month=@2024-02-01|@1969-12-01", "week=@2024-01-29|@1969-12-29",
		`quarter="2024Q1"|"1969Q4"`, "hour=@2024-02-01 05:00:00|@1969-12-31 23:00:00", "paris=@2024-01-31 19:30:00|@2024-07-31 20:30:00",
		"price=12345678901234567000|-0.05",
	}, " "))(rows, err)

	rows, _ = rows.Select("paris", "price")
	var written strings.Builder
	if err := rows.Take([]int{1, 0}).WriteCSV(&written); err != nil ||
		written.String() != "paris,price\n2024-07-31 20:30:00+02:00,-0.0500\n2024-01-31 19:30:00+01:00,12345678901234567890.1230\n" {
		t.Errorf("%v: wrote %s", err, &written)
	}
	if zones := rows.Columns()[0].Field().Zones; !slices.Equal(zones, []string{"Europe/Paris"}) {
		t.Errorf("the zones are %q", zones)
	}
}

// The files were made from pyarrow's by editing their pages and footers, and pyarrow reads them.
func TestRareEncodings(t *testing.T) {
	for name, want := range map[string]string{"lz4-bare": "x=1|2|3", "lz4-hadoop": "x=1|2|3", "empty-page": "x=_|_|_"} {
		tabletest.Want(t, want)(table.Read("testdata/" + name + ".parquet"))
	}
	// A codec that the library lacks is not damage.
	lzo := bytes.Replace(fixture(t, "lz4-bare"), []byte("\x01x\x15\x0a"), []byte("\x01x\x15\x06"), 1)
	tabletest.Want(t, "error: library cannot read…LZO")(table.ReadCSV(bytes.NewReader(lzo)))
}

func TestTightlyPackedIndicators(t *testing.T) {
	file, err := table.Open("testdata/indicators.parquet") // 80 million cells
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	enough := errors.New("enough")
	err = file.Scan(t.Context(), []table.Field{{Name: "c0", Kind: table.Text}}, func(*table.Table) error { return enough })
	if !errors.Is(err, enough) {
		t.Error(err)
	}
}

func TestStoredNumbersIgnoreTheDecimalOption(t *testing.T) {
	tabletest.Want(t, "X=1.234")(table.Read(save(t, []struct{ X float64 }{{1.234}}), table.Decimal(',')))
}

func save[T any](t *testing.T, rows []T, options ...parquet.WriterOption) string {
	path := filepath.Join(t.TempDir(), "rows.parquet")
	if err := parquet.WriteFile(path, rows, options...); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestScanCutsAcrossRowGroups(t *testing.T) {
	rows := make([]struct{ N int }, table.ChunkRows+7)
	for i := range rows {
		rows[i].N = i
	}
	path := save(t, rows, parquet.MaxRowsPerRowGroup(5000))
	file, err := table.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var got []string
	err = file.Scan(t.Context(), nil, func(chunk *table.Table) error {
		got = append(got, fmt.Sprint(chunk.Len(), " ", tabletest.Describe(chunk.Head(1)), " ", chunk.Where(0)))
		return nil
	})
	if want := []string{"16384 N=0 " + path + ", row 1", "7 N=16384 " + path + ", row 16385"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRefusals(t *testing.T) {
	tabletest.Want(t, `error: row 2…"S"…1 MiB`)(table.Read(save(t, []struct{ S string }{{"a"}, {strings.Repeat("x", 1<<20+1)}, {"z"}})))
	tabletest.Want(t, "error: no column of single values")(table.Read(save(t, []struct{ L []int }{{[]int{1}}})))
	tabletest.Want(t, "error: damaged")(table.ReadCSV(bytes.NewReader(fixture(t, "types")[:500])))
}

func fixture(t testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/" + name + ".parquet")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{"types", "zone", "origins"} {
		data := fixture(f, name)
		f.Add(data)
		for at := 5; at < len(data); at += 61 {
			damaged := slices.Clone(data)
			damaged[at] ^= 0x15
			f.Add(damaged)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if rows, err := table.ReadCSV(bytes.NewReader(data)); err == nil {
			tabletest.Exercise(t, rows)
		}
	})
}
