package nets

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// ReadModel reads scikit-learn's MLPRegressor, of any depth, from the file that
// this writes:
//
//	np.savez("net.npz", *mlp.coefs_, *mlp.intercepts_, activation=mlp.activation, columns=list(X.columns),
//	         mean=scaler.mean_, scale=scaler.scale_, rows=X[:5].astype(float), predictions=pipeline.predict(X[:5]))
//
// Leave out mean and scale if the inputs were not scaled, and add target_mean and
// target_scale if the target was. The rows and their predictions are optional too.
// With them, a model that does not predict what Python did is refused.
func ReadModel(path string) (*Model, error) {
	a, err := ReadNPZ(path)
	if err != nil {
		return nil, err
	}
	network, err := a.perceptron()
	if err != nil {
		return nil, err
	}
	columns, err := a.texts("columns", "columns=list(X.columns)")
	if err != nil {
		return nil, err
	}
	scaling, err := a.scaling()
	if err != nil {
		return nil, err
	}
	m, err := NewModel(network, columns, scaling)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if err := a.checkPredictions(m); err != nil {
		return nil, err
	}
	return m, nil
}

// modelArrays are the names that a model's file may have beside its layers'.
var modelArrays = []string{"activation", "columns", "mean", "scale", "target_mean", "target_scale", "rows", "predictions"}

// perceptron builds the network of the unnamed arrays, which savez calls arr_0,
// arr_1 and so on.
func (a *Arrays) perceptron() (*Network, error) {
	var unnamed []string
	for _, name := range a.names {
		if name == fmt.Sprint("arr_", len(unnamed)) {
			unnamed = append(unnamed, name)
		} else if !slices.Contains(modelArrays, name) {
			// A misspelt scale would otherwise be left out without a word.
			return nil, fmt.Errorf("%s has an array %q; after *mlp.coefs_ and *mlp.intercepts_, a model's file takes only %q", a.path, name, modelArrays)
		}
	}
	if len(unnamed) < 4 || len(unnamed)%2 != 0 {
		return nil, fmt.Errorf("%s has %d unnamed arrays; save *mlp.coefs_ and then *mlp.intercepts_, for at least one hidden layer", a.path, len(unnamed))
	}
	names, err := a.texts("activation", "activation=mlp.activation")
	if err != nil {
		return nil, err
	}
	activation, ok := map[string]Activation{"relu": ReLU(), "tanh": Tanh(), "logistic": Sigmoid(), "identity": Identity()}[names[0]]
	if !ok || len(names) > 1 {
		return nil, fmt.Errorf("%s has the activation %q; it must be one of relu, tanh, logistic and identity", a.path, names)
	}
	layers := make([]Layer, len(unnamed)/2)
	for i := range layers {
		layers[i] = Layer{Weights: unnamed[i], Bias: unnamed[len(layers)+i]}
	}
	return a.network(layers, func(_, byColumn []mat.Matrix) (*Network, error) { return New(activation, byColumn...) })
}

// texts returns an array of strings. how is the argument of savez that writes it.
func (a *Arrays) texts(name, how string) ([]string, error) {
	if texts := a.arrays[name].texts; len(texts) > 0 {
		return texts, nil
	}
	return nil, fmt.Errorf("%s has no strings under %q; save it with %s", a.path, name, how)
}

// optional is [Arrays.Values], and nil for an array that is not there.
func (a *Arrays) optional(name string) ([]float64, error) {
	if !slices.Contains(a.names, name) {
		return nil, nil
	}
	return a.Values(name)
}

func (a *Arrays) scaling() (Scaling, error) {
	var found [4][]float64
	for i, name := range []string{"mean", "scale", "target_mean", "target_scale"} {
		var err error
		if found[i], err = a.optional(name); err != nil {
			return Scaling{}, err
		}
	}
	if len(found[2]) > 1 || len(found[3]) > 1 {
		return Scaling{}, fmt.Errorf("%s: target_mean and target_scale must be one number each", a.path)
	}
	return Scaling{found[0], found[1], floats.Sum(found[2]), floats.Sum(found[3])}, nil
}

func (a *Arrays) checkPredictions(m *Model) error {
	rows, rowsErr := a.optional("rows")
	want, err := a.optional("predictions")
	if err := cmp.Or(rowsErr, err); err != nil || len(rows)+len(want) == 0 {
		return err
	}
	if len(rows) != len(want)*len(m.columns) {
		return errors.New(a.path + ": rows and predictions must come together, with a prediction for each row and a number for each column")
	}
	x := mat.NewDense(len(want), len(m.columns), rows)
	standardise(x, m.scaling.Means, m.scaling.Scales)
	got, err := m.predictScaled(x)
	if err != nil {
		return fmt.Errorf("%s: %w", a.path, err)
	}
	const rounding = 1e-4 // of a network that Python ran in float32
	tolerance := rounding * floats.Norm(want, math.Inf(1))
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tolerance) {
			return fmt.Errorf("%s: the network gives %.6g for saved row %d, and Python gave %.6g; save the mean and scale that were applied to the inputs and the target, and use no classifier or Poisson loss",
				a.path, got[i], i+1, want[i])
		}
	}
	return nil
}
