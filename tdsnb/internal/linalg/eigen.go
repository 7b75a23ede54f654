package linalg

// The largest eigenvalue comes from the method of Lanczos, in O(n²) a step. That
// method can only err on the low side, by settling on a lesser eigenvalue when
// its start holds too little of the top eigenvector. So the answer θ is checked:
// no eigenvalue of a exceeds σ if σ·I - a has a Cholesky factor, and σ is taken
// just above θ. In the rare case that it has none, a full decomposition decides.

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"
)

const (
	// eigenMargin is the relative gap between θ and σ.
	eigenMargin = 1e-10
	// residualLimit ends the iteration. It is well below the margin, so that
	// clusters are resolved and the check passes.
	residualLimit = 1e-13
)

// TopEigen returns the largest eigenvalue of the symmetric positive
// semidefinite matrix a, to a relative error of 1e-10, and a unit eigenvector
// for it. If a holds NaN or an infinity, the value is +Inf, which is a safe bound.
func TopEigen(a *mat.Dense) (value float64, vector []float64) {
	mustMatch(a.Dims())
	n, _ := a.Dims()
	// Dividing by the largest entry rules out overflow and underflow, and makes
	// the top eigenvalue at least 1.
	var scale float64
	for i := range n {
		for _, v := range a.RawRowView(i) {
			if size := math.Abs(v); size > scale || math.IsNaN(size) {
				scale = size
			}
		}
	}
	switch {
	case scale == 0:
		return 0, lanczosStart(n)
	case math.IsNaN(scale) || math.IsInf(scale, 1):
		return math.Inf(1), lanczosStart(n)
	}
	scaled := divided(a, scale)
	value, vector = lanczos(scaled)
	if !spectrumIsBelow(scaled, value+eigenMargin*max(value, 1)) {
		value, vector = topEigenDense(divided(a, scale))
	}
	return value * scale, vector
}

func divided(a *mat.Dense, divisor float64) *mat.Dense {
	quotient := mat.DenseCopyOf(a)
	data := quotient.RawMatrix().Data
	for i := range data {
		data[i] /= divisor
	}
	return quotient
}

// lanczosStart returns a fixed unit vector that favours no direction.
func lanczosStart(n int) []float64 {
	random, start := rand.New(rand.NewPCG(1, 2)), make([]float64, n)
	for i := range start {
		start[i] = random.NormFloat64()
	}
	return normalized(start)
}

func normalized(x []float64) []float64 {
	floats.Scale(1/floats.Norm(x, 2), x)
	return x
}

// lanczos builds an orthonormal basis in which a is tridiagonal, until the top
// eigenpair of that tridiagonal matrix is one of a.
func lanczos(a *mat.Dense) (value float64, vector []float64) {
	n, _ := a.Dims()
	basis := [][]float64{lanczosStart(n)}
	var diagonal, beside []float64
	for k, nextCheck := 1, 1; ; k++ {
		next := make([]float64, n)
		MulVec(next, a, basis[k-1])
		diagonal = append(diagonal, Dot(next, basis[k-1]))
		// The second pass removes what rounding left behind in the first.
		for range 2 {
			for _, q := range slices.Backward(basis) {
				Axpy(next, -Dot(next, q), q)
			}
		}
		norm := floats.Norm(next, 2)
		if exhausted := k == n || norm <= residualLimit; exhausted || k == nextCheck {
			value, weights := topEigenTridiagonal(diagonal, beside)
			if exhausted || norm*weights[k-1] <= residualLimit*max(value, 1) {
				vector = make([]float64, n)
				for i, q := range basis {
					Axpy(vector, weights[i], q)
				}
				return value, vector
			}
			nextCheck += 4 + k/4
		}
		basis, beside = append(basis, normalized(next)), append(beside, norm)
	}
}

// topEigenTridiagonal needs positive entries beside the diagonal. The top
// eigenvector is then positive, so inverse iteration from all ones finds it.
func topEigenTridiagonal(diagonal, beside []float64) (value float64, vector []float64) {
	var lapack gonum.Implementation
	n := len(diagonal)
	pivots, multipliers := slices.Clone(diagonal), slices.Clone(beside)
	lapack.Dsterf(n, pivots, multipliers)
	value = pivots[n-1]

	floats.ScaleTo(pivots, -1, diagonal)
	floats.AddConst(value+residualLimit*max(value, 1), pivots)
	floats.ScaleTo(multipliers, -1, beside)
	vector = slices.Repeat([]float64{1}, n)
	if !lapack.Dpttrf(n, pivots, multipliers) {
		return math.NaN(), vector // fails every check, so the full decomposition decides
	}
	for range 4 {
		lapack.Dpttrs(n, 1, pivots, multipliers, vector, 1)
		normalized(vector)
	}
	return value, vector
}

// spectrumIsBelow reports whether every eigenvalue of a is below bound. It spoils a.
func spectrumIsBelow(a *mat.Dense, bound float64) bool {
	v := viewOf(a)
	for i := range v.rows {
		floats.Scale(-1, v.row(i)[i:])
		v.row(i)[i] += bound
	}
	return factorUpper(v)
}

// Eigenvalues returns all the eigenvalues of the symmetric a, largest first, or nil
// if they cannot be found. It takes O(n³) time.
func Eigenvalues(a *mat.Dense) []float64 {
	n, _ := a.Dims()
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(n, mat.DenseCopyOf(a).RawMatrix().Data), false) {
		return nil
	}
	values := eigen.Values(nil)
	slices.Reverse(values)
	return values
}

// topEigenDense needs a to be no slice of a wider matrix.
func topEigenDense(a *mat.Dense) (value float64, vector []float64) {
	n, _ := a.Dims()
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(n, a.RawMatrix().Data), true) {
		return math.Inf(1), lanczosStart(n)
	}
	return eigen.RawValues()[n-1], mat.Col(nil, n-1, eigen.RawQ())
}
