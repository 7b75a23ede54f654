package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/table/internal/parse"
)

// This file finds the rows that sum up others: totals and averages below the data or
// above it, and subtotals within it. It knows no words. A row is one of them if its
// numbers are the sums or means of other rows, and an ordinary row would hardly be so.

const (
	// byChance is how rarely an ordinary row may pass for a summary. Among a handful of rows
	// no total could be so sure, so there the limit is amongFew over their number.
	byChance, amongFew = 1e-5, 1e-2
	// labelChance is the most that a label may have of being an ordinary cell.
	labelChance = 0.25
	// stale is how far a labelled grand total may be off, as after a row was corrected.
	stale = 0.02
	// longestGroup is how many rows may precede a subtotal, and mostGroups how many
	// of those a subtotal of subtotals may span.
	longestGroup, mostGroups = ChunkRows, 64
)

// A sum is of the values in one column of some rows.
type sum struct {
	total float64
	terms int
}

func (s *sum) add(value float64) {
	if math.Abs(value) <= math.MaxFloat64 {
		s.total, s.terms = s.total+value, s.terms+1
	}
}

// totals follows one file from piece to piece. The zero value is its start.
type totals struct {
	all    []sum   // by column, over the rows of data so far
	marks  [][]sum // all, as it was at the latest subtotals
	rows   int     // of data so far
	group  int     // of those, since the last subtotal
	head   *Table  // the first rows
	nearby []int   // the latest rows of data in this piece
}

// find returns the rows of a piece that are summaries, in order.
func (s *totals) find(t *Table, first, last bool) (found []int, err error) {
	if first {
		s.all, s.head = make([]sum, len(t.columns)), t.Head(1+footerWindow)
	}
	s.nearby = nil
	foot := t.rows
	for left := footerRows; last && left > 0 && foot > 0; foot-- {
		if !t.isBlank(foot - 1) {
			left--
		}
	}
	for row := 0; row < t.rows; row++ {
		if s.group > longestGroup && row < foot {
			s.addRows(t, row, foot)
			row = foot - 1
			continue
		}
		r := suspect{t, row, s.nearby}
		total := row >= foot && r.sumsUp(s.all, s.limit(), true)
		switch {
		case total && r.headsFooter():
			return append(found, slices.DeleteFunc(span(row, t.rows), t.isBlank)...), nil
		case total && s.mostlyNear(r, nil) || s.isSubtotal(r):
			s.marks, s.group = append(s.marks[max(0, len(s.marks)-mostGroups):], slices.Clone(s.all)), 0
			found = append(found, row)
		case !t.isBlank(row):
			s.addRow(t, row)
		}
	}
	if !last || len(s.marks) > 0 || !s.startsWithTotal() {
		return found, nil
	}
	if !first {
		return nil, fmt.Errorf("%s: this row is the total or the average of those below it; remove it", s.head.Where(0))
	}
	return []int{0}, nil
}

func (s *totals) limit() float64 { return max(byChance, amongFew/float64(s.rows+1)) }

func (t *Table) isBlank(row int) bool {
	return !slices.ContainsFunc(t.columns, func(c *Column) bool { return c.Text(row) != "" })
}

func (s *totals) addRow(t *Table, row int) {
	for i, c := range t.columns {
		if c.Kind() == Number {
			s.all[i].add(c.floats[row])
		}
	}
	s.rows, s.group, s.nearby = s.rows+1, s.group+1, append(s.nearby[max(0, len(s.nearby)+1-footerWindow):], row)
}

// addRows is addRow for many, a column at a time.
func (s *totals) addRows(t *Table, lo, hi int) {
	parallel.For(len(t.columns), func(i int) {
		if all := s.all[i]; t.columns[i].Kind() == Number {
			for _, value := range t.columns[i].floats[lo:hi] {
				all.add(value)
			}
			s.all[i] = all
		}
	})
	s.rows, s.group, s.nearby = s.rows+hi-lo, s.group+hi-lo, span(max(lo, hi-footerWindow), hi)
}

