package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/progress"
	"github.com/tds-learning/tds/tdsnb/table"
)

const fewestRows = 30

// training is the labelled rows that a model is fitted on, with their columns told apart.
type training struct {
	rows, inputs *table.Table
	target       *table.Column
	// Before any sampling, so many rows had a label and so many had none.
	labelled, unlabelled int
	low, high            float64 // of all their labels
	group, clock         *table.Column
	decisions            []model.Decision
	notes                []string // on how the file was read
}

// newTraining reads a source once, and holds no more than a sample of it.
func newTraining(ctx context.Context, source table.Source, target string, s *Settings, report progress.Reporter) (*training, error) {
	tr, drawn := &training{low: math.Inf(1), high: math.Inf(-1)}, &reservoir{seed: s.Seed, bound: math.MaxUint64}
	var left []string
	err := model.ReadAhead(ctx, source, nil, func(chunk *table.Table) (err error) {
		report.Step("reading", tr.labelled+tr.unlabelled, 0)
		if chunk, left, err = tr.check(chunk, target, s); err != nil {
			return err
		}
		labels, _ := chunk.Column(target)
		labelled := dense.Where(chunk.Len(), func(row int) bool { return !labels.Blank(row) })
		for _, row := range labelled {
			tr.low, tr.high = min(tr.low, labels.Floats()[row]), max(tr.high, labels.Floats()[row])
		}
		tr.labelled, tr.unlabelled, tr.notes = tr.labelled+len(labelled), tr.unlabelled+chunk.Len()-len(labelled), chunk.Notes()
		return drawn.add(chunk, labelled)
	})
	if err != nil {
		return nil, err
	}
	if tr.labelled < fewestRows {
		return nil, fmt.Errorf("%stoo few rows: %d have a value of %q, and at least %d are needed", model.At(source), tr.labelled, target, fewestRows)
	}
	if tr.rows, err = drawn.rows(); err != nil {
		return nil, err
	}
	// By name, so that the order of the columns changes nothing.
	slices.SortFunc(left, func(a, b string) int {
		return cmp.Or(strings.Compare(table.Fold(a), table.Fold(b)), strings.Compare(a, b))
	})
	tr.inputs, _ = tr.rows.Select(left...)
	tr.target, _ = tr.rows.Column(target)
	vouched := slices.ContainsFunc(s.Keep, func(name string) bool { kept, _ := tr.rows.Column(name); return kept == tr.target })
	if err := encode.CheckLabels(tr.rows, tr.target, vouched); err != nil {
		return nil, err
	}
	if y := tr.target.Floats(); floats.Min(y) == floats.Max(y) {
		return nil, fmt.Errorf("%sthe target %q is constant (%g), so there is nothing to learn", model.At(source), tr.target.Name(), y[0])
	}
	if s.Group != "" {
		texts, err := asCategories(tr.rows, []string{s.Group})
		if err != nil {
			return nil, err
		}
		tr.group, _ = texts.Column(s.Group)
	}
	if s.Time != "" {
		tr.clock, _ = tr.rows.Column(s.Time)
	}
	return tr, nil
}

// check finds any bad cell of a chunk, before sampling could hide it. It returns the chunk
// with its categories as text, and the names of its inputs.
func (tr *training) check(chunk *table.Table, target string, s *Settings) (*table.Table, []string, error) {
	chunk, err := asCategories(chunk, s.Categories)
	if err != nil {
		return nil, nil, err
	}
	labels, err := labelsOf(chunk, target)
	if err != nil {
		return nil, nil, err
	}
	left, err := tr.setAside(chunk, labels.Name(), s)
	if err = cmp.Or(model.CheckLabels(chunk, labels.Name(), labels.Floats(), s.Metric), err); err != nil {
		return nil, nil, err
	}
	inputs, err := chunk.Select(left...)
	if err != nil {
		return nil, nil, err
	}
	return chunk, left, cmp.Or(dense.Map(inputs.Columns(), (*table.Column).Err)...)
}

func asCategories(t *table.Table, names []string) (*table.Table, error) {
	if len(names) == 0 {
		return t, nil
	}
	fields := make([]table.Field, len(names))
	for i, name := range names {
		column, err := t.Column(name)
		if err != nil {
			return nil, err
		}
		fields[i] = table.Field{Name: column.Name(), Kind: table.Text}
	}
	texts, err := t.Conform(fields)
	if err != nil {
		return nil, err
	}
	return t.With(texts.Columns()...)
}

// labelsOf returns the target column, if it can be learned.
func labelsOf(t *table.Table, target string) (*table.Column, error) {
	column, err := t.Column(target)
	if err != nil {
		return nil, fmt.Errorf("the target is missing: %w", err)
	}
	if err := column.Err(); err != nil {
		return nil, err
	}
	filled := dense.Where(t.Len(), func(row int) bool { return !column.Blank(row) })
	if len(filled) > 0 && column.Kind() != table.Number {
		// Among a few numbers, a word that recurs makes a category: name the word.
		filled = filled[max(0, slices.IndexFunc(filled, func(row int) bool { return strings.Trim(column.Text(row), "0123456789.,- ") != "" })):]
		return nil, fmt.Errorf("%s: the target %q holds %s such as %q, and must hold numbers",
			t.Where(filled[0]), column.Name(), column.Kind(), column.Text(filled[0]))
	}
	if row := slices.IndexFunc(column.Floats(), func(y float64) bool { return math.Abs(y) > model.LargestLabel }); row >= 0 {
		return nil, fmt.Errorf("%s: the target %q is %s, beyond the limit of %g: blank it or rescale the column",
			t.Where(row), column.Name(), column.Text(row), model.LargestLabel)
	}
	return column, nil
}

// setAside notes the columns that the options give another job, and returns the names of the rest.
func (tr *training) setAside(t *table.Table, target string, s *Settings) ([]string, error) {
	jobs := map[string]string{}
	assign := func(job string, names ...string) error {
		for _, name := range names {
			column, err := t.Column(name)
			switch {
			case name == "":
				continue
			case err != nil:
				return err
			case column.Name() == target:
				return fmt.Errorf("the target %q cannot also be %s", target, job)
			}
			jobs[column.Name()] = job
		}
		return nil
	}
	var clock string
	if s.Time != "" {
		column, err := t.Column(s.Time)
		if err != nil {
			return nil, err
		}
		if err := column.Err(); err != nil {
			return nil, err
		}
		if column.Kind() == table.Text {
			return nil, fmt.Errorf("%sthe time column %q holds text such as %q, and must hold dates or numbers", model.At(t), column.Name(), column.Text(0))
		}
		if column.Kind() == table.Number {
			clock = s.Time
		}
	}
	_, missing := t.Select(s.Keep...)
	if len(s.Keep) == 0 {
		missing = nil
	}
	if err := errors.Join(missing, assign("the time of each row", clock), assign("ignored, as asked", s.Ignore...),
		assign("the group of each row", s.Group), assign("your model's predictions", s.Prediction)); err != nil {
		return nil, err
	}
	var left []string
	tr.decisions = nil
	for _, name := range t.Names() {
		if job, ok := jobs[name]; ok {
			tr.decisions = append(tr.decisions, model.Decision{Column: name, Use: job})
		} else if name != target {
			left = append(left, name)
		}
	}
	if len(left) == 0 {
		return nil, fmt.Errorf("%sthere is no column to learn %q from", model.At(t), target)
	}
	return left, nil
}
