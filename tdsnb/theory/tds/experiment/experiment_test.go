package main

import (
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// quickCut keeps no shift, and the most severe size of each kind.
func quickCut() (cut []shift) {
	for i, s := range shifts() {
		if i%5 == 0 {
			cut = append(cut, s)
		}
	}
	return cut
}

func TestEveryClassIsSoundAndComplete(t *testing.T) {
	var studies []study
	for _, d := range designs() {
		s, err := d.study(quickCut(), 2, 0)
		if err != nil {
			t.Fatal(err)
		}
		if err := s.missed(); err != nil {
			t.Error(err)
		}
		if last := s.tallies[len(s.tallies)-1]; last.accepted > 0 || last.byRadius > 0 {
			t.Errorf("%s: the shift with the same marginals was not caught by the statistic: %+v", s.name, last)
		}
		studies = append(studies, s)
	}
	if got := strings.Count(report(studies), "| 2/2 |"); got != len(studies) {
		t.Errorf("the report shows %d studies that accepted both unshifted runs, want %d", got, len(studies))
	}
}

func TestEachMissedTargetIsReported(t *testing.T) {
	for want, tallies := range map[string][]tally{
		"unshifted":        {{runs: 100, accepted: 94}, {runs: 100, harmful: 50}},
		"over the limit":   {{runs: 100, accepted: 95}, {runs: 100, harmful: 50, failed: 6}},
		"always accepting": {{runs: 100, accepted: 95}, {runs: 100, harmful: 5, failed: 5}},
	} {
		err := study{design: designs()[0], shifts: shifts(), tallies: tallies}.missed()
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("want one miss about %q, got %v", want, err)
		}
	}
	if run(io.Discard, 0, 0) == nil {
		t.Error("no trials passed")
	}
}

func TestFlippingKeepsEveryColumn(t *testing.T) {
	const n = 20_000
	for _, l := range []learner{spectral{}, matching{}} {
		marginal, spread := l.marginal()
		before, _ := correlated(marginal).Draw(n, 1)
		after, _ := flipped(correlated(marginal), spread, 100).Draw(n, 2)
		for j := range inputs {
			a, b := before.Column(j), after.Column(j)
			slices.Sort(a)
			slices.Sort(b)
			if distance := stat.KolmogorovSmirnov(a, nil, b, nil); distance > 1.95*math.Sqrt(2.0/n) { // p = 0.001
				t.Errorf("column %d moved by %v", j, distance)
			}
			if got := stat.StdDev(a, nil); math.Abs(got/spread-1) > 0.02 {
				t.Errorf("column %d has spread %v, want %v", j, got, spread)
			}
		}
		if got := stat.Correlation(after.Column(0), after.Column(1), nil); math.Abs(got+correlation) > 0.01 {
			t.Errorf("the correlation became %v", got)
		}
	}
}
