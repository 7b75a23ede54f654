package tdsnb

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/tds-learning/tds/tdsnb/internal/certify"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/table"
)

// fields returns the columns that a batch must have.
func (m *Model) fields() []table.Field {
	fields := m.encoder.Fields()
	if m.prediction != nil {
		fields = append(fields, *m.prediction)
	}
	return fields
}

// encode turns a chunk of a batch into the rows that a test reads.
func (m *Model) encode(chunk *table.Table) (rows certify.Rows, err error) {
	if rows.X, err = m.encoder.Encode(chunk); err == nil {
		rows.Given, err = m.givenFor(chunk)
	}
	return rows, err
}

// scan makes one pass over a batch.
func (m *Model) scan(ctx context.Context, batch table.Source, visit func(chunk *table.Table, rows certify.Rows) error) error {
	err := batch.Scan(ctx, m.fields(), func(chunk *table.Table) error {
		if chunk.Len() == 0 {
			return nil
		}
		rows, err := m.encode(chunk)
		if err != nil {
			return err
		}
		return visit(chunk, rows)
	})
	if missing, ok := errors.AsType[*table.MissingColumnError](err); ok && missing.Nearest == "" {
		return fmt.Errorf("%w. If new rows never have it, learn without it: WithIgnored, or --ignore", err)
	}
	return err
}

// eachError visits the error on each row of a chunk that has a label.
func (m *Model) eachError(s *testSettings, chunk *table.Table, rows certify.Rows, visit func(row int, residual float64)) error {
	if s.NoLabels {
		return nil
	}
	labels, err := numbersIn(chunk, m.target)
	if _, missing := errors.AsType[*table.MissingColumnError](err); missing {
		return nil
	} else if err != nil {
		return fmt.Errorf("%w (WithoutLabels, or --no-labels, passes over the new rows' labels)", err)
	}
	if known := dense.Where(len(labels), func(i int) bool { return !math.IsNaN(labels[i]) }); len(known) > 0 {
		for k, prediction := range m.ref.Predict(rows.Take(known)) {
			visit(known[k], labels[known[k]]-prediction)
		}
	}
	return nil
}

func errEmpty(batch table.Source) error {
	return errors.New(at(batch) + "the batch is empty: it has no rows to test")
}

func errChanged(batch table.Source) error {
	return errors.New(at(batch) + "the batch changed while it was being tested: test it again")
}

// passes gives a batch to the test as often as it asks.
type passes struct {
	model    *Model
	source   table.Source
	settings *testSettings
	report   reporter
	total    int // rows, once the first pass has counted them
	labelled certify.Labelled
	kept     []certify.Rows // the whole batch, if it is small enough to hold
	started  bool
	notes    []string
}

// mostKept is how many encoded values are held to spare later passes the reading: 32 MB.
const mostKept = 4 << 20

func (p *passes) batch(visit func(certify.Rows) error) error {
	done := 0
	counted := func(stage string, rows certify.Rows) error {
		p.report.step(stage, done, p.total)
		done += rows.Len()
		return errors.Join(p.settings.ctx.Err(), visit(rows))
	}
	switch {
	case !p.started:
		p.started = true
		defer func() { p.total = done }()
		return p.model.scan(p.settings.ctx, p.source, func(chunk *table.Table, rows certify.Rows) error {
			if p.kept = append(p.kept, rows); (done+rows.Len())*dense.Width(rows.X) > mostKept {
				p.kept = nil
			}
			p.notes = chunk.Notes()
			if err := p.model.eachError(p.settings, chunk, rows, func(_ int, residual float64) { p.labelled.Add(residual) }); err != nil {
				return err
			}
			return counted("reading", rows)
		})
	case p.kept == nil:
		err := p.model.scan(p.settings.ctx, p.source, func(_ *table.Table, rows certify.Rows) error { return counted("testing", rows) })
		if err == nil && done != p.total {
			return errChanged(p.source)
		}
		return err
	}
	for _, rows := range p.kept {
		if err := counted("testing", rows); err != nil {
			return err
		}
	}
	return nil
}
