package main

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/table"
)

// changed returns rows with a new value in each cell of a column, given the old one and the column's standard deviation.
func changed(rows *table.Table, name string, value func(row int, old, spread float64) float64) (*table.Table, error) {
	column, err := rows.Column(name)
	if err != nil {
		return nil, err
	}
	old, spread := column.Floats(), stat.StdDev(stats.Sorted(column.Floats()), nil)
	return rows.With(table.Numbers(name, dense.Map(dense.Range(len(old)), func(row int) float64 { return value(row, old[row], spread) })))
}

// repeatWithOwnModel repeats the latest study for a user's model: a polynomial that was fitted
// to half of the training rows. One more batch has predictions that stray.
func (p *planner) repeatWithOwnModel() error {
	const column = "guess"
	s := *p.latest()
	fitted, held := s.train.Split(0.5, p.draw())
	users, err := tdsnb.Learn(fitted, s.target, append(s.options, tdsnb.WithMethod(tdsnb.Moments))...)
	predicted := func(rows *table.Table) *table.Table {
		predictions, failure := users.Predict(rows)
		if err = cmp.Or(err, failure); err == nil {
			rows, err = rows.With(table.Numbers(column, predictions))
		}
		return rows
	}
	s.name, s.options = s.name+", a user's model", append(slices.Clip(s.options), tdsnb.WithPrediction(column))
	s.train, s.control, s.batches = predicted(held), predicted(s.control), slices.Clone(s.batches)
	for i := range s.batches {
		s.batches[i].rows = predicted(s.batches[i].rows)
	}
	if err == nil {
		p.studies = append(p.studies, s)
		p.add(staged, "predictions + 1 sd", column)(changed(s.control, column, func(_ int, old, spread float64) float64 { return old + spread }))
	}
	return err
}

// copyRows learns from rough copies of each of a few rows, as of repeated measurements, and tests other rows.
// Its control rows are more such copies.
func (p *planner) copyRows(rows *table.Table) (err error) {
	const copies, roughness = 10, 0.1 // of a standard deviation
	few, others := rows.Split(0.5, p.draw())
	few = few.Sample(mostTrain/copies, p.draw())
	all, rng := few.Take(slices.Repeat(dense.Range(few.Len()), copies)), rand.New(rand.NewPCG(p.draw(), 0))
	for _, column := range few.Columns() {
		if column.Kind() == table.Number && err == nil {
			all, err = changed(all, column.Name(), func(_ int, old, spread float64) float64 { return old + roughness*spread*rng.NormFloat64() })
		}
	}
	if err == nil {
		p.begin("rough copies", all)
		p.add(staged, "other rows", "")(others, nil)
	}
	return err
}

// drift gives the rows twelve periods, in each of which the target rises by a tenth of its standard deviation, and learns from six.
func (p *planner) drift(rows *table.Table) error {
	const periods, column = 12, "period"
	rows = rows.Sample(periods*fullBatch, p.draw())
	period := func(row int) float64 { return float64(row % periods) }
	rows, err := changed(rows, p.target, func(row int, old, spread float64) float64 { return old + period(row)*spread/10 })
	if err == nil {
		rows, err = rows.With(table.Numbers(column, dense.Map(dense.Range(rows.Len()), period)))
	}
	if err != nil {
		return err
	}
	during := func(from, to float64) *table.Table {
		return rows.Take(dense.Where(rows.Len(), func(row int) bool { return from <= period(row) && period(row) <= to }))
	}
	p.begin("a drift", during(0, 5))
	p.latest().options = []tdsnb.LearnOption{tdsnb.WithTime(column)}
	p.add(staged, "the next period", "")(during(6, 6), nil)
	p.add(staged, "six periods on", "")(during(11, 11), nil)
	return nil
}
