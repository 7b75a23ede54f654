package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
)

// A trait is true of some outcomes.
type trait func(outcome) bool

func accepted(o outcome) bool      { return o.verdict.Accepted }
func passesColumns(o outcome) bool { return o.drifted == "" }
func isUnshifted(o outcome) bool   { return o.family == unshifted }
func shiftedSafely(o outcome) bool { return o.harmless() && !isUnshifted(o) }
func rightCause(o outcome) bool    { return o.cause == o.column }

func where(outcomes []outcome, keep trait) []outcome {
	return slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return !keep(o) })
}

// share says how many of the outcomes with one trait have another.
func share(outcomes []outcome, among, with trait) string {
	outcomes = where(outcomes, among)
	if len(outcomes) == 0 {
		return "–"
	}
	return fmt.Sprintf("%d of %d", len(where(outcomes, with)), len(outcomes))
}

func anyOutcome(outcome) bool { return true }

func medianSlack(outcomes []outcome) string {
	if len(outcomes) == 0 {
		return "–"
	}
	ratios := make([]float64, len(outcomes))
	for i, o := range outcomes {
		ratios[i] = o.verdict.Ceiling / o.truth
	}
	return fmt.Sprintf("%.2f", stats.Quantile(ratios, 0.5))
}

// A page is Markdown.
type page struct{ strings.Builder }

func (p *page) row(cells ...string) { fmt.Fprintf(p, "| %s |\n", strings.Join(cells, " | ")) }

func (p *page) table(title string, heads ...string) {
	fmt.Fprintf(p, "\n### %s\n\n", title)
	p.row(heads...)
	p.WriteString(strings.Repeat("|---", len(heads)) + "|\n")
}

func report(s settings, outcomes []outcome) string {
	p := &page{}
	fmt.Fprintf(p, "Seed %d, %s method, %d batches.\n", s.seed, s.method, len(outcomes))
	p.headline(where(outcomes, func(o outcome) bool { return o.family != relabeled }))
	p.table("By kind of shift", "Shift", "Batches", "Harmful accepted", "by column tests", "Harmless accepted", "by column tests", "Ceiling held")
	for _, f := range families {
		of := where(outcomes, func(o outcome) bool { return o.family == f })
		p.row(string(f), fmt.Sprint(len(of)), share(of, outcome.harmful, accepted), share(of, outcome.harmful, passesColumns),
			share(of, outcome.harmless, accepted), share(of, outcome.harmless, passesColumns), share(of, anyOutcome, outcome.held))
	}
	p.mistakes(outcomes)
	return p.String()
}

func (p *page) headline(outcomes []outcome) {
	full, small := where(outcomes, func(o outcome) bool { return !o.small }), where(outcomes, func(o outcome) bool { return o.small })
	p.table("Shifts in the inputs", "", "tdsnb", "Column tests", "tdsnb, small batches", "Column tests, small batches")
	both := func(name string, among, ours, theirs trait) {
		p.row(name, share(full, among, ours), share(full, among, theirs), share(small, among, ours), share(small, among, theirs))
	}
	alone := func(name string, among, with trait) {
		p.row(name, share(full, among, with), "–", share(small, among, with), "–")
	}
	both("Harmful batches accepted", outcome.harmful, accepted, passesColumns)
	both("Harmless shifts accepted", shiftedSafely, accepted, passesColumns)
	both("Unshifted batches accepted", isUnshifted, accepted, passesColumns)
	alone("Ceiling held", anyOutcome, outcome.held)
	alone("Ceiling held, when accepted", accepted, outcome.held)
	p.row("Median ceiling over true error", medianSlack(full), "–", medianSlack(small), "–")
	p.row("The same, when accepted", medianSlack(where(full, accepted)), "–", medianSlack(where(small, accepted)), "–")
	alone("Salvaged parts that are harmful", outcome.isSalvaged, outcome.salvageHarmful)
	both("First cause is the changed column", outcome.hasCause, rightCause, func(o outcome) bool { return o.drifted == o.column })
}

// faults are the ways to be wrong, worst first.
var faults = []struct {
	title string
	has   trait
}{
	{"Harmful, and accepted", func(o outcome) bool { return o.harmful() && accepted(o) }},
	{"Harmful rows salvaged", outcome.salvageHarmful},
	{"Other broken ceilings", func(o outcome) bool { return !o.held() && (!o.harmful() || !accepted(o)) }},
	{"Unshifted, and not accepted", func(o outcome) bool { return isUnshifted(o) && !o.harmful() && !accepted(o) }},
	{"Wrong first cause", func(o outcome) bool { return o.hasCause() && !rightCause(o) }},
	{"Harmless, and not accepted", func(o outcome) bool { return shiftedSafely(o) && !accepted(o) }},
}

func (p *page) mistakes(outcomes []outcome) {
	for _, fault := range faults {
		wrong := where(outcomes, fault.has)
		if len(wrong) == 0 {
			fmt.Fprintf(p, "\n### %s: none\n", fault.title)
			continue
		}
		p.table(fmt.Sprintf("%s: %d", fault.title, len(wrong)), "Learned from", "Batch", "Rows", "Baseline", "True error", "Ceiling", "Verdict")
		for _, o := range wrong {
			times := func(rmse float64) string { return fmt.Sprintf("%.2f", rmse/o.control) }
			verdict := string(o.verdict.Status)
			if o.isSalvaged() {
				verdict += fmt.Sprintf("; trusts %s, with error %s", words.Percent(o.verdict.TrustedShare), times(o.salvaged))
			}
			if o.hasCause() && !rightCause(o) {
				verdict += "; blames " + cmp.Or(o.cause, "nothing")
			}
			p.row(o.study, o.name, fmt.Sprint(o.rows.Len()), times(o.verdict.Baseline), times(o.truth), times(o.verdict.Ceiling), verdict)
		}
	}
}
