package model

import (
	"cmp"
	"context"

	"github.com/tds-learning/tds/tdsnb/table"
)

// ReadAhead scans a source, and reads each chunk while the one before it is visited.
func ReadAhead(ctx context.Context, source table.Source, fields []table.Field, visit func(*table.Table) error) error {
	reading, stop := context.WithCancel(ctx)
	defer stop()
	var readErr, visitErr error
	chunks := make(chan *table.Table)
	go func() {
		defer close(chunks)
		readErr = source.Scan(reading, fields, func(chunk *table.Table) error {
			select {
			case chunks <- chunk:
				return nil
			case <-reading.Done():
				return reading.Err()
			}
		})
	}()
	for chunk := range chunks {
		if visitErr = cmp.Or(visitErr, ctx.Err()); visitErr == nil {
			visitErr = visit(chunk)
		}
		if visitErr != nil {
			stop()
		}
	}
	return cmp.Or(visitErr, readErr)
}
