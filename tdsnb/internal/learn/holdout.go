package learn

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/holdout"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

const (
	fewestUnits = 5
	// From manyGroups on, the fit holds each group out whole. With fewer, a metric that
	// has not seen a fold's groups would be much worse than the model's, so each is rehearsed instead.
	manyGroups = 50
)

// findUnits settles which rows are held out together, and says so in the model.
func (l *learner) findUnits() error {
	n, m := l.rows.Len(), l.model
	if l.data.Duplicates = holdout.Singles(n); !l.settings.Independent {
		l.data.Duplicates = l.partBlankRows(holdout.Duplicates(l.data.X, l.data.Y, l.data.Owners, l.settings.Seed))
	}
	var groups [][]int
	if l.group != nil {
		if groups = rowsByValue(l.group); len(groups) < 2 {
			return fmt.Errorf("%stoo few groups: %q has only one, and at least 2 are needed", model.At(l.rows), l.group.Name())
		}
		m.Notes = append(m.Notes, fmt.Sprintf("Rows with the same %s were held out together, in %s.", l.group.Name(), words.Count(len(groups), "group")))
		if l.data.Within = len(groups) >= manyGroups; !l.data.Within {
			groups = nil
		}
	}
	l.data.Groups = holdout.Units(n, l.data.Duplicates, groups, l.settings.Seed)
	switch units := len(l.data.Groups); {
	case units < fewestUnits:
		return fmt.Errorf("%stoo few rows: the %d are copies of only %d; WithIndependentRows, or --independent, counts each", model.At(l.rows), n, units)
	case groups == nil && units < n-n/100:
		m.Notes = append(m.Notes, fmt.Sprintf("Duplicates and near-duplicates were held out together: the rows make %s.", words.Count(units, "set")))
	}
	return nil
}

// partBlankRows breaks up the sets of rows that are blank in most inputs. They are alike only
// in what they lack, and new rows will lack it too.
func (l *learner) partBlankRows(sets [][]int) (parted [][]int) {
	for _, set := range sets {
		if len(set) > 1 && 2*l.plan.Blanks(l.x.RawRowView(set[0])) > len(l.plan.Columns) {
			parted = append(parted, dense.Map(set, func(row int) []int { return []int{row} })...)
		} else {
			parted = append(parted, set)
		}
	}
	return parted
}

// rowsByValue parts the rows by a column's value. Each blank row stands alone.
func rowsByValue(column *table.Column) [][]int {
	var sets [][]int
	place := map[uint64]int{}
	for row, site := range model.SitesOf(column) {
		if _, seen := place[site]; !seen || site == 0 {
			place[site], sets = len(sets), append(sets, nil)
		}
		sets[place[site]] = append(sets[place[site]], row)
	}
	return sets
}

// sites returns those of some rows, or nil if the user named none.
func (l *learner) sites(rows []int) *risk.Sites {
	if l.group == nil {
		return nil
	}
	all := model.SitesOf(l.group)
	sites := &risk.Sites{Field: l.group.Field(), Of: dense.Pick(all, rows), Names: map[uint64]string{}}
	for row, site := range all {
		if _, named := sites.Names[site]; !named && site != 0 {
			sites.Names[site] = strings.TrimSpace(l.group.Text(row))
		}
	}
	return sites
}

