package tdsnb

import (
	"cmp"

	"github.com/tds-learning/tds/tdsnb/internal/cellstore"
	"github.com/tds-learning/tds/tdsnb/internal/learn"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/table"
)

// Learn fits a model of the target from the table's other columns, and measures its
// errors on held-out rows. Rows with no label are left out. Print the model to see
// how each column was used.
//
// The rows are a [table.Table], or a [table.File] of any length: a random 100,000 are fitted.
func Learn(train table.Source, target string, options ...LearnOption) (*Model, error) {
	s, err := newLearnSettings(options)
	if err := cmp.Or(err, checkSource(train, "training table")); err != nil {
		return nil, err
	}
	report := s.reporter()
	defer report.Finish()
	learned, err := cellstore.Model(train, target, &s.Settings, func() (*model.Model, error) {
		return learn.Learn(s.ctx, train, target, &s.Settings, report)
	})
	if err != nil {
		return nil, err
	}
	return newModel(learned), nil
}