// since returns the sums of the rows after a mark.
func (s *totals) since(mark []sum) []sum {
	sums := slices.Clone(s.all)
	for i, before := range mark {
		sums[i] = sum{sums[i].total - before.total, sums[i].terms - before.terms}
	}
	return sums
}

// isSubtotal reports whether a row adds up those since the last subtotal or, just below that, since an earlier one.
func (s *totals) isSubtotal(r suspect) bool {
	// Every row is tried, so each must be surer. But one subtotal makes others likely.
	limit := 10 * byChance / float64(s.rows+1)
	if len(s.marks) > 0 {
		limit = labelChance
	}
	for k := len(s.marks) - 1; k >= -1; k-- {
		var mark []sum
		if k >= 0 {
			mark = s.marks[k]
		}
		if s.mostlyNear(r, mark) && r.sumsUp(s.since(mark), limit, false) {
			return true
		}
		if s.group > 0 {
			break
		}
	}
	return false
}

// mostlyNear is a quick test that most of a row's numbers are about the sums since a mark.
func (s *totals) mostlyNear(r suspect, mark []sum) bool {
	votes := 0
	for i, c := range r.table.columns {
		if c.Kind() != Number {
			continue
		}
		value, total := c.floats[r.row], s.all[i].total
		if mark != nil {
			total -= mark[i].total
		}
		if gap := math.Abs(value - total); gap > stale*math.Abs(total) {
			votes--
		} else if gap >= 0 && value != 0 {
			votes += 2 // half are enough, since a rate or a key is not added up
		}
	}
	return votes > 0
}

func (s *totals) startsWithTotal() bool {
	if s.head.rows < 3 {
		return false
	}
	own := make([]sum, len(s.all))
	for i, c := range s.head.columns {
		if c.Kind() == Number {
			own[i].add(c.floats[0])
		}
	}
	return suspect{s.head, 0, span(1, s.head.rows)}.sumsUp(s.since(own), s.limit(), true)
}

// A suspect is a row that may be a summary, with some ordinary rows to compare it with.
type suspect struct {
	table  *Table
	row    int
	nearby []int
}

// sumsUp reports whether the row's numbers are some sums, and whether the chance of that, for an
// ordinary row, is within a limit. If the sums are of the whole file, their means or stale ones will do.
func (r suspect) sumsUp(sums []sum, limit float64, whole bool) bool {
	if len(r.nearby) < 2 {
		return false
	}
	odd := r.oddness()
	labelled := odd <= labelChance
	var chances []float64
	filled, towers := 0, false
	for i, c := range r.table.columns {
		values := r.values(c)
		if len(values) == 0 {
			continue
		}
		filled++
		around := slices.DeleteFunc(gather(c.floats, r.nearby), func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat64) })
		for _, value := range values {
			if chance, beyond, ok := match(value, sums[i], around, labelled, whole); ok {
				chances, towers = append(chances, chance), towers || beyond
				break
			}
		}
	}
	for _, chance := range chances {
		odd *= min(1, chance*float64(filled)) // any of the columns might have matched
	}
	if len(chances) < filled {
		odd *= 10 // a rate or a key is not added up, but most numbers that do not match are data
	}
	// A row that has no label, and no number that towers over its column, must match throughout.
	return len(chances) > 0 && odd <= limit && (labelled || towers || len(chances) == filled)
}

// headsFooter reports whether each row below has a label of its own, as a median or a count would.
func (r suspect) headsFooter() bool {
	r.nearby = slices.Clone(r.nearby)
	for r.row++; r.row < r.table.rows; r.row++ {
		if r.table.isBlank(r.row) {
			continue
		}
		if r.oddness() > labelChance {
			return false
		}
		r.nearby = append(r.nearby, r.row)
	}
	return true
}

