package capacity

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/theory/internal/round"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

// A Shattering is a set of points that a class can label in every way
// (Definition 1). For any labels it builds a network of the class whose output is
// at least Level + Margin on the points labelled true, and at most Level − Margin
// on the others.
type Shattering struct {
	Theorem       string
	Class         Class
	Points        *mat.Dense
	Level, Margin float64

	build func(labels []bool) (*Labelling, error)
}

// A Labelling is the network that a [Shattering] builds for one set of labels.
type Labelling struct {
	// One of Network and Convolution is nil.
	Network     *nets.Network
	Convolution *nets.Convolution
	// Outputs holds the network's output at each point.
	Outputs []float64
	// Reached holds its margin and its norms, as measured.
	Reached

	labels []bool
	of     *Shattering
}

// Reached is what built networks were measured to have. Over several, it holds
// the least margin and the largest norms.
type Reached struct {
	Margin                      float64
	Output, Spectral, Frobenius float64
}

// String gives the margin and the norms.
func (r Reached) String() string {
	text := fmt.Sprintf("margin %.3g, spectral norm %.3g, Frobenius norm %.3g", r.Margin, r.Spectral, r.Frobenius)
	if r.Output > 0 {
		text += fmt.Sprintf(", output norm %.3g", r.Output)
	}
	return text
}

// String says what is shattered.
func (s *Shattering) String() string {
	return fmt.Sprintf("%s: %d points of %d inputs, shattered with margin %.3g by width %d.", s.Theorem, s.Len(), s.Class.Inputs, round.Down(s.Margin, 3), s.Class.Width)
}

// Len returns the number of points.
func (s *Shattering) Len() int { return dense.Len(s.Points) }

// Label builds and runs the network for a pattern such as "0110", which has a 0
// or a 1 for each point.
func (s *Shattering) Label(pattern string) (*Labelling, error) {
	var labels []bool
	for _, digit := range pattern {
		if digit != '0' && digit != '1' {
			return nil, fmt.Errorf("the labels hold %q; write a 0 or a 1 for each point", digit)
		}
		labels = append(labels, digit == '1')
	}
	if len(labels) != s.Len() {
		return nil, fmt.Errorf("got %d labels for %d points; write a 0 or a 1 for each", len(labels), s.Len())
	}
	l, err := s.build(labels)
	if err != nil {
		return nil, err
	}
	var norms nets.Norms
	if l.Network != nil {
		norms, l.Output = l.Network.Norms(0), l.Network.Norms(1).Frobenius
		l.Outputs, err = l.Network.Predict(s.Points)
	} else {
		norms = l.Convolution.Norms()
		l.Outputs, err = l.Convolution.Predict(s.Points)
	}
	if err != nil {
		return nil, err
	}
	l.labels, l.of, l.Spectral, l.Frobenius, l.Margin = labels, s, norms.Spectral, norms.Frobenius, math.Inf(1)
	for i, output := range l.Outputs {
		if labels[i] {
			l.Margin = min(l.Margin, output-s.Level)
		} else {
			l.Margin = min(l.Margin, s.Level-output)
		}
	}
	return l, nil
}

// maxVerified is the most points whose labellings [Shattering.Verify] tries.
const maxVerified = 16

// Verify builds the network of every labelling, and measures it. It returns an
// error if a point is not a row of the class, or if a network misses the margin or
// breaks a limit of the class. It takes at most 16 points.
func (s *Shattering) Verify() (Reached, error) {
	if s.Len() > maxVerified {
		return Reached{}, fmt.Errorf("%d points have 2^%[1]d labellings; Verify takes at most %d points, and Label tries one labelling of any number", s.Len(), maxVerified)
	}
	if err := s.Class.checkRadius(s.Points); err != nil {
		return Reached{}, err
	}
	for j := s.Class.Inputs - s.Class.Ones; j < s.Class.Inputs; j++ {
		if column := s.Points.ColView(j); mat.Min(column) != 1 || mat.Max(column) != 1 {
			return Reached{}, fmt.Errorf("input %d is always 1 in this class, but not at these points", j+1)
		}
	}
	each, failures := make([]Reached, 1<<s.Len()), make([]error, 1<<s.Len())
	parallel.For(len(each), func(i int) {
		pattern := fmt.Sprintf("%0*b", s.Len(), i)
		l, err := s.Label(pattern)
		if failures[i] = err; err != nil {
			return
		}
		spectral, frobenius := s.Class.limits()
		each[i] = l.Reached
		if shares := []float64{l.Output / s.Class.Output, l.Spectral / spectral, l.Frobenius / frobenius}; !(floats.Max(shares) <= 1+slack && l.Margin >= s.Margin*(1-slack)) {
			failures[i] = fmt.Errorf("labels %s give %v, but the margin is to be %.3g in this class: %v", pattern, l.Reached, s.Margin, s.Class)
		}
	})
	if err := cmp.Or(failures...); err != nil {
		return Reached{}, err
	}
	all := each[0]
	for _, r := range each {
		all = Reached{min(all.Margin, r.Margin), max(all.Output, r.Output), max(all.Spectral, r.Spectral), max(all.Frobenius, r.Frobenius)}
	}
	return all, nil
}

// Figures draws each point's output against the two sides of the margin.
func (l *Labelling) Figures() []*chart.Figure {
	var positions, outputs [2][]float64
	for i, output := range l.Outputs {
		side := 0
		if l.labels[i] {
			side = 1
		}
		positions[side], outputs[side] = append(positions[side], float64(i+1)), append(outputs[side], output)
	}
	figure := chart.New(fmt.Sprintf("Width %d gives %d points their labels, with margin %.3g", l.of.Class.Width, len(l.Outputs), l.Margin)).
		Subtitle(fmt.Sprintf("%s's network: spectral norm %.3g, Frobenius norm %.3g", l.of.Theorem, l.Spectral, l.Frobenius)).
		Axes("point", "output").HLine("level", l.of.Level)
	for side, role := range []chart.Role{chart.Neutral, chart.Batch} {
		if len(outputs[side]) > 0 {
			figure.Points(fmt.Sprint("labelled ", side), positions[side], outputs[side], role)
		}
	}
	return []*chart.Figure{figure}
}
