package tds

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// A Source is what the paper calls sample access. A [Distribution] makes
// examples up, and a [Sample] hands out its own.
type Source interface {
	// Inputs returns the number of columns, d.
	Inputs() int
	// Draw returns n independent examples, the same ones for the same seed.
	Draw(n int, seed uint64) (Sample, error)
}

// A KnownSource may know its moments exactly, as Algorithm 2 assumes of the
// training side.
type KnownSource interface {
	Source
	// Moments returns a function like [Distribution.Moment], or nil.
	Moments() func(powers []int) float64
}

// A Sample holds examples, a row of X for each. Y is nil without labels.
type Sample struct {
	X *mat.Dense
	Y []float64
}

// Len returns the number of rows.
func (s Sample) Len() int { return dense.Len(s.X) }

// Inputs returns the number of columns.
func (s Sample) Inputs() int { return dense.Width(s.X) }

// Column returns a copy of column j, counted from 0.
func (s Sample) Column(j int) []float64 { return mat.Col(nil, j, s.X) }

// Draw returns n of the rows in random order, none of them twice.
func (s Sample) Draw(n int, seed uint64) (Sample, error) {
	if err := cmp.Or(atLeast("the number of rows", n, 1), s.check("the sample")); err != nil {
		return Sample{}, err
	}
	if n > s.Len() {
		return Sample{}, fmt.Errorf("tds: %d rows were asked of a sample of %d: lower the sizes in the settings", n, s.Len())
	}
	rows := rand.New(rand.NewPCG(seed, 0)).Perm(s.Len())[:n]
	drawn := Sample{X: dense.Take(s.X, rows)}
	if s.Y != nil {
		drawn.Y = dense.Pick(s.Y, rows)
	}
	return drawn, nil
}

func (s Sample) rows(lo, hi int) Sample {
	part := Sample{X: dense.Rows(s.X, lo, hi)}
	if s.Y != nil {
		part.Y = s.Y[lo:hi]
	}
	return part
}

// norms returns each row's distance from the origin.
func (s Sample) norms() []float64 {
	norms := make([]float64, s.Len())
	for i := range norms {
		norms[i] = floats.Norm(s.X.RawRowView(i), 2)
	}
	return norms
}

func (s Sample) check(name string) error {
	if s.Len() == 0 {
		return fmt.Errorf("tds: %s has no rows", name)
	}
	if s.Y != nil && len(s.Y) != s.Len() {
		return fmt.Errorf("tds: %s has %d rows and %d labels: give a label for each row", name, s.Len(), len(s.Y))
	}
	for i := range s.Len() {
		for j, value := range s.X.RawRowView(i) {
			if !stats.Finite(value) {
				return fmt.Errorf("tds: row %d, column %d of %s is %v: fill it in or drop the row", i+1, j+1, name, value)
			}
		}
		if s.Y != nil && !stats.Finite(s.Y[i]) {
			return fmt.Errorf("tds: the label in row %d of %s is %v: fill it in or drop the row", i+1, name, s.Y[i])
		}
	}
	return nil
}

func (s Sample) checkLabelled(name string) error {
	if s.Len() > 0 && s.Y == nil {
		return fmt.Errorf("tds: %s has no labels: set Sample.Y, or use Distribution.Labelled", name)
	}
	return s.check(name)
}

func sameInputs(train, test Source) error {
	if train == nil || test == nil {
		return errors.New("tds: a source is nil: give one for training and one for test")
	}
	if train.Inputs() != test.Inputs() {
		return fmt.Errorf("tds: the training side has %d columns and the test side %d: give both the same", train.Inputs(), test.Inputs())
	}
	return atLeast("the number of columns", train.Inputs(), 1)
}

func checkPair(train, test Sample) error {
	return cmp.Or(train.check("the training sample"), test.check("the test sample"), sameInputs(train, test))
}

// drawBoth draws n rows from each side, and drops any test labels. The training
// rows do not depend on the test source.
func drawBoth(train, test Source, n int, seed uint64) (labelled, unlabelled Sample, err error) {
	if d, ok := test.(Distribution); ok {
		d.Y = nil // to save making them
		test = d
	}
	seeds := rand.NewPCG(seed, 1)
	if labelled, err = train.Draw(n, seeds.Uint64()); err != nil {
		return Sample{}, Sample{}, fmt.Errorf("%w (on the training side)", err)
	}
	if unlabelled, err = test.Draw(n, seeds.Uint64()); err != nil {
		return Sample{}, Sample{}, fmt.Errorf("%w (on the test side)", err)
	}
	unlabelled.Y = nil
	if labelled.Len() != n || unlabelled.Len() != n {
		return Sample{}, Sample{}, fmt.Errorf("tds: asked for %d rows each, the sources gave %d and %d", n, labelled.Len(), unlabelled.Len())
	}
	return labelled, unlabelled, cmp.Or(
		labelled.checkLabelled("the training sample"), unlabelled.check("the test sample"), sameInputs(labelled, unlabelled))
}
