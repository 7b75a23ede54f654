// Package explain says why a batch has the ceiling that it has.
//
// It works on a bounded sample of the batch. Columns are blamed by counterfactuals:
// the ceiling is sketched again with a column repaired, and with only that column
// left as it is. The sentences then come from the cells themselves.
package explain

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb/internal/certify"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/table"
)

// A Case is a sample of a batch, beside the reference rows that it was tested against.
type Case struct {
	Encoder  *encode.Encoder
	Ref      *certify.Reference
	Training [][]float64 // the reference rows' cells, by column
	Batch    [][]float64 // the sample's
	Table    *table.Table
	Rows     certify.Rows
	// Drawn is how many of the rows, the first, are a fair sample of the batch's
	// Total. The rest are far rows that the sample missed.
	Drawn, Total int
	Seed         uint64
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

// Columns returns the columns that account for the ceiling's rise, worst first; the
// others that moved; and the pairs whose relation broke. With blame false there is
// no rise to account for.
func (c *Case) Columns(blame bool, certificate *certify.Certificate) (causes, harmless []Finding, pairs []Pair, err error) {
	marginals := make([]marginal, len(c.Encoder.Columns))
	parallel.For(len(marginals), func(column int) { marginals[column] = c.compare(column) })
	pairs, strains := c.pairs(marginals)
	shares := make([]float64, len(marginals))
	if blame {
		if shares, err = c.shares(c.suspects(marginals, strains)); err != nil {
			return nil, nil, nil, err
		}
		if s := certificate.Scramble; s != nil {
			// The sketches know nothing of this charge.
			part := s.Charge / (certificate.Ceiling*certificate.Ceiling - certificate.Bound)
			floats.Scale(1-part, shares)
			shares[s.Column] += part
		}
	}
	const notableShare = 0.04
	for column, m := range marginals {
		if shares[column] < notableShare && !m.moved() {
			continue
		}
		finding := c.describe(column, marginals, pairs, shares[column] >= notableShare)
		if s := certificate.Scramble; s != nil && s.Column == column && finding.Kind == Relation {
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
