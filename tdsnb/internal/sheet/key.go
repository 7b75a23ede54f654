package sheet

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/pass"
	"github.com/tds-learning/tds/tdsnb/table"
)

// readKeys returns how to read a batch's keys, and the late labels' keys. Dates and whole numbers
// match by value, since the labels come from another program, which writes them in its own way.
func readKeys(ctx context.Context, m *model.Model, batch table.Source, late *table.Table, name string) (table.Field, *table.Column, error) {
	var ours *table.Column
	enough := errors.New("one chunk has the kinds of all")
	if err := batch.Scan(ctx, nil, func(chunk *table.Table) (err error) {
		ours, err = chunk.Column(name)
		return cmp.Or(err, enough)
	}); !errors.Is(err, enough) {
		return table.Field{}, nil, cmp.Or(err, pass.Empty(batch))
	}
	field := table.Field{Name: name, Kind: table.Text}
	// The model's own dates reach the join on its clock.
	if i := slices.IndexFunc(m.Fields(), func(f table.Field) bool { return f.Kind == table.Time && f.Name == ours.Name() }); i >= 0 {
		field = m.Fields()[i]
	} else if ours.Kind() == table.Time && ours.Err() == nil {
		field = ours.Field()
	} else if exactNumbers(ours) {
		for _, mark := range []string{".", ","} { // only one makes 7,100 a whole number
			if keys, err := late.Conform([]table.Field{{Name: name, Kind: table.Number, Decimal: mark}}); err == nil && exactNumbers(keys.Columns()[0]) {
				return ours.Field(), keys.Columns()[0], nil
			}
		}
	}
	keys, err := late.Conform([]table.Field{field})
	if err != nil {
		return field, nil, err
	}
	return field, keys.Columns()[0], nil
}

// exactNumbers reports that a column holds only whole numbers, none so long that a float64 would merge it with another.
func exactNumbers(column *table.Column) bool {
	return column.Kind() == table.Number && column.Err() == nil &&
		!slices.ContainsFunc(column.Floats(), func(v float64) bool { return math.Abs(v) >= 1<<53 || math.Abs(v-math.Trunc(v)) > 0 })
}

// keyOf is the same for a code with and without its leading zeros, which spreadsheets drop.
func keyOf(column *table.Column, row int) string {
	if column.Kind() != table.Text {
		return strconv.FormatFloat(column.Floats()[row], 'f', -1, 64)
	}
	codes, levels := column.Codes()
	key := table.Fold(levels[codes[row]])
	if strings.Trim(key, "0123456789") == "" {
		return cmp.Or(strings.TrimLeft(key, "0"), "0")
	}
	return key
}
