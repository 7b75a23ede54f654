package capacity

import (
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

// A landscape is Σᵢ signs[i]·f(xᵢ), as a function of f's hidden weights.
type landscape interface {
	// start returns weights to begin from, which may lie outside the class.
	start(random *rand.Rand, attempt int) []*mat.Dense
	// project moves one layer's weights into the class.
	project(w *mat.Dense) error
	// climb returns the height at some weights, and the gradient for each layer.
	climb(weights []*mat.Dense) (height float64, gradient []*mat.Dense, err error)
}

// ascend returns the greatest height that projected gradient ascent reaches. A
// step is measured against the weights' own size. It doubles after a gain, and
// is taken back and shortened after a loss.
func ascend(land landscape, weights []*mat.Dense, steps int) (float64, error) {
	const longest, shortest, leastGain = 64, 1e-3, 1e-6
	visit := func(weights []*mat.Dense) (float64, []*mat.Dense, error) {
		for _, w := range weights {
			if err := land.project(w); err != nil {
				return 0, nil, err
			}
		}
		return land.climb(weights)
	}
	height, gradient, err := visit(weights)
	for length := 1.0; err == nil && steps > 0 && length > shortest; steps-- {
		trial := make([]*mat.Dense, len(weights))
		for layer, w := range weights {
			trial[layer] = mat.DenseCopyOf(w)
			if size := mat.Norm(gradient[layer], 2); size > 0 {
				linalg.Axpy(trial[layer].RawMatrix().Data, length*mat.Norm(w, 2)/size, gradient[layer].RawMatrix().Data)
			}
		}
		reached, slope, err := visit(trial)
		switch gain := reached - height; {
		case err != nil:
			return 0, err
		case math.Abs(gain) <= leastGain*math.Abs(height):
			return max(height, reached), nil
		case gain > 0:
			weights, height, gradient, length = trial, reached, slope, min(2*length, longest)
		default:
			length /= 4
		}
	}
	return height, err
}

// bestOutput returns the output layer of the given norm that agrees most with the
// signs, and that agreement. By Cauchy–Schwarz it lies along hiddenᵀ·signs.
func bestOutput(hidden *mat.Dense, signs []float64, norm float64) (output []float64, height float64) {
	output = make([]float64, dense.Width(hidden))
	linalg.TMulVec(output, hidden, signs)
	length := floats.Norm(output, 2)
	if length != 0 {
		floats.Scale(norm/length, output)
	}
	return output, norm * length
}

func randomMatrix(random *rand.Rand, rows, columns int, deviation float64) *mat.Dense {
	w := mat.NewDense(rows, columns, nil)
	w.Apply(func(_, _ int, _ float64) float64 { return deviation * random.NormFloat64() }, w)
	return w
}

// layers is the landscape of a fully connected class.
type layers struct {
	Class
	x     *mat.Dense
	signs []float64
}

// start is random. In the first two attempts one unit also points along the best
// linear function, each way, since a ReLU gets no gradient from rows where it is off.
func (l layers) start(random *rand.Rand, attempt int) []*mat.Dense {
	weights := []*mat.Dense{randomMatrix(random, l.Width, l.Inputs, l.tighter())}
	for range l.Depth - 2 {
		weights = append(weights, randomMatrix(random, l.Width, l.Width, l.tighter()))
	}
	if attempt < 2 {
		const lead = 10 // times the size of all the random weights
		direction, _ := bestOutput(l.x, l.signs, lead*mat.Norm(weights[0], 2))
		linalg.Axpy(weights[0].RawRowView(0), float64(1-2*attempt), direction)
	}
	return weights
}

func (l layers) climb(weights []*mat.Dense) (float64, []*mat.Dense, error) {
	output := mat.NewDense(1, l.Width, nil)
	all := make([]mat.Matrix, 0, l.Depth)
	for _, w := range weights {
		all = append(all, w)
	}
	all = append(all, output)
	network, err := nets.New(l.Activation, all...)
	if err != nil {
		return 0, nil, err
	}
	hidden, err := network.Hidden(l.x)
	if err != nil {
		return 0, nil, err
	}
	best, height := bestOutput(hidden, l.signs, l.Output)
	output.SetRow(0, best)
	if network, err = nets.New(l.Activation, all...); err != nil {
		return 0, nil, err
	}
	gradient, err := network.Gradient(l.x, l.signs)
	return height, gradient, err
}

// project finds the nearest matrix of the class. It keeps the singular vectors,
// and takes each singular value s to min(Spectral, t·s), for the largest t ≤ 1
// that the Frobenius limit allows.
func (l layers) project(w *mat.Dense) error {
	spectral, frobenius := l.limits()
	if size := mat.Norm(w, 2); min(size, frobenius) <= spectral {
		w.Scale(min(1, frobenius/size), w)
		return nil
	}
	tall := w
	if dense.Len(w) < dense.Width(w) {
		tall = mat.DenseCopyOf(w.T())
		defer func() { w.Copy(tall.T()) }()
	}
	rank := dense.Width(tall)
	gram := mat.NewDense(rank, rank, nil)
	linalg.AddGram(gram, tall)
	var eigen mat.EigenSym
	if !stats.Finite(mat.Trace(gram)) || !eigen.Factorize(mat.NewSymDense(rank, gram.RawMatrix().Data), true) {
		return errors.New("the weights have no singular values in floating point")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	turned := mat.NewDense(dense.Len(tall), rank, nil)
	linalg.Mul(turned, tall, &vectors)
	shares := shrinkage(eigen.Values(nil), spectral, frobenius)
	for i := range dense.Len(turned) {
		floats.Mul(turned.RawRowView(i), shares)
	}
	linalg.MulT(tall, turned, &vectors)
	return nil
}

// shrinkage returns the share of each singular value that a projection keeps,
// given their squares.
func shrinkage(squares []float64, spectral, frobenius float64) []float64 {
	shares := make([]float64, len(squares))
	fits := func(t float64) bool {
		total := 0.0
		for i, square := range squares {
			shares[i] = min(t, spectral/math.Sqrt(max(square, 0)))
			total += shares[i] * shares[i] * square
		}
		return total <= frobenius*frobenius
	}
	if fits(1) {
		return shares
	}
	low, high := 0.0, 1.0
	for range 64 {
		if middle := (low + high) / 2; fits(middle) {
			low = middle
		} else {
			high = middle
		}
	}
	fits(low)
	return shares
}

// filter is the landscape of a convolution, whose weights are one row.
type filter struct {
	Class
	x     *mat.Dense
	signs []float64
}

func (f filter) start(random *rand.Rand, _ int) []*mat.Dense {
	return []*mat.Dense{randomMatrix(random, 1, f.Patches.Size(), f.tighter())}
}

func (f filter) with(w *mat.Dense, output []float64) (*nets.Convolution, error) {
	return f.convolve(w.RawRowView(0), output)
}

// project shrinks the filter until it fits. That is not the nearest filter of the
// class, which has no closed form.
func (f filter) project(w *mat.Dense) error {
	convolution, err := f.with(w, make([]float64, f.Width))
	if err != nil {
		return err
	}
	spectral, frobenius := f.limits()
	norms := convolution.Norms()
	w.Scale(min(1, spectral/norms.Spectral, frobenius/norms.Frobenius), w)
	return nil
}

func (f filter) climb(weights []*mat.Dense) (float64, []*mat.Dense, error) {
	convolution, err := f.with(weights[0], make([]float64, f.Width))
	if err != nil {
		return 0, nil, err
	}
	if f.Pooling == nets.NoPooling {
		hidden, err := convolution.Hidden(f.x)
		if err != nil {
			return 0, nil, err
		}
		output, _ := bestOutput(hidden, f.signs, f.Output)
		if convolution, err = f.with(weights[0], output); err != nil {
			return 0, nil, err
		}
	}
	outputs, err := convolution.Predict(f.x)
	if err != nil {
		return 0, nil, err
	}
	if !stats.Within(math.MaxFloat64, outputs) {
		return 0, nil, errors.New("an output is not finite")
	}
	gradient, err := convolution.Gradient(f.x, f.signs)
	if err != nil {
		return 0, nil, err
	}
	return linalg.Dot(outputs, f.signs), []*mat.Dense{mat.NewDense(1, len(gradient), gradient)}, nil
}
