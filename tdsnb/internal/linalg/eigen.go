package linalg

import "gonum.org/v1/gonum/mat"

// TopEigen returns the largest eigenvalue of the symmetric positive
// semidefinite matrix a, and a unit eigenvector for it.
func TopEigen(a *mat.Dense) (value float64, vector []float64) {
	n, _ := a.Dims()
	var eigen mat.EigenSym
	eigen.Factorize(mat.NewSymDense(n, mat.DenseCopyOf(a).RawMatrix().Data), true)
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	return eigen.Values(nil)[n-1], mat.Col(nil, n-1, &vectors)
}
