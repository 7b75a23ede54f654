package table_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tds-learning/tds/tdsnb/table"
	"github.com/tds-learning/tds/tdsnb/table/internal/tabletest"
)

// inFolder writes files from names and contents in turn, in a new working folder.
func inFolder(t *testing.T, files ...string) {
	t.Chdir(t.TempDir())
	for i := 0; i < len(files); i += 2 {
		must(0, os.MkdirAll(filepath.Dir(files[i]), 0o700))
		must(0, os.WriteFile(files[i], []byte(files[i+1]), 0o600))
	}
}

func TestAPartitionedFolderIsOneTable(t *testing.T) {
	inFolder(t,
		"out/year=2023/city=New%20York/part-0.csv", "x,t\n1,01/02/2023\n",
		"out/year=2023/city=New%20York/.part-0.csv.crc", "\x00",
		"out/year=2024/city=__HIVE_DEFAULT_PARTITION__/part-0.csv", "Title\nT,x\n13/02/2024,2\n,\n",
		"out/year=2024/city=Oslo/part-1.csv", "",
		"out/_SUCCESS", "{}", "out/_temporary/0.csv", "a\n1\n")
	const want = `x=1|2 t=@2023-02-01|@2024-02-13 year=2023|2024 city="New York"|_`
	files := must(table.ListFiles("out"))
	for _, path := range []string{"out", "out/*", "out/*/*/*.csv"} {
		tabletest.Want(t, want)(table.Read(path))
		tabletest.Want(t, want)(scanAll(path, nil))
	}
	rows := must(table.ReadFiles(append(files, "./"+files[0])))
	tabletest.Want(t, want)(rows, nil)
	if len(files) != 2 || !slices.Equal(rows.Files(), files) || rows.Where(1) != files[1]+", line 3" || !strings.HasPrefix(rows.Notes()[0], files[1]+": The header") {
		t.Errorf("%q, %s, %q", rows.Files(), rows.Where(1), rows.Notes())
	}
	tabletest.Want(t, "error: is an input")(nil, rows.Save(files[1]))
	tabletest.Want(t, "x=1 t=@2023-02-01")(table.Read(files[0], table.Dates("dmy")))
}

func TestMessagesNameTheRightFile(t *testing.T) {
	for second, want := range map[string]string{
		"a,b\n1,2\nx,3\n": `2.csv, line 3, column "a"`,
		"a,b\n1,2,3\n":    "2.csv, line 2…number of cells",
		"a,b,c\n1,2,3\n":  `2.csv has "c"…1.csv has no column "c"`,
		"a,c\n1,2\n":      `2.csv has "c"`,
		"a,\n1,\n":        `2.csv has no column "b"`,
		"a;b\n1;2\n":      "2.csv differs from 1.csv",
	} {
		inFolder(t, "1.csv", "a,b\n1,2\n", "2.csv", second)
		tabletest.Want(t, "error: "+want)(table.Read("*.csv"))
		tabletest.Want(t, "error: "+want)(scanAll(".", nil))
	}
	tabletest.Want(t, "error: *.tsv has no file")(table.Read("*.tsv"))
	inFolder(t, "part.csv", "a\n1\n", "_delta_log/0.json", "{}")
	tabletest.Want(t, "error: Delta")(table.Read("."))
}

func TestChunksAreExactAcrossFiles(t *testing.T) {
	var files []string
	for i, n := range []int{100, table.ChunkRows + 10, 0, table.ChunkRows - 100} {
		s := newSales(n, uint64(i))
		if files = append(files, fmt.Sprint(i, ".csv"), salesHeader+s.String()); n > 0 {
			files[len(files)-1] += s.total("All")
		}
	}
	inFolder(t, files...)
	source := must(table.Open("."))
	defer source.Close()
	var sizes []int
	chunks := must(chunksOf(source, nil))
	for _, chunk := range chunks {
		sizes = append(sizes, chunk.Len())
	}
	if !slices.Equal(sizes, []int{table.ChunkRows, table.ChunkRows, 10}) || len(chunks[2].Notes()) != 3 || len(source.Files()) != 4 {
		t.Errorf("sizes %v, notes %q", sizes, chunks[2].Notes())
	}
	tabletest.Want(t, tabletest.Describe(must(table.Read("."))))(table.Concat(chunks...))

	must(0, os.WriteFile("3.csv", []byte(salesHeader), 0o600))
	_, err := chunksOf(source, nil)
	tabletest.Want(t, "error: 3.csv changed")(nil, err)
}

// Each column shows what it is only near the end.
func TestASampleOfAScanHasTheFieldsOfARead(t *testing.T) {
	const n = 2*table.ChunkRows + 100
	var text strings.Builder
	text.WriteString("beds;price;sold;wait;late;date\n")
	for row := range n {
		if row < n-90 {
			fmt.Fprintf(&text, "%d;%d;01/02/2024;%d min;;%d\n", row%3, row, row%50, 19000+row%100)
		} else {
			fmt.Fprintf(&text, "studio;%d,5;01/13/2024;2 h;2024-01-31T10:00+09:00;45322\n", row)
		}
	}
	path := write(t, "t.csv", text.String())
	file := must(table.Open(path))
	defer file.Close()
	var samples []*table.Table
	for _, chunk := range must(chunksOf(file, nil)) {
		samples = append(samples, chunk.Sample(50, 1))
	}
	got, want := fieldsOf(must(table.Concat(samples...))), fieldsOf(must(table.Read(path)))
	if !reflect.DeepEqual(got, want) || want[0].Kind != table.Text || want[1].Decimal != "," || want[2].Dates != "mdy" || want[5].Dates != "excel" {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}
