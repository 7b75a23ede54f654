package tdsnb

import (
	"context"

	"github.com/tds-learning/tds/tdsnb/table"
)

// mostGathered is how many cells are held at a time, so that many windows share one reading of the batch.
const mostGathered = 4 << 20

// gather reads the rows of some windows in one pass.
func (d *divider) gather(ctx context.Context, windows []*Window) ([]table.Source, error) {
	parts := make([][]*table.Table, len(windows))
	err := d.scanParts(ctx, windows, func(chunk *table.Table, members [][]int) error {
		for i, rows := range members {
			if len(rows) > 0 {
				parts[i] = append(parts[i], chunk.Take(rows))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	sources := make([]table.Source, len(windows))
	for i, w := range windows {
		rows, err := table.Concat(parts[i]...)
		if len(parts[i]) == 0 || err == nil && rows.Len() != w.Rows {
			err = errChanged(d.batch)
		}
		if err != nil {
			return nil, err
		}
		sources[i], parts[i] = rows, nil
	}
	return sources, nil
}

// scanParts makes one pass, and gives the rows of each chunk that are in each of some windows.
func (d *divider) scanParts(ctx context.Context, windows []*Window, visit func(chunk *table.Table, members [][]int) error) error {
	places := map[windowKey]int{}
	for i, w := range windows {
		places[w.key] = i
	}
	return d.scan(ctx, func(chunk *table.Table, keys []windowKey) error {
		members := make([][]int, len(windows))
		for row, key := range keys {
			if i, wanted := places[key]; wanted {
				members[i] = append(members[i], row)
			}
		}
		return visit(chunk, members)
	})
}

// sources returns the rows of as many of the first windows as can be held together.
// A window that is too large to hold comes alone, as a stream.
func (d *divider) sources(ctx context.Context, windows []*Window) ([]table.Source, error) {
	count := 0
	for rows := 0; count < len(windows) && rows+windows[count].Rows <= d.mostRows; count++ {
		rows += windows[count].Rows
	}
	if count == 0 {
		return []table.Source{windowStream{windows[0]}}, nil
	}
	return d.gather(ctx, windows[:count])
}

// A windowStream picks a window's rows out of the batch on every pass.
type windowStream struct{ *Window }

func (s windowStream) Name() string { return s.divider.batch.Name() }

// Scan passes over the fields, since the divider already reads the batch by the model's.
func (s windowStream) Scan(ctx context.Context, _ []table.Field, visit func(*table.Table) error) error {
	return s.divider.scanParts(ctx, []*Window{s.Window}, func(chunk *table.Table, members [][]int) error {
		if len(members[0]) == 0 {
			return nil
		}
		return visit(chunk.Take(members[0]))
	})
}
