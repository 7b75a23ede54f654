package linalg

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"
)

// longestSweep covers every remainder of the widest unrolled loop, twice.
const longestSweep = 110

// guardedVector is guarded for a slice. Its check runs when the test ends.
func guardedVector(t *testing.T, values []float64) []float64 {
	if len(values) == 0 {
		return nil
	}
	m, check := guarded(t, mat.NewDense(1, len(values), values))
	t.Cleanup(check)
	return m.RawRowView(0)
}

func TestVectorKernelsMatchGonum(t *testing.T) {
	eachKernelSet(t, func(t *testing.T) {
		random := seeded(3)
		for n := range longestSweep {
			x, y := guardedVector(t, normals(random, n)), guardedVector(t, normals(random, n))
			if got, want := Dot(x, y), floats.Dot(x, y); !(math.Abs(got-want) < 1e-13) {
				t.Fatalf("Dot of %d is %v, want %v", n, got, want)
			}
			want := floats.AddScaledTo(make([]float64, n), y, -1.5, x)
			if Axpy(y, -1.5, x); !floats.EqualApprox(y, want, 1e-15) {
				t.Fatalf("Axpy of %d is %v, want %v", n, y, want)
			}
		}
	})
}

func TestMinFindsTheLeastInAnyPlace(t *testing.T) {
	eachKernelSet(t, func(t *testing.T) {
		if got := Min(nil); !math.IsInf(got, 1) {
			t.Fatalf("Min of nothing is %v", got)
		}
		for n := 1; n < longestSweep; n++ {
			// Lower values lie on both sides of x.
			x := slices.Concat([]float64{-1}, slices.Repeat([]float64{7}, n), make([]float64, 8))[1 : n+1]
			for i := range x {
				x[i] = 2
				if got := Min(x); got != 2 {
					t.Fatalf("Min of %v is %v", x, got)
				}
				x[i] = 7
			}
		}
	})
}

func TestMatrixTimesVectorMatchesGonum(t *testing.T) {
	eachKernelSet(t, func(t *testing.T) {
		for _, shape := range [][2]int{{1, 1}, {13, 37}, {taskEntries/200 + 5, 201}} {
			random := seeded(4)
			a, _ := guarded(t, randomMatrix(random, shape[0], shape[1]))
			x, y := guardedVector(t, normals(random, shape[1])), guardedVector(t, normals(random, shape[0]))
			xs, ys := mat.NewDense(len(x), 1, x), mat.NewDense(len(y), 1, y)
			MulVec(y, a, x)
			requireClose(t, "MulVec", ys, gonumMul(a, xs), 1e-12)
			TMulVec(x, a, y)
			requireClose(t, "TMulVec", xs, gonumMul(a.T(), ys), 1e-10)
		}
	})
}

// referenceExp squares exp(x/2), since math.Exp overflows early on some CPUs.
func referenceExp(x float64) float64 {
	if x < -708 {
		return 0
	}
	return math.Exp(x/2) * math.Exp(x/2)
}

func referenceDecay(sq float64) float64 { return referenceExp(-math.Sqrt(3 * max(sq, 0))) }

func referenceMatern(sq float64) float64 {
	if referenceDecay(sq) == 0 {
		return 0
	}
	return (1 + math.Sqrt(3*max(sq, 0))) * referenceDecay(sq)
}

var elementwise = []struct {
	name string
	call func(dst, x []float64)
	want func(x float64) float64
}{
	{"Exp", Exp, referenceExp},
	{"Gaussian", Gaussian, func(sq float64) float64 { return referenceExp(-max(sq, 0) / 2) }},
	{"Matern", func(dst, sq []float64) { Matern(dst, nil, sq) }, referenceMatern},
	{"Matern with decay", func(dst, sq []float64) { Matern(dst, make([]float64, len(sq)), sq) }, referenceMatern},
	{"decay", func(decay, sq []float64) { Matern(make([]float64, len(sq)), decay, sq) }, referenceDecay},
}

func awkwardArguments() []float64 {
	values := []float64{
		0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -math.MaxFloat64,
		5e-324, -1e-300, -707.99, -708, -708.01, -709, -745, -746, 709, 709.5, 709.78, 709.79, 710, 711,
		1415.9, 1416.1, 167087, 167089, 1e18, -1e18,
	}
	random := seeded(5)
	for range 3000 {
		values = append(values, random.NormFloat64()*math.Pow(10, 7*random.Float64()-2))
	}
	return values
}

func TestExponentialsMatchMath(t *testing.T) {
	x := awkwardArguments()
	eachKernelSet(t, func(t *testing.T) {
		for _, f := range elementwise {
			got := guardedVector(t, x)
			f.call(got, x)
			for i, g := range got {
				want := f.want(x[i])
				if agrees := scalar.Same(g, want) || math.Abs(g/want-1) < 2e-15; !agrees {
					t.Errorf("%s(%v) = %v, want %v", f.name, x[i], g, want)
				}
			}
			// A value's result must not depend on its place, or on working in place.
			for n := range longestSweep {
				inPlace := guardedVector(t, x[n:2*n])
				if f.call(inPlace, inPlace); !floats.Same(inPlace, got[n:2*n]) {
					t.Fatalf("%s of %d in place is %v, want %v", f.name, n, inPlace, got[n:2*n])
				}
			}
		}
	})
}

func TestKernelsAreExactlyOneAtDistanceZero(t *testing.T) {
	eachKernelSet(t, func(t *testing.T) {
		for _, f := range elementwise {
			x := []float64{0}
			if f.call(x, x); x[0] != 1 {
				t.Errorf("%s(0) = %v", f.name, x[0])
			}
		}
	})
}
