package nets

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// CheckInputs returns an error unless x has rows of the given length, all finite.
func CheckInputs(x *mat.Dense, inputs int) error {
	if err := checkMatrix("the input rows", x); err != nil {
		return err
	}
	if columns := dense.Width(x); columns != inputs {
		return fmt.Errorf("the input rows have %d columns, but the network takes %d", columns, inputs)
	}
	return nil
}

// checkMatrix returns an error, which begins with what, if m is empty or holds
// a value that is not finite.
func checkMatrix(what string, m mat.Matrix) error {
	d, isDense := m.(*mat.Dense)
	if m == nil || isDense && (d == nil || d.IsEmpty()) {
		return errors.New(what + " are missing")
	}
	rows, columns := m.Dims()
	if rows == 0 || columns == 0 {
		return errors.New(what + " are missing")
	}
	row := make([]float64, columns)
	for i := range rows {
		if j := firstNotFinite(mat.Row(row, i, m)); j >= 0 {
			return fmt.Errorf("%s hold %v at row %d, column %d; every value must be finite", what, row[j], i+1, j+1)
		}
	}
	return nil
}

func checkVector(what string, values []float64) error {
	if j := firstNotFinite(values); j >= 0 {
		return fmt.Errorf("%s hold %v at position %d; every value must be finite", what, values[j], j+1)
	}
	return nil
}

func checkActivations(activations []Activation) error {
	for _, a := range activations {
		if err := a.Err(); err != nil {
			return err
		}
	}
	return nil
}

func firstNotFinite(values []float64) int {
	return slices.IndexFunc(values, func(v float64) bool { return !stats.Finite(v) })
}