// values returns what the row's cell in a column may stand for. A total is often the
// only cell with a thousands separator, and so ambiguous.
func (r suspect) values(c *Column) (values []float64) {
	if c.Kind() != Number {
		return nil
	}
	if c.flaws == nil || c.flaws[r.row] == sound {
		return slices.DeleteFunc([]float64{c.floats[r.row]}, math.IsNaN)
	}
	reading := parse.Number(c.Text(r.row))
	for _, mark := range [...]parse.Forms{parse.Point, parse.Comma} {
		if value, ok := reading.In(mark); ok && !math.IsInf(value, 0) {
			values = append(values, value)
		}
	}
	return values
}

// oddness returns the least chance, over the columns, that an ordinary row has a cell as new
// as the suspect's: an unseen text, a blank, or words among numbers. By Good and Turing,
// that is about the share of the nearby cells that stand alone.
func (r suspect) oddness() float64 {
	least := 1.0
	for _, c := range r.table.columns {
		class := func(row int) string {
			if c.Kind() == Text || c.Blank(row) && !isValue(c.Text(row)) {
				return c.Text(row)
			}
			return "0"
		}
		counts, alone := map[string]int{}, 0
		for _, row := range r.nearby {
			counts[class(row)]++
		}
		for _, count := range counts {
			if count == 1 {
				alone++
			}
		}
		if own := class(r.row); counts[own] == 0 {
			chance := float64(alone+1) / float64(len(r.nearby)+2)
			if c.Kind() != Text && !blankCell(own) {
				chance /= footerWindow // it would be an error, which few files have
			}
			least = min(least, chance)
		}
	}
	return least
}

// match reports whether a value is a sum, or perhaps its mean, to the digits shown. Chance is that of
// a value like those around it coming so close. Beyond says that it towers over them.
func match(value float64, s sum, around []float64, labelled, whole bool) (chance float64, beyond, ok bool) {
	if len(around) < 2 || s.terms == 0 || s.terms < 3 && !labelled {
		return 0, false, false
	}
	size, largest, step, rounding := math.Abs(value), floats.Norm(around, math.Inf(1)), lastDigit(value), 1.0
	for _, v := range around {
		rounding = min(rounding, lastDigit(v))
	}
	if rounding == 1 {
		rounding = 0 // whole numbers are seldom rounded ones
	}
	gap, slack := math.Abs(value-s.total), step/2
	if beyond = size > 1.5*largest; beyond || labelled {
		slack += rounding * math.Sqrt(float64(s.terms))
	}
	if beyond && labelled && whole {
		slack += stale * size
	}
	if gap > slack+1e-9*size {
		gap, beyond = math.Abs(value-s.total/float64(s.terms)), false
		if !whole || gap > (step+rounding)/2+1e-9*size {
			return 0, false, false
		}
	}
	width := max(2*gap, step)
	switch nonzero := floats.Count(func(v float64) bool { return v != 0 }, around); {
	case slices.Contains(around, value) || nonzero == 0:
		return 1, false, true
	case beyond && size <= 2.1*largest && s.terms > 4: // each of a doubling series is nearly the sum of those before
		return 1, false, true
	case beyond: // the tail is taken to be as heavy as Cauchy's
		return width / size * largest / size / float64(nonzero), true, true
	}
	// In a skewed column, values lie far closer together than its standard deviation suggests.
	distances := make([]float64, len(around))
	for i, v := range around {
		distances[i] = math.Abs(v - value)
	}
	slices.Sort(distances)
	return width / stat.Quantile(0.5, stat.Empirical, distances, nil) / 2, false, true
}

// lastDigit returns the place of a number's last decimal, or 1 if it is whole.
func lastDigit(value float64) float64 {
	_, decimals, _ := strings.Cut(strconv.FormatFloat(value, 'f', -1, 64), ".")
	return math.Pow10(-len(decimals))
}

// totalsNote says that the rows on some lines were left out.
func totalsNote(unit string, lines []int) string {
	if len(lines) == 1 {
		return fmt.Sprintf("The totals or averages on %s %d were left out.", unit, lines[0])
	}
	return fmt.Sprintf("%d rows of totals or averages were left out, the first on %s %d and the last on %s %d.",
		len(lines), unit, lines[0], unit, lines[len(lines)-1])
}
