package tds

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tds-learning/tds/tdsnb/kernel"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func near(t *testing.T, name string, got, want, relative float64) {
	t.Helper()
	if !(math.Abs(got-want) <= relative*math.Abs(want)) {
		t.Errorf("%s = %v, want %v", name, got, want)
	}
}

func teacher(x []float64) float64 { return math.Tanh(2*x[0] - x[len(x)-1]) }

// disc is a labelled distribution well inside the unit ball.
func disc() Distribution { return Ball(2).Scaled(0.6).Labelled(teacher, 0.02) }

// onLine has no second input to speak of.
func onLine(d Distribution) Distribution {
	return d.Changed(func(_ *rand.Rand, x []float64) { x[1] = x[0] / 3 })
}

func kernelParameters() KernelParameters {
	return KernelParameters{Kernel: kernel.Multinomial{Degree: 3}, Epsilon: 0.1, Delta: 0.05, R: 1, M: 1, B: Number(50)}
}

func kernelSettings() KernelSettings {
	return KernelSettings{Reference: 80, Verification: 5000, Threshold: 1.5}
}

func momentParameters() MomentParameters {
	return MomentParameters{Epsilon: 0.1, Delta: 0.05, Degree: 3, M: 1}
}

func momentSettings() MomentSettings {
	return MomentSettings{Samples: 10_000, MomentDegree: 6, Tolerance: 0.02, B: 10}
}
