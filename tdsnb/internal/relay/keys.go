package relay

import (
	"fmt"
	"strings"

	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

// mostKeys bounds the memory of a pass, which is about 2 MB a key.
const mostKeys = 1000

// CheckKeys refuses a key column that has been found to have too many values.
func CheckKeys(column string, keys int) error {
	if keys > mostKeys {
		return fmt.Errorf("column %q has more than %s: choose a coarser key", column, words.Count(mostKeys, "value"))
	}
	return nil
}

// spellings returns a function that gives each row's key, as it was written: files
// may differ on the column's kind.
func spellings(chunk *table.Table, name string) (func(row int) string, error) {
	if name == "" {
		return func(int) string { return "" }, nil
	}
	column, err := chunk.Column(name)
	return func(row int) string { return strings.TrimSpace(column.Text(row)) }, err
}
