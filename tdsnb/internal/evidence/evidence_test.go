package main

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/table"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// The quick cut is one model of air time, with its unshifted batches and those that change distance.
func TestQuickCut(t *testing.T) {
	studies, err := problems[0].plan(1)
	check(t, err)
	s := studies[0]
	s.train = s.train.Sample(1500, 1)
	s.batches = slices.DeleteFunc(s.batches, func(b batch) bool { return b.small || b.column != "" && b.column != "distance" })
	outcomes, err := s.measure(settings{1, tdsnb.Kernel})
	check(t, err)
	for _, o := range outcomes {
		var ok bool
		switch o.family {
		case unshifted:
			ok = o.harmless() && accepted(o) && o.held() && passesColumns(o)
		case within:
			ok = o.held() && o.drifted != ""
		case corrupted:
			// Adding to a cell can make it another ordinary one, as a real shift would, so its row may be trusted.
			ok = o.harmful() && !accepted(o) && rightCause(o) && (!o.salvageHarmful() || strings.Contains(o.name, "+"))
		case relabeled: // it would be rejected if labels reached Test
			ok = o.harmful() && accepted(o) && o.verdict.Observed == nil && !o.audited.Accepted
		}
		if !ok {
			t.Errorf("%s: true error %.3g against %.3g, cause %q, drifted %q: %v", o.name, o.truth, o.control, o.cause, o.drifted, o.verdict)
		}
	}
	if len(outcomes) != 10 {
		t.Errorf("%d outcomes", len(outcomes))
	}
}

func TestEveryProblemHasItsBatches(t *testing.T) {
	for _, p := range problems {
		studies, err := p.plan(1)
		check(t, err)
		seen := map[family]bool{withheld: p.withheld[0] == ""}
		for _, s := range studies {
			for _, b := range s.batches {
				seen[b.family] = true
				if b.rows.Len() < 30 || !slices.Equal(b.rows.Names(), s.train.Names()) {
					t.Errorf("%s, %s: %d rows of %v", s.name, b.name, b.rows.Len(), b.rows.Names())
				}
			}
		}
		for _, f := range families {
			if !seen[f] {
				t.Errorf("%s lacks %q", p.dataset, f)
			}
		}
	}
}

// The answers are SciPy's: special.kolmogorov, and stats.chi2_contingency.
func TestColumnTestsMatchKnownAnswers(t *testing.T) {
	hundred := func(from float64, blanks int) *table.Column {
		values := slices.Repeat([]float64{math.NaN()}, 100)
		for i := blanks; i < 100; i++ {
			values[i] = from + float64(i)
		}
		return table.Numbers("x", values)
	}
	letters := func(a, b, c int) *table.Column {
		return table.Texts("x", strings.Fields(strings.Repeat("a ", a)+strings.Repeat("b ", b)+strings.Repeat("c ", c)))
	}
	for name, c := range map[string]struct{ got, want float64 }{
		"same":       {kolmogorovSmirnov(hundred(0, 0), hundred(0, 0)), 1},
		"near":       {kolmogorovSmirnov(hundred(0, 0), hundred(10, 0)), 0.6993741991310154},
		"apart":      {kolmogorovSmirnov(hundred(0, 0), hundred(30, 0)), 0.0002468196081728957},
		"blanks":     {kolmogorovSmirnov(hundred(0, 0), hundred(0, 30)), 0.0002468196081728957},
		"categories": {chiSquare(letters(30, 50, 20), letters(10, 10, 20)), 0.0012206969250058695},
	} {
		if !(math.Abs(c.got/c.want-1) < 1e-9) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

func TestReportCountsAndListsEachMistake(t *testing.T) {
	rows, err := table.New(table.Numbers("x", []float64{1}))
	check(t, err)
	made := func(f family, name string, truth, ceiling float64, status tdsnb.Status) outcome {
		return outcome{batch: batch{family: f, name: name, rows: rows}, study: "s", control: 2, truth: truth,
			verdict: &tdsnb.Verdict{Accepted: status == tdsnb.Accepted, Status: status, Baseline: 2, Ceiling: ceiling}}
	}
	figures, mistakes := report(settings{}, []outcome{
		made(unshifted, "right", 2, 2.5, tdsnb.Accepted),
		made(unshifted, "timid", 2, 4, tdsnb.Undecided),
		made(corrupted, "missed", 4, 2.5, tdsnb.Accepted),
		made(corrupted, "caught", 4, 8, tdsnb.Rejected),
		made(within, "borderline", 2.7, 8, tdsnb.Rejected),
	})
	got := figures + mistakes
	for _, want := range []string{
		"| Harmful batches accepted | 1 of 2 | 2 of 2 |", "| Unshifted batches accepted | 1 of 2 |", "| Ceiling held | 4 of 5 |",
		"| Median ceiling over true error | 2.00 |", "Harmful, and accepted: 1", "| s | missed | 1 | 1.00 | 2.00 | 1.25 | accepted |",
		"| s | timid |", "Other broken ceilings: none", "Harmless, and not accepted: none",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestWriteReplacesOnlyTheFigures(t *testing.T) {
	path := filepath.Join(t.TempDir(), "evidence.md")
	for doc, want := range map[string]string{
		"a\n" + beginMarker + "old\n" + endMarker + "b\n": "a\n" + beginMarker + "new\n" + endMarker + "b\n",
		endMarker + beginMarker:                           endMarker + beginMarker,
	} {
		check(t, os.WriteFile(path, []byte(doc), 0o600))
		err := replaceFigures(path, "new\n")
		if got, _ := os.ReadFile(path); string(got) != want || (err != nil) != (doc == want) {
			t.Errorf("%q became %q: %v", doc, got, err)
		}
	}
}
