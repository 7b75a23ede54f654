package linalg

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// eachKernelSet runs a test or a benchmark on every set that this CPU supports.
func eachKernelSet[T interface{ Run(string, func(T)) bool }](t T, run func(T)) {
	for _, set := range supported {
		using(set, func() { t.Run(set.name, run) })
	}
}

func using(set kernelSet, do func()) {
	defer func(before kernelSet) { active = before }(active)
	active = set
	do()
}

// failer is what testing.T and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func normals(random *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = random.NormFloat64()
	}
	return values
}

func randomMatrix(random *rand.Rand, rows, cols int) *mat.Dense {
	return mat.NewDense(rows, cols, normals(random, rows*cols))
}

// guardBits is a signalling NaN. It spoils any result that reads it, and any
// arithmetic on it, even adding zero, changes its bits.
const guardBits = 0x7ff0_0000_dead_beef

// guarded copies m into the middle of a larger matrix of guard values. The
// function that it returns fails the test if any of those has changed.
func guarded(t failer, m mat.Matrix) (inner *mat.Dense, check func()) {
	const above, before, after = 1, 3, 10
	rows, cols := m.Dims()
	stride := before + cols + after
	data := make([]float64, (above+rows+after)*stride)
	for i := range data {
		data[i] = math.Float64frombits(guardBits)
	}
	inner = mat.NewDense(len(data)/stride, stride, data).Slice(above, above+rows, before, before+cols).(*mat.Dense)
	inner.Copy(m)
	return inner, func() {
		t.Helper()
		for at, v := range data {
			i, j := at/stride-above, at%stride-before
			if (i < 0 || i >= rows || j < 0 || j >= cols) && math.Float64bits(v) != guardBits {
				t.Fatalf("wrote %v at (%d, %d), outside a %d × %d matrix", v, i, j, rows, cols)
			}
		}
	}
}

func requireClose(t failer, what string, got, want mat.Matrix, tolerance float64) {
	t.Helper()
	rows, cols := want.Dims()
	for i := range rows {
		for j := range cols {
			if g, w := got.At(i, j), want.At(i, j); !(math.Abs(g-w) <= tolerance) {
				t.Fatalf("%s: entry (%d, %d) of %d × %d is %v, want %v", what, i, j, rows, cols, g, w)
			}
		}
	}
}

func lowerPart(m *mat.Dense) *mat.Dense {
	rows, _ := m.Dims()
	for i := range rows {
		clear(m.RawRowView(i)[i+1:])
	}
	return m
}

func gonumMul(a, b mat.Matrix) *mat.Dense {
	var result mat.Dense
	result.Mul(a, b)
	return &result
}
