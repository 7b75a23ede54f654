package regress

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
	"github.com/tds-learning/tds/tdsnb/internal/nearest"
)

// jitter is added to the diagonal of the landmarks' Gram matrix.
const jitter = 1e-6

// likelihoodGradient differentiates the loss that the metric is learned by. The
// first m rows of u serve as landmarks. With K the Matérn kernel between rows and
// landmarks, M that between landmarks, A = KᵀK + λM and α = A⁻¹Kᵀy, the loss is
//
//	n/2·log yᵀ(y − Kα) + β/2·(log|A| − log|λM|).
//
// β is the complexity weight: at 1 the loss is the marginal likelihood.
// It sets du to the gradient in u, and returns the derivative in log λ and the noise, yᵀ(y − Kα)/n.
func likelihoodGradient(du, u *mat.Dense, y []float64, m int, ridge, complexityWeight float64) (byRidge, noise float64, err error) {
	n := dense.Len(u)
	scratch, release := dense.Scratch(3*n, m)
	defer release()
	k, decay, pull := dense.Rows(scratch, 0, n), dense.Rows(scratch, n, 2*n), dense.Rows(scratch, 2*n, 3*n)
	nearest.New(dense.Rows(u, 0, m)).Squared(k, u)
	values := k.RawMatrix().Data
	linalg.Matern(values, decay.RawMatrix().Data, values)

	gram, a := mat.DenseCopyOf(dense.Rows(k, 0, m)), mat.NewDense(m, m, nil)
	dense.AddDiagonal(gram, jitter)
	linalg.Axpy(a.RawMatrix().Data, ridge, gram.RawMatrix().Data)
	linalg.AddGram(a, k)
	system, err := moments.NewWhitener(a, 0)
	if err != nil {
		return 0, 0, err
	}
	prior, err := moments.NewWhitener(gram, 0)
	if err != nil {
		return 0, 0, err
	}
	aInverse, gramInverse := system.Inverse(), prior.Inverse()

	target, residual := make([]float64, m), make([]float64, n)
	linalg.TMulVec(target, k, y)
	alpha := system.Solve(target)
	linalg.MulVec(residual, k, alpha)
	floats.SubTo(residual, y, residual)
	noise = max(linalg.Dot(y, residual)/float64(n), 1e-12)

	// pull becomes ∂loss/∂K over β, with ∂loss/∂M folded into the landmarks' own
	// rows, times the kernel's decay: ∂k/∂u = −3·decay·(u − z).
	linalg.Mul(pull, k, aInverse)
	byRidge = -complexityWeight * float64(m) / 2
	for i := range m {
		row := pull.RawRowView(i)
		linalg.Axpy(row, ridge*alpha[i]/noise/complexityWeight/2, alpha)
		linalg.Axpy(row, ridge/2, aInverse.RawRowView(i))
		linalg.Axpy(row, -0.5, gramInverse.RawRowView(i))
		byRidge += ridge / 2 * (alpha[i]*linalg.Dot(gram.RawRowView(i), alpha)/noise +
			complexityWeight*linalg.Dot(gram.RawRowView(i), aInverse.RawRowView(i)))
	}
	for i := range n {
		row := pull.RawRowView(i)
		linalg.Axpy(row, -residual[i]/noise/complexityWeight, alpha)
		floats.Mul(row, decay.RawRowView(i))
	}
	pullTogether(du, u, pull)
	du.Scale(3*complexityWeight, du)
	return byRidge, noise, nil
}

// pullTogether sets each row of du to the sum of its differences to the rows of u that it
// is paired with, weighted by pull. Row i is paired with each landmark j, and j with i.
func pullTogether(du, u, pull *mat.Dense) {
	n, m, d := dense.Len(u), dense.Width(pull), dense.Width(u)
	scratch, release := dense.Scratch(2*n+m, d+1)
	defer release()
	// With a column of ones, the same products sum the weights.
	places, towardsLandmarks, towardsRows := dense.Rows(scratch, 0, n), dense.Rows(scratch, n, 2*n), dense.Rows(scratch, 2*n, 2*n+m)
	for i := range n {
		copy(places.RawRowView(i), u.RawRowView(i))
		places.Set(i, d, 1)
	}
	linalg.Mul(towardsLandmarks, pull, dense.Rows(places, 0, m))
	linalg.TMul(towardsRows, pull, places)
	floats.Add(towardsLandmarks.RawMatrix().Data[:m*(d+1)], towardsRows.RawMatrix().Data[:m*(d+1)])
	for i := range n {
		sums := towardsLandmarks.RawRowView(i)
		floats.AddScaledTo(du.RawRowView(i), sums[:d], -sums[d], u.RawRowView(i))
	}
}
