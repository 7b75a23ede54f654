// Package ceiling bounds a model's error on a batch, as a list of terms, and decides its status.
//
// It needs two passes. The first gives landmarks. The second adds every row to a
// [Summary], and keeps a fair sample. Both merge across threads or machines.
package ceiling

import (
	"math"
	"sync"

	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/spectral"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// Settings are the choices in a test.
type Settings struct {
	Confidence, Limit      float64
	Seed                   uint64
	RandomLabels, NoLabels bool
	Kernel                 kernel.Kernel `cbor:"-"` // nil for the model's own kind of features
}

// A Judge tests batches against a reference. It is safe for concurrent use.
type Judge struct {
	*risk.Reference
	Fixed    func() (*spectral.Fixed, error)
	profiles func() []profile
}

// NewJudge returns a judge, which prepares itself on first use.
func NewJudge(ref *risk.Reference) *Judge {
	j := &Judge{Reference: ref, Fixed: sync.OnceValues(func() (*spectral.Fixed, error) { return spectral.NewFixed(ref) })}
	j.profiles = sync.OnceValue(j.newProfiles)
	return j
}

// A Ceiling is the bound on some rows' error.
type Ceiling struct {
	Rows, Far int
	FarRows   []int // the positions of a few
	Terms     Terms
	// Shifted reports whether the inputs differ by more than chance.
	Shifted bool
	// Rho is the spectral test's ratio, and Growth the factor by which it and sparseness raise the loss.
	Rho, Growth float64
	// LossVariance is that of one row's loss, relative to the square of its mean.
	LossVariance float64
}

// Value returns the ceiling, in the target's units.
func (c *Ceiling) Value() float64 { return math.Sqrt(c.Terms.Loss()) }

// Estimate returns the error to expect.
func (c *Ceiling) Estimate() float64 {
	return math.Sqrt(max(0, c.Terms.Loss(Baseline, Mix, Prediction)))
}

// A batch is what the terms read.
type batch struct {
	*Judge
	Settings
	*spectral.Comparison
	summary *Summary
	drawn   sample.Rows
	ceiling *Ceiling
}

func (b *batch) add(kind Kind, column int, loss float64) {
	if loss != 0 || kind == Baseline {
		b.ceiling.Terms = append(b.ceiling.Terms, Term{kind, column, loss})
	}
}

// Bound returns the ceiling of the rows that were summed, given a fair sample of them.
func (j *Judge) Bound(features *spectral.Features, summary *Summary, drawn sample.Rows, s Settings) (*Ceiling, error) {
	comparison, err := features.Compare(summary.Moments, s.Seed)
	if err != nil {
		return nil, err
	}
	c := &Ceiling{Rows: summary.Moments.Rows, Far: summary.Far, FarRows: summary.FarRows, Rho: comparison.Rho}
	b := &batch{j, s, comparison, summary, drawn, c}
	if c.Shifted, err = b.shifted(); err != nil {
		return nil, err
	}
	b.add(Baseline, risk.NoColumn, j.Baseline()*j.Baseline())
	// The growth multiplies the terms before it.
	for _, term := range []func(){b.mix, b.sampling, b.growth, b.far, b.prediction} {
		term()
	}
	return c, b.shuffled()
}

// BoundRows makes both passes over rows that are in memory, with so many of them as landmarks.
func (j *Judge) BoundRows(rows, landmarks sample.Rows, s Settings) (*Ceiling, error) {
	features, err := spectral.NewFeatures(j.Reference, landmarks.X, s.Kernel)
	if err != nil {
		return nil, err
	}
	summary := j.NewSummary(features)
	j.Add(summary, features, rows)
	return j.Bound(features, summary, rows, s)
}

func (b *batch) shifted() (bool, error) {
	// A few rows in a new direction hardly move the means, and ρ sees them.
	const enoughRows, beyondChance = 30, 2
	fixed, err := b.Fixed()
	if err != nil {
		return false, err
	}
	shifted, err := spectral.Shifted(fixed.Phi, fixed.Of(b.drawn.X), b.Clustering, b.Seed)
	return shifted || b.ceiling.Rows >= enoughRows && b.Rho > beyondChance*b.Chance || b.late(), err
}
