package linalg

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
)

// withSpectrum returns a matrix whose i-th eigenvalue is spectrum(i). Its
// eigenvectors are the columns of directions, made orthogonal from left to right.
func withSpectrum(directions *mat.Dense, spectrum func(i int) float64) *mat.Dense {
	var qr mat.QR
	var q, weighted mat.Dense
	qr.Factorize(directions)
	qr.QTo(&q)
	weighted.Apply(func(_, j int, v float64) float64 { return v * spectrum(j) }, &q)
	a := gonumMul(&weighted, q.T())
	mirrorUpper(viewOf(a))
	return a
}

func requireEigenpair(t failer, a *mat.Dense, value float64, vector []float64, want float64) {
	t.Helper()
	if !(math.Abs(value-want) <= 1e-10*want) {
		t.Fatalf("value is %v, want %v", value, want)
	}
	if norm := floats.Norm(vector, 2); !(math.Abs(norm-1) < 1e-12) {
		t.Fatalf("the vector has norm %v", norm)
	}
	var stretched mat.Dense
	column := mat.NewDense(len(vector), 1, vector)
	stretched.Scale(value, column)
	requireClose(t, "a·vector", gonumMul(a, column), &stretched, 1e-10*want)
}

func checkTopEigen(t failer, a *mat.Dense, want float64) {
	t.Helper()
	slice, _ := guarded(t, a)
	value, vector := TopEigen(slice)
	requireEigenpair(t, slice, value, vector, want)
}

func TestEigenvaluesOfASliceComeLargestFirst(t *testing.T) {
	a, _ := guarded(t, mat.NewDense(3, 3, []float64{2, 1, 0, 1, 2, 0, 0, 0, -4}))
	if got := Eigenvalues(a); !floats.EqualApprox(got, []float64{3, 1, -4}, 1e-14) {
		t.Errorf("got %v", got)
	}
}

func TestTopEigenOnHardSpectra(t *testing.T) {
	const n = 120
	for name, spectrum := range map[string]func(i int) float64{
		"zero":          func(int) float64 { return 0 },
		"identity":      func(int) float64 { return 1 },
		"rank one":      func(i int) float64 { return float64(max(1-i, 0)) },
		"rank five":     func(i int) float64 { return float64(max(5-i, 0)) },
		"repeated top":  func(i int) float64 { return 1 / float64(1+i/10) },
		"tight cluster": func(i int) float64 { return 1 - 1e-9*float64(i) },
		"barely above":  func(i int) float64 { return 1 + 1e-9*float64(max(1-i, 0)) },
		"close pair":    func(i int) float64 { return 1/float64(1+i/2) - 1e-8*float64(i) },
		"crowded top":   func(i int) float64 { return 1 - math.Pow(float64(i)/n, 4) },
		"huge":          func(i int) float64 { return 1e300 / float64(1+i) },
		"tiny":          func(i int) float64 { return 1e-290 / float64(1+i) },
	} {
		t.Run(name, func(t *testing.T) {
			a := withSpectrum(randomMatrix(seeded(6), n, n), spectrum)
			checkTopEigen(t, a, spectrum(0))
			// The slow fallback must not be what gets these right.
			if top := spectrum(0); top > 0 {
				a = divided(a, top)
				value, vector := lanczos(a)
				requireEigenpair(t, a, value, vector, 1)
				if !spectrumIsBelow(a, value+eigenMargin) {
					t.Error("the right value failed its check")
				}
			}
		})
	}
}

func TestTopEigenWhenTheStartIsALesserEigenvector(t *testing.T) {
	const n = 40
	directions := randomMatrix(seeded(7), n, n)
	directions.SetCol(0, lanczosStart(n))
	a := withSpectrum(directions, func(i int) float64 { return 1 + 1e-8*float64(i) })
	if value, _ := lanczos(a); value > 1+1e-12 {
		t.Fatalf("the iteration was meant to stall at 1, but reached %v", value)
	}
	checkTopEigen(t, a, 1+1e-8*(n-1))
}

func TestTopEigenIsTheSquaredTopSingularValue(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(1, 50)
		x := randomMatrix(seeded(rapid.Uint64().Draw(t, "seed")), size.Draw(t, "rows"), size.Draw(t, "cols"))
		var svd mat.SVD
		if !svd.Factorize(x, mat.SVDNone) {
			t.Fatal("no singular values")
		}
		checkTopEigen(t, gonumMul(x.T(), x), math.Pow(svd.Values(nil)[0], 2))
	})
}

func TestTopEigenOfNonFiniteMatrixIsInfinite(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		if value, _ := TopEigen(mat.NewDense(2, 2, []float64{1, bad, bad, 5})); !math.IsInf(value, 1) {
			t.Errorf("with %v, the value is %v", bad, value)
		}
	}
}
