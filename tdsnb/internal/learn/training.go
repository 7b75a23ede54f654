package learn

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/table"
)

const (
	fewestRows = 30
	// mostRows is the size of the sample that a larger table is fitted on. The fit's
	// landmarks, not its rows, limit its accuracy by then.
	mostRows = 50_000
)

// training is the labelled rows that a model is fitted on, with their columns told apart.
type training struct {
	rows, inputs *table.Table
	target       *table.Column
	labelled     int     // rows that have a label, before any sampling
	low, high    float64 // of all their labels
	group, clock *table.Column
	decisions    []model.Decision
	notes        []string // on how the file was read
}

func newTraining(t *table.Table, target string, s *Settings) (*training, error) {
	if t == nil {
		return nil, errors.New("the training table is nil")
	}
	t, err := asCategories(t, s.Categories)
	if err != nil {
		return nil, err
	}
	labels, err := labelsOf(t, target)
	if err != nil {
		return nil, err
	}
	vouched := slices.ContainsFunc(s.Keep, func(name string) bool { kept, _ := t.Column(name); return kept == labels })
	if err := cmp.Or(encode.CheckLabels(t, labels, vouched), model.CheckLabels(t, labels.Name(), labels.Floats(), s.Metric)); err != nil {
		return nil, err
	}
	tr := &training{notes: t.Notes()}
	left, err := tr.setAside(t, labels.Name(), s)
	if err != nil {
		return nil, err
	}
	// By name, so that the order of the columns changes nothing.
	slices.SortFunc(left, func(a, b string) int {
		return cmp.Or(strings.Compare(table.Fold(a), table.Fold(b)), strings.Compare(a, b))
	})
	inputs, err := t.Select(left...)
	if err != nil {
		return nil, err
	}
	for _, column := range inputs.Columns() { // before sampling could hide a bad cell
		if err := column.Err(); err != nil {
			return nil, err
		}
	}

	labelled := dense.Where(t.Len(), func(row int) bool { return !labels.Blank(row) })
	values := dense.Pick(labels.Floats(), labelled)
	tr.labelled, tr.low, tr.high = len(labelled), floats.Min(values), floats.Max(values)
	if tr.rows = t; len(labelled) < t.Len() {
		tr.rows = t.Take(labelled)
	}
	if tr.labelled > mostRows {
		tr.rows = tr.rows.Sample(mostRows, s.Seed)
	}
	tr.inputs, _ = tr.rows.Select(left...)
	tr.target, _ = tr.rows.Column(target)
	if y := tr.target.Floats(); floats.Min(y) == floats.Max(y) {
		return nil, fmt.Errorf("%sthe target %q is constant (%g), so there is nothing to learn", model.At(t), labels.Name(), y[0])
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
	if len(filled) < fewestRows {
		return nil, fmt.Errorf("%stoo few rows: %d have a value of %q, and at least %d are needed", model.At(t), len(filled), column.Name(), fewestRows)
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
