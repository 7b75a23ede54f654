package table_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tds-learning/tds/tdsnb/table"
	"github.com/tds-learning/tds/tdsnb/table/internal/tabletest"
)

func chunksOf(source table.Source, fields []table.Field) (chunks []*table.Table, err error) {
	err = source.Scan(context.Background(), fields, func(chunk *table.Table) error {
		chunks = append(chunks, chunk)
		return nil
	})
	return chunks, err
}

// scanAll streams a file and joins its chunks. It returns nil for no rows.
func scanAll(path string, fields []table.Field, options ...table.Option) (*table.Table, error) {
	file, err := table.Open(path, options...)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	chunks, err := chunksOf(file, fields)
	if err != nil || len(chunks) == 0 {
		return nil, err
	}
	return table.Concat(chunks...)
}

func TestChunksAreExactAndRepeatable(t *testing.T) {
	const rows = 2*table.ChunkRows + 5
	var text strings.Builder
	text.WriteString("Title\nid,code,note\n")
	for row := range rows {
		fmt.Fprintf(&text, "%d,00%d,\"a\nb\"\n", row, row%3)
	}
	text.WriteString("Total,,\n")
	path := write(t, "rows.csv", text.String())
	file := must(table.Open(path))
	defer file.Close()

	for _, source := range []table.Source{file, file, must(table.Read(path))} {
		var sizes []int
		for i, chunk := range must(chunksOf(source, []table.Field{{Name: "CODE", Kind: table.Text}})) {
			first := i * table.ChunkRows
			tabletest.Want(t, fmt.Sprintf(`id=%d code="00%d" note="a\nb"`, first, first%3))(chunk.Head(1), nil)
			if want := fmt.Sprintf("%s, line %d", path, 3+2*first); chunk.Where(0) != want {
				t.Errorf("got %s, want %s", chunk.Where(0), want)
			}
			sizes = append(sizes, chunk.Len())
		}
		if !slices.Equal(sizes, []int{table.ChunkRows, table.ChunkRows, 5}) {
			t.Errorf("sizes %v", sizes)
		}
	}
}

func TestLateRowsAndEarlyRowsAreReadAlike(t *testing.T) {
	dayFirst := fieldsOf(read("k;x\n1;13/01/2024\n"))
	for _, c := range []struct {
		name, early, late, want string
		fields                  []table.Field
	}{
		{"late day", "1;01/02/2024", "1;13/02/2024", "k=1|1 x=@2024-02-01|@2024-02-13", nil},
		{"late month against the field", "1;01/02/2024", "1;01/13/2024", "k=1|1 x=@2024-01-02|@2024-01-13", dayFirst},
		{"late mark", "1;1.234", "1;0,5", "k=1|1 x=1234|0.5", nil},
		{"late mark in another column", "1;1.234", "0,5;1", "k=1|0.5 x=1234|1", nil},
		{"early mark", "1;0,5", "1;1.234", "k=1|1 x=0.5|1234", nil},
		{"late conflict", "1;0,5", "1;0.5", "error: line 32770…decimal mark", nil},
		{"late stray text", "1;2", "1;high", `error: line 32770…"high"`, nil},
		{"late first value", "1;", "1;high", `k=1|1 x=_|"high"`, nil},
		{"late digits among text", "1;A7", "1;007", `k=1|1 x="A7"|"007"`, nil},
		{"late words among a few numbers", "1;2", "1;5+\n1;5+\n1;5+", `k=1|1 x="2"|"5+"`, nil},
		{"late numbers below a remark", "1;soon", strings.Repeat("1;2.5\n", 3*table.ChunkRows) + "1;7", `k=1|1 x="soon"|"7"`, nil},
		{"late order against another column", "13/01/2024;01/02/2024", "13/01/2024;01/13/2024", "k=@2024-01-13|@2024-01-13 x=@2024-01-02|@2024-01-13", nil},
		{"late proof that NA is a region", "1;NA", "1;EU", `k=1|1 x="NA"|"EU"`, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := write(t, "sorted.csv", "k;x\n"+strings.Repeat(c.early+"\n", 2*table.ChunkRows)+c.late+"\n")
			whole := must(table.Read(path))
			if c.fields != nil {
				whole = must(whole.Conform(c.fields))
			}
			for _, rows := range []*table.Table{must(scanAll(path, c.fields)), whole} {
				tabletest.Want(t, c.want)(rows.Take([]int{0, rows.Len() - 1}), nil)
			}
		})
	}
}

func TestBlanksOfOneColumnSurviveBlockEnds(t *testing.T) {
	const runs = 50_000
	got := column(read("x\n"+strings.Repeat("1\n\n\n\n", runs)), "x")
	if got.Len() != 4*runs-3 || got.Blank(got.Len()-1) || !got.Blank(got.Len()-2) {
		t.Errorf("got %d rows", got.Len())
	}
}

func TestScanStops(t *testing.T) {
	path := write(t, "t.csv", "x\n"+strings.Repeat("1\n", 2*table.ChunkRows))
	file := must(table.Open(path))
	defer file.Close()
	for _, source := range []table.Source{file, must(table.Read(path))} {
		ctx, cancel := context.WithCancel(t.Context())
		visits := 0
		err := source.Scan(ctx, nil, func(*table.Table) error { visits++; cancel(); return nil })
		if !errors.Is(err, context.Canceled) || visits != 1 {
			t.Errorf("got %v after %d visits", err, visits)
		}
		if err := source.Scan(t.Context(), nil, func(*table.Table) error { return os.ErrExist }); !errors.Is(err, os.ErrExist) {
			t.Errorf("got %v", err)
		}
		_, err = chunksOf(source, []table.Field{{Name: "y"}})
		if _, ok := errors.AsType[*table.MissingColumnError](err); !ok {
			t.Errorf("got %v", err)
		}
	}
	must(0, os.WriteFile(path, []byte("x\n2\n"), 0o600))
	_, err := chunksOf(file, nil)
	tabletest.Want(t, "error: changed while")(nil, err)
}

func TestStandardInputIsSpooledAndRemoved(t *testing.T) {
	spools := t.TempDir()
	in, out, err := os.Pipe()
	must(0, err)
	defer in.Close()
	must(out.WriteString("x\n1\n"))
	must(0, out.Close())
	t.Setenv("TMPDIR", spools)
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	os.Stdin = in

	file := must(table.Open("-"))
	for range 2 {
		if where := must(chunksOf(file, nil))[0].Where(0); where != "standard input, line 2" {
			t.Errorf("got %s", where)
		}
	}
	must(0, file.Close())
	if left := must(os.ReadDir(spools)); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}
