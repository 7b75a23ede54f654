package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/theory/tds"
)

// lossRows is the number of fresh labelled rows that measure a test loss.
const lossRows = 20_000

// A tally counts runs. A run is harmful if its hypothesis is over the limit, so
// a tester that always accepts fails on exactly the harmful ones.
type tally struct {
	runs, accepted, harmful, failed, byRadius int
	worstAccepted                             float64 // the largest loss of an accepted run
}

func (t *tally) add(other tally) {
	t.runs += other.runs
	t.accepted += other.accepted
	t.harmful += other.harmful
	t.failed += other.failed
	t.byRadius += other.byRadius
	t.worstAccepted = max(t.worstAccepted, other.worstAccepted)
}

// A study is a design's results, with a tally for each shift.
type study struct {
	design
	shifts  []shift
	tallies []tally
	// misfits holds, for each teacher, the largest error within reach of a fit to
	// noiseless labels from that whole ball. That is what the paper's ε must cover.
	misfits []float64
}

func (d design) study(shifts []shift, trials int, seed uint64) (study, error) {
	s := study{design: d, shifts: shifts, tallies: make([]tally, len(shifts)), misfits: make([]float64, trials)}
	tallies, errs := make([][]tally, trials), make([]error, trials)
	parallel.For(trials, func(i int) { tallies[i], s.misfits[i], errs[i] = d.trial(shifts, seed+uint64(i)) })
	for _, trial := range tallies {
		for j, t := range trial {
			s.tallies[j].add(t)
		}
	}
	return s, cmp.Or(errs...)
}

// trial draws one teacher, and runs the algorithm against each shift.
func (d design) trial(shifts []shift, seed uint64) (tallies []tally, misfit float64, err error) {
	network, err := d.class.Random(seed)
	if err != nil {
		return nil, 0, err
	}
	marginal, spread := d.learner.marginal()
	train := correlated(marginal).Labelled(network.At, sigma)
	ball, err := tds.Ball(inputs).Scaled(reach*spread).Labelled(network.At, 0).Draw(lossRows, seed)
	if err != nil {
		return nil, 0, err
	}
	// M bounds the labels within reach. Labels beyond it still count in full.
	m := max(1, floats.Norm(ball.Y, math.Inf(1))+math.Sqrt(3)*sigma)

	// The hypothesis depends on the training rows alone, so this is also what a
	// tester that always accepts would return under every shift.
	rows := &remembered{Distribution: train}
	blind, err := d.learner.learn(rows, train, m, seed, true)
	if err != nil {
		return nil, 0, err
	}
	for _, shift := range shifts {
		test := shift.apply(train, spread)
		decision, err := d.learner.learn(rows, test, m, seed, false)
		if err != nil {
			return nil, 0, err
		}
		fresh, err := test.Draw(lossRows, seed)
		if err != nil {
			return nil, 0, err
		}
		loss, err := cmp.Or(decision.hypothesis, blind.hypothesis).Loss(fresh)
		if err != nil {
			return nil, 0, err
		}
		accepted, harmful := decision.hypothesis != nil, loss > limit
		tallies = append(tallies, tally{
			runs: 1, accepted: one(accepted), harmful: one(harmful), failed: one(accepted && harmful),
			byRadius: one(decision.byRadius), worstAccepted: loss * float64(one(accepted)),
		})
	}
	misfit, err = d.misfit(ball, m)
	return tallies, misfit, err
}

func (d design) misfit(ball tds.Sample, m float64) (float64, error) {
	const fitRows = 500
	s, err := ball.Draw(fitRows, 0)
	if err != nil {
		return 0, err
	}
	h, err := d.learner.fit(s, m)
	if err != nil {
		return 0, err
	}
	predictions, err := h.Predict(ball.X)
	if err != nil {
		return 0, err
	}
	return floats.Distance(predictions, ball.Y, math.Inf(1)), nil
}

// remembered saves labelling the same training rows again for each shift.
type remembered struct {
	tds.Distribution
	sample tds.Sample
	seed   uint64
}

func (r *remembered) Draw(n int, seed uint64) (s tds.Sample, err error) {
	if n != r.sample.Len() || seed != r.seed {
		r.sample, err = r.Distribution.Draw(n, seed)
		r.seed = seed
	}
	return r.sample, err
}

func one(b bool) int {
	if b {
		return 1
	}
	return 0
}

// shifted adds up the runs under every shift. The first tally has none.
func (s study) shifted() (all tally) {
	for _, t := range s.tallies[1:] {
		all.add(t)
	}
	return all
}

// missed lists the targets that the study missed, or is nil.
func (s study) missed() error {
	var missed []error
	miss := func(format string, args ...any) {
		missed = append(missed, fmt.Errorf("%s, Algorithm %d: %s", s.name, s.learner.algorithm(), fmt.Sprintf(format, args...)))
	}
	if none := s.tallies[0]; 20*none.accepted < 19*none.runs {
		miss("only %d of %d unshifted runs were accepted", none.accepted, none.runs)
	}
	for i, t := range s.tallies {
		if 20*t.failed > t.runs {
			miss("%d of %d runs were accepted and over the limit under the shift %s %s", t.failed, t.runs, s.shifts[i].kind, s.shifts[i].size)
		}
	}
	if all := s.shifted(); 20*all.harmful <= all.runs {
		miss("always accepting fails only %d of %d shifted runs, so ε is too large to tell", all.harmful, all.runs)
	}
	return errors.Join(missed...)
}
