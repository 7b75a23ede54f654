package sheet

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/metric"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/pass"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

// Joined is a batch with late labels in its target column.
type Joined struct {
	table.Source
	// Given is how many labels the file has.
	Given int

	key     table.Field
	model   *model.Model
	ownToo  bool // the batch's own labels count, where no late one does
	labels  map[string]float64
	matched atomic.Int64
}

// Join joins a file's labels to a batch's rows by a key. A late label takes the place of any that a row has.
func Join(ctx context.Context, t *pass.Test, batch table.Source, late *table.Table, key string) (*Joined, error) {
	field, keys, err := readKeys(ctx, t.Model, batch, late, key)
	if err != nil {
		return nil, err
	}
	j := &Joined{Source: batch, key: field, model: t.Model, ownToo: !t.Settings.NoLabels, labels: map[string]float64{}}
	labels, err := t.Model.LabelsIn(late, t.Settings.Metric)
	if err == nil && labels == nil {
		_, err = late.Column(t.Model.Target)
	}
	if err != nil {
		return nil, err
	}
	for row, label := range labels {
		if math.IsNaN(label) {
			continue
		}
		if keys.Blank(row) {
			return nil, fmt.Errorf("%s: the label has no %q to join it by", late.Where(row), key)
		}
		name := keyOf(keys, row)
		if earlier, repeated := j.labels[name]; repeated && earlier != label {
			return nil, fmt.Errorf("%s: %s %s has two labels, %g and %g: keep one", late.Where(row), key, words.Quote(keys.Text(row)), earlier, label)
		}
		j.labels[name] = label
	}
	j.Given = len(j.labels)
	return j, nil
}

// Matched returns how many of the labels found a row, once the batch has been read.
func (j *Joined) Matched() int { return int(j.matched.Load()) }

// Scan implements [table.Source].
func (j *Joined) Scan(ctx context.Context, fields []table.Field, visit func(*table.Table) error) error {
	used := map[string]string{} // where each label found its row
	err := j.Source.Scan(ctx, fields, func(chunk *table.Table) error {
		conformed, err := chunk.Conform([]table.Field{j.key})
		if err != nil {
			return err
		}
		keys, labels := conformed.Columns()[0], slices.Repeat([]float64{math.NaN()}, chunk.Len())
		if j.ownToo {
			own, err := j.model.LabelsIn(chunk, metric.RMSE)
			if copy(labels, own); err != nil {
				return err
			}
		}
		for _, row := range dense.Where(chunk.Len(), func(row int) bool { return !keys.Blank(row) }) {
			key := keyOf(keys, row)
			if label, found := j.labels[key]; found {
				if first, repeated := used[key]; repeated {
					return fmt.Errorf("%s: %s %s is also in %s, so its label cannot be joined: choose a key that names one row", chunk.Where(row), j.key.Name, words.Quote(keys.Text(row)), first)
				}
				labels[row], used[key] = label, chunk.Where(row)
			}
		}
		if chunk, err = chunk.With(table.Numbers(j.model.Target, labels)); err != nil {
			return err
		}
		return visit(chunk)
	})
	if err == nil {
		j.matched.Store(int64(len(used)))
	}
	return err
}
