package main

import (
	"fmt"
	"slices"
	"strings"
)

// report writes the studies as Markdown.
func report(studies []study) string {
	summary := table{{"Algorithm", "Class", "Fit", "Misfit", "Unshifted, accepted", "Shifted, accepted", "Accepted and harmful", "Shifted, harmful", "Worst accepted loss ÷ limit"}}
	var settings []string
	for _, s := range studies {
		none, all := s.tallies[0], s.shifted()
		settings = append(settings, fmt.Sprintf("- Algorithm %d: %s.", s.learner.algorithm(), s.learner.settings()))
		summary = append(summary, []string{fmt.Sprint(s.learner.algorithm()), s.name, s.learner.String(),
			fmt.Sprintf("%.3f", slices.Sorted(slices.Values(s.misfits))[len(s.misfits)/2]), fmt.Sprintf("%d/%d", none.accepted, none.runs),
			percent(all.accepted, all.runs) + "%", fmt.Sprintf("%d/%d", all.failed+none.failed, all.runs+none.runs),
			percent(all.harmful, all.runs) + "%", fmt.Sprintf("%.2f", max(all.worstAccepted, none.worstAccepted)/limit)})
	}
	return strings.Join([]string{
		strings.Join(slices.Compact(settings), "\n"), summary.String(),
		"Below are percentages of runs, for the four classes in that order, or once where they agree.", bySize(studies).String(),
	}, "\n\n") + "\n"
}

// bySize has a row for each shift.
func bySize(studies []study) table {
	rows := table{{"Shift", "Algorithm 1 accepts", "Harmful", "Rejected by radius", "Algorithm 2 accepts", "Harmful"}}
	for i, shift := range studies[0].shifts {
		cell := func(algorithm int, count func(tally) int) string {
			var shares []string
			for _, s := range studies {
				if s.learner.algorithm() == algorithm {
					shares = append(shares, percent(count(s.tallies[i]), s.tallies[i].runs))
				}
			}
			if len(slices.Compact(slices.Clone(shares))) == 1 {
				return shares[0]
			}
			return strings.Join(shares, "/")
		}
		accepted, harmful := func(t tally) int { return t.accepted }, func(t tally) int { return t.harmful }
		rows = append(rows, []string{strings.TrimSpace(shift.kind + " " + shift.size),
			cell(1, accepted), cell(1, harmful), cell(1, func(t tally) int { return t.byRadius }), cell(2, accepted), cell(2, harmful)})
	}
	return rows
}

func percent(part, whole int) string { return fmt.Sprintf("%.0f", 100*float64(part)/float64(whole)) }

// A table's first row is its header.
type table [][]string

func (t table) String() string {
	lines := make([]string, len(t))
	for i, row := range t {
		lines[i] = "| " + strings.Join(row, " | ") + " |"
	}
	return strings.Join(slices.Insert(lines, 1, strings.Repeat("|---", len(t[0]))+"|"), "\n")
}
