// Package explain says why a batch has the ceiling that it has.
//
// It works on a bounded sample of the batch. Columns are blamed by counterfactuals:
// the ceiling is worked out again with a column repaired, and with only that column
// left as it is. The sentences then come from the cells themselves.
package explain

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/table"
)

// A Case is a sample of a batch, beside the reference rows that it was tested against.
type Case struct {
	Encoder  *encode.Encoder
	Ref      *ceiling.Judge
	Training [][]float64 // the reference rows' cells, by column
	Batch    [][]float64 // the sample's
	Table    *table.Table
	Rows     sample.Rows
	// Drawn is how many of the rows, the first, are a fair sample of the batch's
	// Total. The rest are far rows that the sample missed.
	Drawn, Total int
	Settings     ceiling.Settings
}

// Share returns the share of the batch that some of the rows stand for.
func (c *Case) Share(rows []int) float64 {
	drawn := len(dense.Where(len(rows), func(i int) bool { return rows[i] < c.Drawn }))
	return min(1, float64(drawn)/float64(c.Drawn)+float64(len(rows)-drawn)/float64(c.Total))
}

// Distinct drops the repeats that stand for a row's duplicates.
func (c *Case) Distinct(rows []int) []int {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(rows), func(row int) bool {
		where := c.Table.Where(row)
		repeat := seen[where]
		seen[where] = true
		return repeat
	})
}

// A Finding is what happened to a column.
type Finding struct {
	Column int
	Kind   Kind
	Text   string
	Share  float64 // of the ceiling's rise
	Factor float64 // of a change of unit
	// Partner is the other column of a broken relation, or -1.
	Partner int
}

// Kind classes a finding.
type Kind string

// The kinds.
const (
	Unit        Kind = "unit"
	Blanks      Kind = "blanks"
	NewCategory Kind = "new category"
	BeyondRange Kind = "beyond range"
	Relation    Kind = "relation"
	WeakRegion  Kind = "weak region"
	Moved       Kind = "moved"
)

// notableShare of the rise is the least that makes a cause.
const notableShare = 0.04

// columns returns the columns that account for the ceiling's rise, worst first; the
// others that moved; and the pairs whose relation broke. With blame false there is
// no rise to account for.
func (c *Case) columns(blame bool, terms ceiling.Terms) (causes, harmless []Finding, pairs []brokenPair, err error) {
	marginals := make([]marginal, len(c.Encoder.Columns))
	parallel.For(len(marginals), func(column int) { marginals[column] = c.compare(column) })
	pairs, strains := c.pairs(marginals)
	shares := make([]float64, len(marginals))
	shuffled := slices.IndexFunc(terms, func(t ceiling.Term) bool { return t.Kind == ceiling.Shuffled })
	if blame {
		if shares, err = c.shares(c.suspects(marginals, strains)); err != nil {
			return nil, nil, nil, err
		}
		if shuffled >= 0 {
			part := terms[shuffled].Loss / terms.Rise()
			floats.Scale(1-part, shares)
			shares[terms[shuffled].Column] += part
		}
	}
	for column, m := range marginals {
		if shares[column] < notableShare && !m.moved() {
			continue
		}
		finding := c.describe(column, marginals, pairs, shares[column] >= notableShare)
		if shuffled >= 0 && terms[shuffled].Column == column && finding.Kind == Relation {
			finding.Text += " A column may have been shuffled, as by a bad join or sort."
		}
		if finding.Share = shares[column]; finding.Share >= notableShare {
			causes = append(causes, finding)
		} else {
			harmless = append(harmless, finding)
		}
	}
	slices.SortStableFunc(causes, func(a, b Finding) int { return cmp.Compare(b.Share, a.Share) })
	// A column that is as it was disagrees with one that is not, through no fault of its own.
	if len(causes) > 0 && causes[0].Kind != Relation {
		var passed float64
		causes = slices.DeleteFunc(causes, func(f Finding) bool {
			bystander := f.Kind == Relation && f.Partner < 0
			if bystander {
				passed += f.Share
			}
			return bystander
		})
		causes[0].Share += passed
	}
	slices.SortStableFunc(harmless, func(a, b Finding) int {
		return cmp.Compare(marginals[b.Column].distance, marginals[a.Column].distance)
	})
	return causes, harmless, pairs, nil
}

func (c *Case) name(column int) string { return c.Encoder.Columns[column].Field.Name }
