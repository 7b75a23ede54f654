package tdsnb

import (
	"github.com/tds-learning/tds/tdsnb/internal/cellstore"
	"github.com/tds-learning/tds/tdsnb/internal/learn"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/table"
)

// Learn fits a model of the target from the table's other columns, and measures its
// errors on held-out rows. Rows with no label are left out. Print the model to see
// how each column was used.
func Learn(train *table.Table, target string, options ...LearnOption) (*Model, error) {
	s, err := newLearnSettings(options)
	if err != nil {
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
