package main

import (
	"fmt"
	"slices"
	"strings"
)

// report writes the studies as Markdown tables.
func report(studies []study) string {
	settings := table{{"Algorithm", "Class", "Settings", "Misfit, median"}}
	summary := table{{"Algorithm", "Class", "Unshifted, accepted", "Shifted, accepted", "Accepted and over the limit", "Always accepting: over the limit", "Worst accepted loss ÷ limit"}}
	for _, s := range studies {
		algorithm, none, all := fmt.Sprint(s.learner.algorithm()), s.tallies[0], s.shifted()
		settings = append(settings, []string{algorithm, s.name, s.learner.String(),
			fmt.Sprintf("%.3f", slices.Sorted(slices.Values(s.misfits))[len(s.misfits)/2])})
		summary = append(summary, []string{algorithm, s.name, fmt.Sprintf("%d of %d", none.accepted, none.runs),
			percent(all.accepted, all.runs), fmt.Sprintf("%d of %d", all.failed+none.failed, all.runs+none.runs),
			percent(all.harmful, all.runs), fmt.Sprintf("%.2f", max(all.worstAccepted, none.worstAccepted)/limit)})
	}
	sections := []string{"### Settings", settings.String(), "### Soundness and completeness", summary.String()}
	for algorithm := 1; algorithm <= 2; algorithm++ {
		own := slices.DeleteFunc(slices.Clone(studies), func(s study) bool { return s.learner.algorithm() != algorithm })
		sections = append(sections, fmt.Sprintf("### Algorithm %d by size of shift: accepted (harmful)", algorithm), bySize(own).String())
	}
	return strings.Join(sections, "\n\n") + "\n"
}

// bySize has a row for each shift and a column for each class.
func bySize(studies []study) table {
	rows := table{{"Shift", "Size"}}
	for _, s := range studies {
		rows[0] = append(rows[0], s.name)
	}
	hasRadius := studies[0].learner.algorithm() == 1
	if hasRadius {
		rows[0] = append(rows[0], "Rejected by radius")
	}
	for i, shift := range studies[0].shifts {
		row, all := []string{shift.kind, shift.size}, tally{}
		for _, s := range studies {
			t := s.tallies[i]
			row = append(row, fmt.Sprintf("%s (%s)", percent(t.accepted, t.runs), percent(t.harmful, t.runs)))
			all.add(t)
		}
		if hasRadius {
			row = append(row, percent(all.byRadius, all.runs))
		}
		rows = append(rows, row)
	}
	return rows
}

func percent(part, whole int) string { return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(whole)) }

// A table's first row is its header.
type table [][]string

func (t table) String() string {
	lines := make([]string, len(t))
	for i, row := range t {
		lines[i] = "| " + strings.Join(row, " | ") + " |"
	}
	return strings.Join(slices.Insert(lines, 1, strings.Repeat("|---", len(t[0]))+"|"), "\n")
}
