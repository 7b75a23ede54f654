package capacity

import (
	"fmt"
	"math"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/theory/internal/round"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

// A theorem is one of the paper's results, for one settled class.
type theorem struct {
	Bound
	rows    func(epsilon float64) float64
	epsilon func(rows float64) float64
	// failedAt gives a condition that a number of rows breaks, or "". It may be nil.
	failedAt func(rows float64) string
	factors  []factor // of an upper bound
	// widest is the largest margin that a lower bound may claim. An open constant
	// that is set too high could pass it.
	widest float64
}

// A factor is one of the numbers whose product, over ε, a bound squares.
type factor struct {
	name  string
	value float64
}

func product(factors []factor) float64 {
	all := 1.0
	for _, f := range factors {
		all *= f.value
	}
	return all
}

// theorems returns the paper's results, upper bounds first.
func (c Class) theorems() []theorem {
	free := c.free()
	return []theorem{c.theorem2(), c.theorem4(), c.theorem5(), c.theorem6(), c.theorem7(), free.theorem1(), free.theorem3(), free.corollary1(), c.theorem8()}
}

// atEpsilon returns the bound as rows for an ε.
func (t theorem) atEpsilon(epsilon float64) Bound {
	if !t.Applies() {
		return t.Bound
	}
	return t.at(t.rows(epsilon), epsilon)
}

// atRows returns the bound as an ε for some rows.
func (t theorem) atRows(rows float64) Bound {
	if !t.Applies() {
		return t.Bound
	}
	return t.at(rows, t.epsilon(rows))
}

func (t theorem) at(rows, epsilon float64) Bound {
	if t.failedAt != nil {
		t.Failed = t.failedAt(rows)
	}
	if t.Applies() && t.UpToConstant && t.Kind == Lower {
		t.Failed = unless(epsilon <= t.widest, "ε of at most %.3g, half the most that two outputs differ", round.Down(t.widest, 3))
	}
	if t.Applies() && !stats.Finite(rows+epsilon) {
		t.Failed = "its value is past 10³⁰⁸"
	}
	if t.Applies() {
		t.Rows, t.Epsilon = rows, epsilon
	}
	return t.Bound
}

func squared(x float64) float64 { return x * x }

// rounding keeps a count that is whole on paper from being off by one.
const rounding = 1e-13

func roundUp(x float64) float64 {
	if whole := math.Floor(x); x-whole <= rounding*x {
		return max(1, whole)
	}
	return math.Ceil(x)
}

func roundDown(x float64) float64 {
	if whole := math.Ceil(x); whole-x <= rounding*x {
		return whole
	}
	return math.Floor(x)
}

// unless returns "" if a condition holds, and otherwise says what is needed.
func unless(holds bool, format string, args ...any) string {
	if holds {
		return ""
	}
	return "needs " + fmt.Sprintf(format, args...)
}

func (c Class) unlessShallow() string {
	return unless(c.Depth == 2, "one hidden layer, not %d", c.Depth-1)
}

func (c Class) unlessLinearOutput() string {
	return unless(c.Pooling == nets.NoPooling || c.Pooling == nets.AveragePooling, "a linear output or average pooling")
}

func (c Class) unlessRoom() string {
	return unless(c.Radius > 0, "a radius beyond what the constant inputs take up")
}

func (c Class) unlessConvolution() string { return unless(c.Patches != nil, "a convolution") }

func (c Class) unlessDense() string {
	return unless(c.Patches == nil, "free weights, not a shared filter")
}

func (c Class) unlessCentred() string {
	return unless(c.Activation.At(0) == 0, "σ(0) = 0, not %.3g; use the activation's Centred method", c.Activation.At(0))
}

func (c Class) unlessReLU() string {
	beta, ok := c.Activation.Threshold()
	return unless(ok && beta == 0, "the ReLU")
}
