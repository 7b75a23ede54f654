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
// It sets du to the gradient in u, and returns the derivative in log λ.
func likelihoodGradient(du, u *mat.Dense, y []float64, m int, ridge, complexityWeight float64) (float64, error) {
	n, d := u.Dims()
	scratch, release := dense.Scratch(3*n, m)
	defer release()
	k, decay, pull := dense.Rows(scratch, 0, n), dense.Rows(scratch, n, 2*n), dense.Rows(scratch, 2*n, 3*n)
	landmarks := dense.Rows(u, 0, m)
	nearest.New(landmarks).Squared(k, u)
	values := k.RawMatrix().Data
	linalg.Matern(values, decay.RawMatrix().Data, values)

	gram := mat.DenseCopyOf(dense.Rows(k, 0, m))
	dense.AddDiagonal(gram, jitter)
	var a mat.Dense
	a.Scale(ridge, gram)
	linalg.AddGram(&a, k)
	system, err := moments.NewWhitener(&a, 0)
	if err != nil {
		return 0, err
	}
	prior, err := moments.NewWhitener(gram, 0)
	if err != nil {
		return 0, err
	}
	aInverse, gramInverse := system.Inverse(), prior.Inverse()

	target, residual := make([]float64, m), make([]float64, n)
	linalg.TMulVec(target, k, y)
	alpha := system.Solve(target)
	linalg.MulVec(residual, k, alpha)
	floats.SubTo(residual, y, residual)
	noise := max(linalg.Dot(y, residual)/float64(n), 1e-12)

	// pull becomes ∂loss/∂K over β, with ∂loss/∂M folded into the landmarks' own
	// rows, times the kernel's decay: ∂k/∂u = −3·decay·(u − z).
	linalg.Mul(pull, k, aInverse)
	byRidge := -complexityWeight * float64(m) / 2
	for i := range n {
		row := pull.RawRowView(i)
		linalg.Axpy(row, -residual[i]/noise/complexityWeight, alpha)
		if i < m {
			linalg.Axpy(row, ridge*alpha[i]/noise/complexityWeight/2, alpha)
			linalg.Axpy(row, ridge/2, aInverse.RawRowView(i))
			linalg.Axpy(row, -0.5, gramInverse.RawRowView(i))
			byRidge += ridge / 2 * (alpha[i]*linalg.Dot(gram.RawRowView(i), alpha)/noise +
				complexityWeight*linalg.Dot(gram.RawRowView(i), aInverse.RawRowView(i)))
		}
		for j, e := range decay.RawRowView(i) {
			row[j] *= e
		}
	}

	linalg.Mul(du, pull, landmarks)
	towardsRows := mat.NewDense(m, d, nil)
	linalg.TMul(towardsRows, pull, u)
	ones, rowSums, columnSums := make([]float64, n), make([]float64, n), make([]float64, m)
	floats.AddConst(1, ones)
	linalg.MulVec(rowSums, pull, ones[:m])
	linalg.TMulVec(columnSums, pull, ones)
	for i := range n {
		row := du.RawRowView(i)
		if i < m {
			floats.Add(row, towardsRows.RawRowView(i))
			rowSums[i] += columnSums[i]
		}
		linalg.Axpy(row, -rowSums[i], u.RawRowView(i))
	}
	du.Scale(3*complexityWeight, du)
	return byRidge, nil
}
