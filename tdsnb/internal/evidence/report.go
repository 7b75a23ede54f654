package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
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

// report returns the figures, and then the list of every mistake.
func report(s settings, outcomes []outcome) (figures, mistakes string) {
	p, list := &page{}, &page{}
	fmt.Fprintf(p, "Seed %d, %s method, %d batches.\n", s.seed, s.method, len(outcomes))
	inputs := where(outcomes, func(o outcome) bool { return o.family != relabeled })
	p.headline(inputs)
	p.families(where(outcomes, func(o outcome) bool { return !o.small }))
	p.table("The ceiling held, under each metric", dense.Map(metrics, tdsnb.Metric.Name)...)
	p.row(dense.Map(metrics, func(m tdsnb.Metric) string {
		return share(outcomes, func(o outcome) bool { _, tried := o.heldIn[m]; return tried }, func(o outcome) bool { return o.heldIn[m] })
	})...)
	p.ablation(inputs)
	list.mistakes(outcomes)
	return p.String(), list.String()
}

var rateHeads = []string{"Harmful accepted", "Harmless accepted", "Ceiling held", "when accepted"}

func rates(outcomes []outcome) []string {
	return []string{
		share(outcomes, outcome.harmful, accepted), share(outcomes, outcome.harmless, accepted),
		share(outcomes, outcome.bounded, outcome.held), share(outcomes, accepted, outcome.held),
	}
}

func (p *page) families(outcomes []outcome) {
	p.table("By kind of shift, on full batches", slices.Concat([]string{"Shift"}, rateHeads, []string{"90% intervals covered"})...)
	for _, f := range families {
		of := where(outcomes, func(o outcome) bool { return o.family == f })
		covered := stats.Mean(dense.Map(of, func(o outcome) float64 { return o.covered }))
		p.row(slices.Concat([]string{string(f)}, rates(of), []string{fmt.Sprintf("%.0f%%", 100*covered)})...)
		if audited := where(of, func(o outcome) bool { return o.audited != nil }); len(audited) > 0 {
			p.row(slices.Concat([]string{"… with an audit of 50"}, rates(dense.Map(audited, func(o outcome) outcome { return o.with(o.audited) })), []string{""})...)
		}
	}
}

func (p *page) ablation(outcomes []outcome) {
	p.table("With one term left out", slices.Concat([]string{"Left out"}, rateHeads, []string{"Over 3 times the truth"})...)
	for _, kind := range append([]ceiling.Kind{"nothing"}, ablated...) {
		without := dense.Map(outcomes, func(o outcome) outcome { return o.with(o.without[kind]) })
		loose := where(without, func(o outcome) bool { return o.bounded() && o.verdict.Ceiling > 3*o.truth })
		p.row(slices.Concat([]string{string(kind)}, rates(without), []string{fmt.Sprint(len(loose))})...)
	}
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
	alone("Ceiling held", outcome.bounded, outcome.held)
	alone("Ceiling held, when accepted", accepted, outcome.held)
	p.row("Median ceiling over true error", medianSlack(where(full, outcome.bounded)), "–", medianSlack(where(small, outcome.bounded)), "–")
	p.row("The same, when accepted", medianSlack(where(full, accepted)), "–", medianSlack(where(small, accepted)), "–")
	alone("Trusted parts that are harmful", outcome.isSalvaged, outcome.salvageHarmful)
	both("First cause is the changed column", outcome.hasCause, rightCause, func(o outcome) bool { return o.drifted == o.column })
}

// faults are the ways to be wrong, worst first.
var faults = []struct {
	title string
	has   trait
}{
	{"Harmful, and accepted", func(o outcome) bool { return o.harmful() && accepted(o) }},
	{"Harmful rows trusted", outcome.salvageHarmful},
	{"Other broken ceilings", func(o outcome) bool { return o.bounded() && !o.held() && (!o.harmful() || !accepted(o)) }},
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
