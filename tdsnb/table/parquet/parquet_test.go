package parquet_test

import (
	"bytes"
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
	tabletest.Want(t, `error: row 1…"S"…1 MiB`)(table.Read(save(t, []struct{ S string }{{strings.Repeat("x", 1<<20+1)}})))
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
	for _, name := range []string{"types", "zone"} {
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