// findClock gives the measure the user's clock; or else the first that predicts the errors;
// or else the first along which their sizes differ.
func (l *learner) findClock(m *risk.Measure, rows []int) {
	clocks := l.clocks()
	clockOf := func(column *table.Column, expected bool) *risk.Clock {
		sorted, field := stats.Sorted(column.Floats()), column.Field()
		if column != l.clock && column.Kind() != table.Time { // a count may start again in each file, so a batch's says nothing
			field = table.Field{}
		}
		ignored := slices.ContainsFunc(l.decisions, func(d model.Decision) bool { return d.Column == column.Name() })
		return &risk.Clock{
			Field: field, Times: dense.Pick(column.Floats(), rows), First: sorted[0], Last: sorted[len(sorted)-1],
			Expected: expected, Required: expected && column.Kind() == table.Time && !ignored,
		}
	}
	if len(clocks) == 0 {
		return
	}
	order := stats.Order(dense.Pick(clocks[0].Floats(), rows))
	m.Runs = holdout.RunVariances(dense.Pick(m.Surprises(), order), float64(l.labelled)/float64(len(rows)))
	for _, clock := range clocks {
		if clock == l.clock || holdout.Trend(m.Errors, m.Units, dense.Pick(clock.Floats(), rows)) {
			m.Adopt(clockOf(clock, true))
			l.noteTrend(clock, m.Clock.Required)
			return
		}
	}
	for _, clock := range clocks[:min(len(clocks), 2)] {
		if m.Adopt(clockOf(clock, false)); m.ByPeriod.Differ {
			l.model.Notes = append(l.model.Notes, fmt.Sprintf("The error differs along %s, so a batch from a later period gets a margin for that.", clock.Name()))
			return
		}
	}
	m.Adopt(nil)
}

func (l *learner) noteTrend(clock *table.Column, required bool) {
	m, note := l.model, "There is a trend: %s predicts the errors. So the baseline is that of the latest fifth of the rows, if it is higher."
	if m.Trend = clock.Name(); clock == l.clock {
		note = "The baseline is that of the latest fifth of the rows by %s, if it is higher."
	}
	m.Notes = append(m.Notes, fmt.Sprintf(note, clock.Name()))
	if i := slices.IndexFunc(m.Columns, func(d model.Decision) bool { return d.Column == clock.Name() }); required && !m.Columns[i].Input {
		m.Columns[i].Use, m.Columns[i].Input = "date, as the time of each row", true
	}
}

const rowOrder = "the row order"

// clocks returns what may order the rows in time, the likeliest first.
func (l *learner) clocks() []*table.Column {
	clocks := slices.Clone(l.plan.Clocks)
	switch {
	case l.clock != nil:
		clocks = []*table.Column{l.clock}
	case l.settings.Independent:
		return nil
	default:
		clocks = slices.Insert(clocks, 0, table.Numbers(rowOrder, dense.Map(dense.Range(l.rows.Len()), func(row int) float64 { return float64(row) })))
		slices.SortStableFunc(clocks, func(a, b *table.Column) int { return int(b.Kind() - a.Kind()) }) // dates first
	}
	return slices.DeleteFunc(clocks, func(c *table.Column) bool {
		// A file is often in the order of its sites, which have their own margin.
		return !slices.ContainsFunc(c.Floats(), stats.Finite) ||
			c != l.clock && (l.group != nil && c.Kind() != table.Time || holdout.SortsLabels(c.Floats(), l.data.Y))
	})
}

// stretch returns how many times the mean squared error is larger on new sites, or on the latest
// rows, than on rows held out at random. The user's own errors are taken as they are.
func stretch(m *risk.Measure) float64 {
	ratio := 1.0
	if m.BySite != nil && !m.Own() {
		var apart, together float64
		for e, rows := range m.BySite.Rows {
			loss := floats.Sum(dense.Pick(m.Losses, rows))
			apart, together = apart+loss*m.BySite.Apart[e], together+loss
		}
		ratio = max(ratio, apart/together)
	}
	if m.Clock != nil && m.Clock.Expected {
		from := stats.Quantile(m.Clock.Times, 1-holdout.LatestShare)
		latest := dense.Where(len(m.Losses), func(row int) bool { return m.Clock.Times[row] > from })
		if len(latest) < holdout.FewestInPart {
			latest = dense.Where(len(m.Losses), func(row int) bool { return m.Clock.Times[row] >= from })
		}
		if len(latest) > 0 && len(latest) < len(m.Losses) {
			loss := stats.Mean(dense.Pick(m.Losses, latest))
			if !m.Own() {
				loss *= m.ApartRatio(latest)
			}
			ratio = max(ratio, loss/m.Mean)
		}
	}
	return math.Pow(ratio, 1/m.Scale())
}
