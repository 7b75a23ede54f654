package nets

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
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

// A Model is a network with the names and the scaling of its columns, so that it
// takes tables. [Fit], [ReadModel] and [NewModel] make one.
type Model struct {
	// Network is for reading. Another needs a scaling of its own, and so a new Model.
	Network *Network
	// Scale turns an ε of the network into the target's units.
	Scale float64

	made    *Network // the one that the scaling belongs to
	columns []string
	scaling Scaling
}

// Scaling is how a network saw its table, as a StandardScaler keeps it: each input
// as (x − mean)/scale, and the target likewise. The zero value changes nothing.
type Scaling struct {
	Means, Scales           []float64 // an entry for each column, or nil
	TargetMean, TargetScale float64
}

// NewModel returns the model of a network whose inputs are the named columns, in
// that order.
func NewModel(network *Network, columns []string, s Scaling) (*Model, error) {
	if network == nil {
		return nil, errors.New("no network was given")
	}
	d := network.Inputs()
	if s.Means = slices.Clone(s.Means); s.Means == nil {
		s.Means = make([]float64, d)
	}
	if s.Scales = slices.Clone(s.Scales); s.Scales == nil {
		s.Scales = slices.Repeat([]float64{1}, d)
	}
	if len(columns) != d || len(s.Means) != d || len(s.Scales) != d {
		return nil, fmt.Errorf("the network takes %d inputs, but there are %d column names, %d means and %d scales; give one of each for every input",
			d, len(columns), len(s.Means), len(s.Scales))
	}
	seen := map[string]bool{}
	for j, name := range columns {
		if seen[table.Fold(name)] {
			return nil, fmt.Errorf("column %q is named twice; give each input a name of its own", name)
		}
		seen[table.Fold(name)] = true
		if err := checkScale(fmt.Sprintf("column %q", name), s.Means[j], s.Scales[j]); err != nil {
			return nil, err
		}
	}
	s.TargetScale = cmp.Or(s.TargetScale, 1)
	if err := checkScale("the target", s.TargetMean, s.TargetScale); err != nil {
		return nil, err
	}
	return &Model{Network: network, Scale: s.TargetScale, made: network, columns: slices.Clone(columns), scaling: s}, nil
}

func checkScale(what string, mean, scale float64) error {
	if stats.Finite(mean) && positive(scale) {
		return nil
	}
	return fmt.Errorf("%s has the mean %v and the scale %v; both must be finite, and the scale above 0", what, mean, scale)
}

// Columns returns the names of the inputs, in the network's order.
func (m *Model) Columns() []string { return slices.Clone(m.columns) }

// Scaling returns a copy of the scaling.
func (m *Model) Scaling() Scaling {
	s := m.scaling
	s.Means, s.Scales = slices.Clone(s.Means), slices.Clone(s.Scales)
	return s
}

// Fit trains a network to predict the target from all the table's other
// columns, which must be as [Rows] asks. The network sees each input, and gives
// the target, in standard deviations from the training rows' mean.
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
	means, deviations := spreads(x)
	standardise(x, means, deviations)
	centre, scale := spreads(labels)
	standardise(labels, centre, scale)
	network, err := Train(x, labels.RawMatrix().Data, settings)
	if err != nil {
		return nil, err
	}
	return NewModel(network, inputs.Names(), Scaling{means, deviations, centre[0], scale[0]})
}

// Rows returns a table's rows as the network sees them.
func (m *Model) Rows(t *table.Table) (*mat.Dense, error) {
	if m == nil || m.made == nil || m.Network != m.made {
		return nil, errors.New("the model does not know the columns and the scaling of its Network; make it with nets.ReadModel or nets.NewModel")
	}
	x, err := Rows(t, m.columns...)
	if err != nil {
		return nil, err
	}
	standardise(x, m.scaling.Means, m.scaling.Scales)
	return x, nil
}

// Predict returns a prediction for each row, in the target's units. It suits
// tdsnb.WithPredictor.
func (m *Model) Predict(t *table.Table) ([]float64, error) {
	x, err := m.Rows(t)
	if err != nil {
		return nil, err
	}
	return m.predictScaled(x)
}

func (m *Model) predictScaled(x *mat.Dense) ([]float64, error) {
	outputs, err := m.Network.Predict(x)
	for i, v := range outputs {
		outputs[i] = m.scaling.TargetMean + m.Scale*v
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
