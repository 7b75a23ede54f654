package regress

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

func ripples(x []float64) float64 { return 2 * math.Sin(3*x[0]) * math.Sin(3*x[1]) * math.Sin(3*x[2]) }

// Each patch is solved again here without the group's rows, with gonum alone.
func TestAGroupThatSpansPatchesIsHeldOutOfEach(t *testing.T) {
	const ridge = 0.3
	data, k := noisyData(2200, 3, 1, ripples), kernel.Matern{}
	data.Within = true
	whole, err := kernelSystem(k, dense.Head(data.X, 10), data.X, data.Y, 0, nil).solve(ridge)
	if err != nil {
		t.Fatal(err)
	}
	group := dense.Range(40)
	patches, missed := fitPatches(k, whole, data, [][]int{group})
	refit := func(p Patch, members, hidden []int, row int) float64 {
		kept := slices.DeleteFunc(slices.Clone(members), func(row int) bool { return slices.Contains(hidden, row) })
		phi, gram := kernel.Features(p.features, dense.Take(data.X, kept)), kernel.Features(p.features, p.Landmarks)
		dense.AddDiagonal(gram, jitter)
		var a mat.Dense
		var target, weights mat.VecDense
		a.Mul(phi.T(), phi)
		gram.Scale(patchRidge*ridge, gram)
		a.Add(&a, gram)
		target.MulVec(phi.T(), mat.NewVecDense(len(kept), dense.Pick(data.Y, kept)))
		if err := weights.SolveVec(&a, &target); err != nil {
			t.Fatal(err)
		}
		return data.Y[row] - mat.Dot(kernel.Features(p.features, dense.Take(data.X, []int{row})).RowView(0), &weights)
	}
	var checked int
	for p, members := range patches.members(data.X) {
		if row := members[0]; row < len(group) {
			apart, within := refit(patches[p], members, group, row), refit(patches[p], members, []int{row}, row)
			if checked++; math.Abs(missed.apart[row]-apart) > 1e-5 || math.Abs(missed.within[row]-within) > 1e-5 {
				t.Errorf("row %d: %v and %v, want %v and %v", row, missed.apart[row], missed.within[row], apart, within)
			}
		}
	}
	if checked < 3 {
		t.Errorf("the group is in only %d patches", checked)
	}
}

func TestPatchesErrAsMuchOnFreshRowsAsWhenHeldOut(t *testing.T) {
	fresh := noisyData(20_000, 3, 99, ripples)
	for _, n := range []int{3000, 12_000} { // two folds, and one
		fit, err := Kernel(t.Context(), noisyData(n, 3, 1, ripples), kernel.Matern{})
		if err != nil {
			t.Fatal(err)
		}
		truth := floats.Distance(fresh.Y, fit.Predict(fresh.X), 2) / math.Sqrt(float64(len(fresh.Y)))
		if ratio := stats.RMS(fit.Errors) / truth; fit.Patches == nil || ratio < 0.94 || ratio > 1.06 {
			t.Errorf("%d rows, %d patches: held-out errors are %.3f times those on fresh rows", n, len(fit.Patches), ratio)
		}
	}
}

func TestPatchesDependOnNeitherCoresNorCompany(t *testing.T) {
	data := noisyData(5000, 3, 1, ripples)
	fitOn := func(cores int) *Fit {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		fit, err := Kernel(t.Context(), data, kernel.Matern{})
		if err != nil || fit.Patches == nil {
			t.Fatal("no patches: ", err)
		}
		return fit
	}
	one, many := fitOn(1), fitOn(7)
	together := one.Predict(data.X)
	if !slices.Equal(together, many.Predict(data.X)) || !slices.Equal(one.Errors, many.Errors) {
		t.Error("the fits differ")
	}
	for _, row := range dense.Stride(len(together), 50) {
		if alone := one.Predict(dense.Rows(data.X, row, row+1))[0]; math.Abs(alone-together[row]) > 1e-9 {
			t.Errorf("row %d gets %v alone, and %v among the others", row, alone, together[row])
		}
	}
	if one.Patches[1].Weights = one.Patches[1].Weights[1:]; many.Restore(3, kernel.Matern{}) != nil || one.Restore(3, kernel.Matern{}) == nil {
		t.Error("a sound model must be restored, and one with a short patch refused")
	}
}
