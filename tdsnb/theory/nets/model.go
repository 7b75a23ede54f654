package nets

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/table"
)

// Rows returns the named columns of a table as a network's input rows, or all
// its columns if none is named. They must hold numbers, with no blanks.
func Rows(t *table.Table, columns ...string) (*mat.Dense, error) {
	if t == nil || t.Len() == 0 {
		return nil, errors.New("the table has no rows")
	}
	if len(columns) == 0 {
		columns = t.Names()
	}
	x := mat.NewDense(t.Len(), len(columns), nil)
	for j, name := range columns {
		column, err := t.Column(name)
		if err != nil {
			return nil, err
		}
		if err := column.Err(); err != nil {
			return nil, err
		}
		if column.Kind() != table.Number {
			return nil, fmt.Errorf("column %q holds %v, but a network takes numbers; encode it or leave it out", name, column.Kind())
		}
		if row := firstNotFinite(column.Floats()); row >= 0 {
			return nil, fmt.Errorf("%s: column %q has no number; fill it or leave the row out", t.Where(row), name)
		}
		x.SetCol(j, column.Floats())
	}
	return x, nil
}

// A Model is a network that was trained on a table. The network sees each input,
// and gives the target, in standard deviations from the training rows' mean.
type Model struct {
	Network *Network
	// Scale is the target's standard deviation. It turns an ε of the network into
	// the target's units.
	Scale float64

	columns           []string
	means, deviations []float64
	centre            float64
}

// Fit trains a network to predict the target from all the table's other
// columns, which must be as [Rows] asks.
func Fit(t *table.Table, target string, settings Training) (*Model, error) {
	labels, err := Rows(t, target)
	if err != nil {
		return nil, err
	}
	if len(t.Names()) == 1 {
		return nil, fmt.Errorf("the table has no column but %q; a network needs inputs", target)
	}
	inputs, err := t.Drop(target)
	if err != nil {
		return nil, err
	}
	x, err := Rows(inputs)
	if err != nil {
		return nil, err
	}
	m := &Model{columns: inputs.Names()}
	m.means, m.deviations = spreads(x)
	standardise(x, m.means, m.deviations)
	centre, scale := spreads(labels)
	standardise(labels, centre, scale)
	m.centre, m.Scale = centre[0], scale[0]
	if m.Network, err = Train(x, labels.RawMatrix().Data, settings); err != nil {
		return nil, err
	}
	return m, nil
}

// Rows returns a table's rows as the network sees them.
func (m *Model) Rows(t *table.Table) (*mat.Dense, error) {
	x, err := Rows(t, m.columns...)
	if err != nil {
		return nil, err
	}
	standardise(x, m.means, m.deviations)
	return x, nil
}

// Predict returns a prediction for each row, in the target's units.
func (m *Model) Predict(t *table.Table) ([]float64, error) {
	x, err := m.Rows(t)
	if err != nil {
		return nil, err
	}
	outputs, err := m.Network.Predict(x)
	for i, v := range outputs {
		outputs[i] = m.centre + m.Scale*v
	}
	return outputs, err
}

// spreads returns each column's mean and standard deviation. A constant column
// gets a deviation of 1.
func spreads(x *mat.Dense) (means, deviations []float64) {
	_, columns := x.Dims()
	for j := range columns {
		mean, deviation := stat.PopMeanStdDev(mat.Col(nil, j, x), nil)
		if column := x.ColView(j); mat.Min(column) == mat.Max(column) {
			deviation = 1
		}
		means, deviations = append(means, mean), append(deviations, deviation)
	}
	return means, deviations
}

func standardise(x *mat.Dense, means, deviations []float64) {
	x.Apply(func(_, j int, v float64) float64 { return (v - means[j]) / deviations[j] }, x)
}
