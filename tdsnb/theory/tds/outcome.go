package tds

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"
)

// An Outcome is what either algorithm decided, and on what footing.
type Outcome struct {
	Accepted bool
	// Reason says which check decided, and by how much.
	Reason string
	// Hypothesis is the clipped output. It is nil after a rejection.
	Hypothesis *Hypothesis
	// Conditions are those of the theorem that a run can check.
	Conditions Conditions
}

// String gives the decision, and says whether the theorem stands behind it.
func (o Outcome) String() string {
	decision := "Rejected"
	if o.Accepted {
		decision = "Accepted"
	}
	var unmet []string
	for _, c := range o.Conditions {
		if !c.Met {
			unmet = append(unmet, c.Name)
		}
	}
	if len(unmet) > 0 {
		return fmt.Sprintf("%s: %s.\nThe theorem does not cover this run. Conditions not met: %s.", decision, o.Reason, strings.Join(unmet, ", "))
	}
	return fmt.Sprintf("%s: %s.\nThe run met the theorem's conditions, given its constant and what it assumes of the class and the distributions.", decision, o.Reason)
}

// A Condition sets what a theorem needs beside what a run had.
type Condition struct {
	Name         string
	Needed, Used Big
	AtMost       bool // Needed is an upper limit, not a lower one
	Met          bool

	words string // in place of the figures, where they would say nothing
}

func needAtLeast(name string, needed, used Big) Condition {
	return Condition{Name: name, Needed: needed, Used: used, Met: needed.atMost(used)}
}

func needAtMost(name string, needed, used Big) Condition {
	return Condition{Name: name, Needed: needed, Used: used, AtMost: true, Met: used.atMost(needed)}
}

func labelsWithin(m float64, s Sample) Condition {
	return needAtMost("training labels", Number(m), Number(floats.Norm(s.Y, math.Inf(1))))
}

// String gives the condition in a sentence.
func (c Condition) String() string {
	side, met := "least", "not met"
	if c.AtMost {
		side = "most"
	}
	if c.Met {
		met = "met"
	}
	if c.words != "" {
		return fmt.Sprintf("%s: %s (%s).", c.Name, c.words, met)
	}
	used := c.Used.String()
	if !c.Met && used == c.Needed.String() {
		used = "just " + map[bool]string{true: "over", false: "under"}[c.AtMost] + " that"
	}
	return fmt.Sprintf("%s: needs at %s %v, had %s (%s).", c.Name, side, c.Needed, used, met)
}

// Conditions is a list that prints one to a line.
type Conditions []Condition

// Met reports whether all were met. It says nothing of what no run can check:
// that the class is approximated, and that test labels are bounded.
func (cs Conditions) Met() bool {
	for _, c := range cs {
		if !c.Met {
			return false
		}
	}
	return len(cs) > 0
}

// String gives a line for each condition.
func (cs Conditions) String() string { return lines(cs) }

func lines[T fmt.Stringer](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return strings.Join(texts, "\n")
}
