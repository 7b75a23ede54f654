package linalg

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func identity(n int) *mat.Dense {
	m := mat.NewDense(n, n, nil)
	for i := range n {
		m.Set(i, i, 1)
	}
	return m
}

func TestFactorAndInverseMatchGonum(t *testing.T) {
	eachKernelSet(t, func(t *testing.T) {
		for _, n := range []int{1, 2, 7, bandRows, bandRows + 1, 3*bandRows + 11} {
			x := randomMatrix(seeded(2), 2*n, n)
			original := gonumMul(x.T(), x)
			var oracle mat.Cholesky
			if !oracle.Factorize(mat.NewSymDense(n, original.RawMatrix().Data)) {
				t.Fatal("the test's matrix is singular")
			}
			a, _ := guarded(t, original)
			l, ok := Cholesky(a)
			if !ok {
				t.Fatalf("order %d was refused", n)
			}
			requireClose(t, "input", a, original, 0)
			requireClose(t, "factor", l, oracle.RawU().T(), 1e-11)

			l, _ = guarded(t, l)
			inverse := InvertLower(l)
			requireClose(t, "l times its inverse", gonumMul(l, inverse), identity(n), 1e-12)
			requireClose(t, "inverse's triangle", inverse, lowerPart(mat.DenseCopyOf(inverse)), 0)
		}
	})
}

func TestCholeskyIsAccurateWhenNearlySingular(t *testing.T) {
	const n = 200
	a := mat.NewDense(n, n, nil)
	a.Apply(func(i, j int, _ float64) float64 { return math.Exp(-float64((i-j)*(i-j)) / (n * n)) }, a)
	for i := range n {
		a.Set(i, i, 1+1e-12)
	}
	eachKernelSet(t, func(t *testing.T) {
		l, ok := Cholesky(a)
		if !ok {
			t.Fatal("refused")
		}
		requireClose(t, "l·lᵀ", gonumMul(l, l.T()), a, 1e-14)
	})
}

func TestCholeskyRefusesWhatIsNotPositiveDefinite(t *testing.T) {
	const n = 2*bandRows + 5
	for _, c := range []struct {
		i, j  int
		value float64
	}{
		{0, 0, 0}, {n - 1, n - 1, -1}, {3, n - 2, 1.01},
		{5, 5, math.NaN()}, {3, n - 1, math.NaN()}, {n - 1, n - 1, math.Inf(1)}, {0, n - 1, math.Inf(-1)},
	} {
		a := identity(n)
		a.Set(c.i, c.j, c.value)
		a.Set(c.j, c.i, c.value)
		if _, ok := Cholesky(a); ok {
			t.Errorf("accepted %v at (%d, %d)", c.value, c.i, c.j)
		}
	}
}
