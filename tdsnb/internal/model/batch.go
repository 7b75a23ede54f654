package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/metric"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/table"
)

// Fields returns the columns that a batch must have.
func (m *Model) Fields() []table.Field {
	fields := m.Encoder.Fields()
	if m.Prediction != nil {
		fields = append(fields, *m.Prediction)
	}
	if c := m.Reference.Clock; c != nil && c.Required {
		fields = withField(fields, c.Field)
	}
	return fields
}

func withField(fields []table.Field, field table.Field) []table.Field {
	if slices.ContainsFunc(fields, func(f table.Field) bool {
		return f.Name == field.Name || !f.Exact && table.Fold(f.Name) == table.Fold(field.Name)
	}) {
		return fields
	}
	return append(fields, field)
}

// Encode turns a chunk of a batch, which comes after so many rows, into the rows that a test reads.
func (m *Model) Encode(chunk *table.Table, after int) (rows sample.Rows, err error) {
	if rows.X, err = m.Encoder.Encode(chunk); err != nil {
		return rows, err
	}
	rows.Tags, err = m.tag(chunk, after)
	return rows, err
}

// Scan makes one pass over a batch, and reads any further fields too.
func (m *Model) Scan(ctx context.Context, batch table.Source, visit func(chunk *table.Table, after int) error, more ...table.Field) error {
	fields, done := m.Fields(), 0
	for _, field := range more {
		fields = withField(fields, field)
	}
	err := ReadAhead(ctx, batch, fields, func(chunk *table.Table) error {
		if done += chunk.Len(); chunk.Len() == 0 {
			return nil
		}
		return visit(chunk, done-chunk.Len())
	})
	if missing, ok := errors.AsType[*table.MissingColumnError](err); ok && missing.Nearest == "" && m.reads(missing.Name) {
		return fmt.Errorf("%w. If new rows never have it, learn without it: WithIgnored, or --ignore", err)
	}
	return err
}

// AnyTotal tells Fetch that the batch's length is checked elsewhere.
const AnyTotal = -1

// Fetch returns the rows at some positions of a batch, which had so many when it was tested.
func (m *Model) Fetch(ctx context.Context, batch table.Source, total int, positions []int) (*table.Table, error) {
	wanted := slices.Compact(slices.Sorted(slices.Values(positions)))
	var parts []*table.Table
	done, next := 0, 0
	err := m.Scan(ctx, batch, func(chunk *table.Table, after int) error {
		var rows []int
		for done = after + chunk.Len(); next < len(wanted) && wanted[next] < done; next++ {
			rows = append(rows, wanted[next]-after)
		}
		if len(rows) > 0 {
			parts = append(parts, chunk.Take(rows))
		}
		return nil
	})
	if err == nil && (done != total && total != AnyTotal || next < len(wanted)) {
		err = Changed(batch)
	}
	if err != nil {
		return nil, err
	}
	rows, err := table.Concat(parts...)
	if err != nil {
		return nil, err
	}
	return rows.Take(dense.Map(positions, func(position int) int {
		place, _ := slices.BinarySearch(wanted, position)
		return place
	})), nil
}

func (m *Model) reads(column string) bool {
	return slices.ContainsFunc(m.Fields(), func(f table.Field) bool { return f.Name == column })
}

// LabelsIn returns a chunk's labels, with NaN for a blank, or nil if it has no such column.
func (m *Model) LabelsIn(chunk *table.Table, of metric.Metric) ([]float64, error) {
	labels, err := numbersIn(chunk, m.TargetField)
	if _, missing := errors.AsType[*table.MissingColumnError](err); missing {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("%w (WithoutLabels, or --no-labels, passes over the new rows' labels)", err)
	}
	return labels, CheckLabels(chunk, m.Target, labels, of)
}

// CheckLabels refuses a label on which a metric cannot measure the error.
func CheckLabels(rows *table.Table, target string, labels []float64, of metric.Metric) error {
	if row := slices.IndexFunc(labels, func(label float64) bool { return of.Admits(label) != "" }); row >= 0 {
		return fmt.Errorf("%s: the target %q is %g. %s", rows.Where(row), target, labels[row], of.Admits(labels[row]))
	}
	return nil
}

// At names a source's file, if it has one, to open a message.
func At(source table.Source) string {
	if source.Name() == "" {
		return ""
	}
	return source.Name() + ": "
}

// ErrChanged reports that two passes saw different rows.
var ErrChanged = errors.New("the batch changed while it was being tested: test it again once it is complete")

// Changed is [ErrChanged], for a source.
func Changed(batch table.Source) error { return fmt.Errorf("%s%w", At(batch), ErrChanged) }

// Given returns the user's predictions for some rows, with NaN for a blank, or nil if the model is ours.
func (m *Model) Given(rows *table.Table) ([]float64, error) {
	var given []float64
	var err error
	switch {
	case m.Prediction != nil:
		given, err = numbersIn(rows, *m.Prediction)
	case m.Predictor != nil:
		if given, err = m.Predictor(m.Unlabelled(rows)); err != nil {
			err = fmt.Errorf("the predictor failed: %w", err)
		} else if len(given) != rows.Len() {
			err = fmt.Errorf("the predictor gave %d predictions for %d rows", len(given), rows.Len())
		}
	}
	if err != nil {
		return nil, err
	}
	if row := slices.IndexFunc(given, func(v float64) bool { return math.Abs(v) > LargestLabel }); row >= 0 {
		return nil, fmt.Errorf("%s: %s has no usable prediction (%g): correct it, or leave it blank", rows.Where(row), m.Predicting(), given[row])
	}
	return given, nil
}

// Unlabelled returns rows without the target, which they need not have.
func (m *Model) Unlabelled(rows *table.Table) *table.Table {
	if labels, err := rows.Find(m.TargetField); err == nil {
		rows, _ = rows.Drop(labels.Name())
	}
	return rows
}

// Predicting names what gives the user's predictions.
func (m *Model) Predicting() string {
	if m.Prediction != nil {
		return fmt.Sprintf("column %q", m.Prediction.Name)
	}
	return "the predictor"
}

func numbersIn(rows *table.Table, field table.Field) ([]float64, error) {
	conformed, err := rows.Conform([]table.Field{field})
	if err != nil {
		return nil, err
	}
	column := conformed.Columns()[0]
	return column.Floats(), column.Err()
}
