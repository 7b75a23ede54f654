package table_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tds-learning/tds/tdsnb/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(text string, options ...table.Option) *table.Table {
	return must(table.ReadCSV(strings.NewReader(text), options...))
}

func column(t *table.Table, name string) *table.Column { return must(t.Column(name)) }

func fieldsOf(t *table.Table) (fields []table.Field) {
	for _, c := range t.Columns() {
		fields = append(fields, c.Field())
	}
	return fields
}

func write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
