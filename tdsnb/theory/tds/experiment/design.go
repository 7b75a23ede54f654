package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/tds-learning/tds/tdsnb/kernel"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
	"github.com/tds-learning/tds/tdsnb/theory/tds"
)

const (
	inputs  = 3
	sigma   = 0.01 // of the label noise
	epsilon = 0.03
	// limit is opt + λ + 5ε. The teacher is in the class and the noise has mean 0,
	// so opt = σ and λ = 2σ exactly.
	limit = 3*sigma + 5*epsilon
	// reach is the radius of the ball that matters, in standard deviations.
	reach = 5
	// Columns 1 and 2 nearly agree, so that training says little about x₁ − x₂.
	correlation = 0.99
)

// A design is one algorithm set to learn one class.
type design struct {
	name    string
	class   nets.Class
	learner learner
}

// A learner is one of the algorithms, with its parameters and settings.
type learner interface {
	fmt.Stringer // what is fitted
	settings() string
	algorithm() int
	// marginal returns uncorrelated inputs, and each one's standard deviation.
	marginal() (x tds.Distribution, spread float64)
	// learn runs the algorithm. A blind run accepts whatever the statistic is.
	learn(train, test tds.Source, m float64, seed uint64, blind bool) (decision, error)
	// fit runs the algorithm's regression step alone.
	fit(s tds.Sample, m float64) (*tds.Hypothesis, error)
}

type decision struct {
	hypothesis *tds.Hypothesis // nil after a rejection
	byRadius   bool
}

// designs returns the rows of the paper's Table 1, under each algorithm.
func designs() []design {
	// A sigmoid's argument reaches 3 on the ball that matters, which is wider under
	// Algorithm 2. Steeper teachers are too far from any polynomial of these degrees.
	layer := func(rowNorm float64) nets.Class {
		return nets.Class{Activation: nets.Sigmoid(), Inputs: inputs, Units: 3, Depth: 2, RowNorm: rowNorm, WeightSum: 3}
	}
	deep := func(rowNorm float64) nets.Class {
		return nets.Class{Activation: nets.Sigmoid(), Inputs: inputs, Units: 3, Depth: 3, RowNorm: rowNorm, WeightSum: 12}
	}
	relu := nets.SingleReLU(inputs)
	lipschitz := nets.LipschitzNets(nets.LeakyReLU(0.1), inputs, 3, 3, 6)
	return []design{
		{"Sigmoid layer", layer(3), spectral{kernel.Multinomial{Degree: 5}, 100}},
		{"Single ReLU", relu, spectral{kernel.Multinomial{Degree: 4}, 100}},
		{"Sigmoid net", deep(3), spectral{kernel.Composed{Degrees: []int{2, 2}}, 100}},
		{"Lipschitz net", lipschitz, spectral{kernel.Multinomial{Degree: 4}, 100}},
		{"Sigmoid layer", layer(1.8), matching{4, 4}},
		{"Single ReLU", relu, matching{4, 4}},
		{"Sigmoid net", deep(1.8), matching{4, 4}},
		{"Lipschitz net", lipschitz, matching{4, 4}},
	}
}

// correlated makes the training inputs of uncorrelated ones, and keeps their
// exact moments by the binomial theorem.
func correlated(d tds.Distribution) tds.Distribution {
	own := math.Sqrt(1 - correlation*correlation)
	mixed := d.Changed(func(_ *rand.Rand, x []float64) { x[1] = correlation*x[0] + own*x[1] })
	mixed.Moment = func(powers []int) (moment float64) {
		for k, n := 0, powers[1]; k <= n; k++ {
			weight := float64(combin.Binomial(n, k)) * math.Pow(correlation, float64(n-k)) * math.Pow(own, float64(k))
			moment += weight * d.Moment(append([]int{powers[0] + n - k, k}, powers[2:]...))
		}
		return moment
	}
	return mixed
}

// spectral is Algorithm 1, on the unit ball.
type spectral struct {
	kernel kernel.Kernel
	b      float64
}

var spectralSettings = tds.KernelSettings{Reference: 200, Verification: 10_000, Threshold: 4}

func (spectral) algorithm() int { return 1 }

func (spectral) marginal() (tds.Distribution, float64) {
	const spread = 1.0 / reach
	return tds.Ball(inputs).Scaled(spread * math.Sqrt(inputs+2)), spread
}

func (l spectral) String() string {
	return strings.TrimPrefix(fmt.Sprintf("%T%v", l.kernel, l.kernel), "kernel.")
}

func (l spectral) settings() string {
	s := spectralSettings
	return fmt.Sprintf("B = %g, m = %d, N = %d, ρ ≤ %g", l.b, s.Reference, s.Verification, s.Threshold)
}

func (l spectral) learn(train, test tds.Source, m float64, seed uint64, blind bool) (decision, error) {
	s := spectralSettings
	if s.Seed = seed; blind {
		s.Threshold = math.Inf(1)
	}
	r, err := tds.KernelMethod(train, test, tds.KernelParameters{Kernel: l.kernel, Epsilon: epsilon, Delta: 0.05, R: 1, M: m, B: tds.Number(l.b)}, s)
	if err != nil {
		return decision{}, err
	}
	return decision{r.Hypothesis, r.Spectrum == nil}, nil
}

func (l spectral) fit(s tds.Sample, m float64) (*tds.Hypothesis, error) {
	return tds.FitKernel(l.kernel, s, l.b, m)
}

// matching is Algorithm 2, on Gaussian inputs.
type matching struct {
	degree int
	b      float64
}

var matchingSettings = tds.MomentSettings{Samples: 100_000, Tolerance: 0.003}

func (matching) algorithm() int { return 2 }

func (matching) marginal() (tds.Distribution, float64) {
	// One Δ serves every degree. At this scale, the moments from degree 1 to 8
	// have about the same sampling noise.
	const spread = 1.0 / 3
	return tds.Gaussian(inputs).Scaled(spread), spread
}

func (l matching) String() string { return fmt.Sprint("degree ", l.degree) }

func (l matching) settings() string {
	s := matchingSettings
	return fmt.Sprintf("B = %g, %d rows, moments to degree %d, Δ = %g", l.b, s.Samples, 2*l.degree, s.Tolerance)
}

func (l matching) learn(train, test tds.Source, m float64, seed uint64, blind bool) (decision, error) {
	s := matchingSettings
	if s.Seed, s.MomentDegree, s.B = seed, 2*l.degree, l.b; blind {
		s.Tolerance = math.Inf(1)
	}
	r, err := tds.MomentMatching(train, test, tds.MomentParameters{Epsilon: epsilon, Delta: 0.05, Degree: l.degree, M: m}, s)
	if err != nil {
		return decision{}, err
	}
	return decision{hypothesis: r.Hypothesis}, nil
}

func (l matching) fit(s tds.Sample, m float64) (*tds.Hypothesis, error) {
	h, _, err := tds.FitPolynomial(s, l.degree, l.b, m)
	return h, err
}
