package capacity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tds-learning/tds/tdsnb/theory/internal/round"
)

// Kind says which way a bound points.
type Kind int

// The kinds of bound.
const (
	Upper Kind = iota // this many rows are enough
	Lower             // this many points can be labelled in every way
)

// String returns "upper" or "lower".
func (k Kind) String() string {
	if k == Lower {
		return "lower"
	}
	return "upper"
}

// A Bound is what one theorem says of a class.
type Bound struct {
	Theorem string // such as "Theorem 4"
	Covers  string // the networks that it is about
	Kind    Kind
	// Rows and Epsilon are the question and the answer, or both 0 if the theorem
	// does not apply. Rows is whole, and is a float64 since it can be vast.
	Rows, Epsilon float64
	// UpToConstant says that the answer rests on one of the [Constants].
	UpToConstant bool
	// Failed is the first of the theorem's conditions that does not hold, or "".
	Failed string
}

// Applies reports whether the theorem's conditions hold.
func (b Bound) Applies() bool { return b.Failed == "" }

// A Report sets every theorem side by side, for one class and one question.
type Report struct {
	Class Class
	// Bounds has an entry for each of Theorems 1 to 8 and Corollary 1.
	Bounds []Bound
	// Tightest is the least upper bound that applies, and Explicit is the least
	// of those that rest on no open constant. Either may be nil.
	Tightest, Explicit *Bound

	theorems   []theorem
	askedRows  bool // the question was an ε, and the answers are rows
	given      float64
	tightestAt int
}

// Rows returns how many rows each theorem asks for, to reach epsilon.
func (c Class) Rows(epsilon float64) (*Report, error) {
	if err := positive("ε", epsilon); err != nil {
		return nil, err
	}
	return c.report(&Report{askedRows: true, given: epsilon}, theorem.atEpsilon)
}

// Epsilon returns the ε that each theorem gives for a number of rows.
func (c Class) Epsilon(rows int) (*Report, error) {
	if rows < 1 {
		return nil, fmt.Errorf("the number of rows is %d; it must be at least 1", rows)
	}
	return c.report(&Report{given: float64(rows)}, theorem.atRows)
}

func (c Class) report(r *Report, ask func(theorem, float64) Bound) (*Report, error) {
	var err error
	if r.Class, err = c.settled(); err != nil {
		return nil, err
	}
	r.theorems = r.Class.theorems()
	r.Bounds = make([]Bound, len(r.theorems))
	for i, t := range r.theorems {
		r.Bounds[i] = ask(t, r.given)
		b := &r.Bounds[i]
		if b.Kind != Upper || !b.Applies() {
			continue
		}
		if r.Tightest == nil || r.answer(*b) < r.answer(*r.Tightest) {
			r.Tightest, r.tightestAt = b, i
		}
		if !b.UpToConstant && (r.Explicit == nil || r.answer(*b) < r.answer(*r.Explicit)) {
			r.Explicit = b
		}
	}
	return r, nil
}

// Bound returns the entry of a theorem, such as "Theorem 4" or "Corollary 1".
// For any other name, it returns one that does not apply.
func (r *Report) Bound(name string) Bound {
	for _, b := range r.Bounds {
		if b.Theorem == name {
			return b
		}
	}
	return Bound{Theorem: name, Failed: "is not in the paper"}
}

func (r *Report) answer(b Bound) float64 {
	if r.askedRows {
		return b.Rows
	}
	return b.Epsilon
}

// Summary gives the tightest upper bound, and what drives it.
func (r *Report) Summary() string { return strings.TrimSpace(r.headline() + " " + r.reason()) }

func (r *Report) headline() string {
	b := r.Tightest
	if b == nil {
		return "No upper bound in the paper covers this class."
	}
	text := fmt.Sprintf("By %s, %s rows are enough for ε = %s", b.Theorem, b.printedRows(), b.printedEpsilon())
	if b.UpToConstant {
		text += ", up to an open constant"
	}
	return text + "."
}

func (r *Report) reason() string {
	if hidden := r.Class.Depth - 1; r.Tightest == nil && hidden > 1 {
		return fmt.Sprintf("It has %d hidden layers. Every theorem is about one, except Theorem 5 (%s). A verdict from tdsnb.Test needs none of them.",
			hidden, r.Bound("Theorem 5").Failed)
	}
	if r.Tightest == nil {
		return ""
	}
	// A slope of 1 explains nothing.
	factors := slices.DeleteFunc(slices.Clone(r.theorems[r.tightestAt].factors), func(f factor) bool { return f.value == 1 })
	slices.SortStableFunc(factors, func(a, b factor) int { return cmp.Compare(b.value, a.value) })
	named := make([]string, len(factors))
	for i, f := range factors {
		named[i] = fmt.Sprintf("%s (%.3g)", f.name, f.value)
	}
	text := "Every norm in it is 1, so ε alone sets the rows."
	switch len(named) {
	case 0:
	case 1:
		text = "It is driven by " + named[0] + ", squared."
	default:
		text = fmt.Sprintf("It is driven most by %s: rows grow as the square of that times %s.", named[0], strings.Join(named[1:], " times "))
	}
	if b := r.Explicit; b != nil && b != r.Tightest {
		text += fmt.Sprintf(" With no open constant, %s gives %s.", b.Theorem, r.value(*b))
	}
	return text
}

func (r *Report) value(b Bound) string {
	if r.askedRows {
		return b.printedRows() + " rows"
	}
	return "ε = " + b.printedEpsilon()
}

func (b Bound) printedRows() string {
	if b.Rows < wholeRows {
		return count(b.Rows)
	}
	return count(b.safely(b.Rows))
}

func (b Bound) printedEpsilon() string { return fmt.Sprintf("%.3g", b.safely(b.Epsilon)) }

// safely cuts a figure to three digits, on the side where the bound stays true.
func (b Bound) safely(figure float64) float64 {
	if b.Kind == Lower {
		return round.Down(figure, 3)
	}
	return round.Up(figure, 3)
}
