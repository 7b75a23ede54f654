package tdsnb_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/proptest"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/table"
)

// A planting is a random table, and a batch of it with one known change.
type planting struct {
	t            *rapid.T
	train, batch *table.Table
	column, kind string
	factor       float64
	changed      []int
}

func randomTables(seed uint64) func(n int, draw uint64) *table.Table {
	shape := rand.New(rand.NewPCG(seed, 15))
	scales := []float64{math.Pow(10, float64(shape.IntN(6)-2)), math.Pow(10, float64(shape.IntN(6)-2)), 1}
	return func(n int, draw uint64) *table.Table {
		rng := rand.New(rand.NewPCG(seed, draw))
		rows := build(n, 3, func(row int, x []float64) (y float64) {
			for j := range x {
				z := math.Exp(0.4 * rng.NormFloat64())
				x[j], y = scales[j]*z, y+4*z*float64(one(j < 2))
			}
			return y + 2*float64(row%3) + 0.5*rng.NormFloat64()
		})
		return withTexts(rows, "town", func(row int) string { return []string{"Alby", "Bro", "Cray"}[row%3] })
	}
}

func (p *planting) plant() {
	every := rapid.IntRange(2, 9).Draw(p.t, "one row in")
	p.column, p.kind = rapid.SampledFrom([]string{"x1", "x2"}).Draw(p.t, "column"), rapid.SampledFrom([]string{"beyond range", "new category", "blanks", "unit"}).Draw(p.t, "change")
	if p.kind == "unit" {
		every, p.factor = 1, rapid.SampledFrom([]float64{0.001, 0.3048, 1.609, 2.205, 100}).Draw(p.t, "factor")
	}
	p.changed = dense.Where(p.batch.Len(), func(row int) bool { return row%every == 0 })
	if p.kind == "new category" {
		towns := must(p.batch.Column("town"))
		p.column, p.batch = "town", withTexts(p.batch, "town", func(row int) string { return []string{towns.Text(row), "Dale"}[one(row%every == 0)] })
		return
	}
	high := slices.Max(numbers(p.train, p.column))
	p.batch = withNumbers(p.batch, p.column, func(row int, x float64) float64 {
		return []float64{x, map[string]float64{"beyond range": x + 2*high, "blanks": math.NaN(), "unit": x * p.factor}[p.kind]}[one(row%every == 0)]
	})
}

// same checks a figure as it was written against its true value, to the digits that it shows.
func (p *planting) same(written string, value float64, in string) {
	digits := strings.ReplaceAll(strings.TrimSuffix(written, "%"), ",", "")
	_, decimals, _ := strings.Cut(digits, ".")
	slack := math.Pow10(-len(decimals)) / 2
	if strings.HasSuffix(written, "%") {
		value, slack = 100*value, 2*slack // since neither end of 0 to 100 is rounded to
	}
	if got, err := strconv.ParseFloat(digits, 64); err != nil || math.Abs(got-value) > slack*1.000001 {
		p.t.Fatalf("%s is truly %v, in: %s", written, value, in)
	}
}

func (p *planting) share(holds func(r table.Row) bool) float64 {
	return float64(must(p.batch.Filter(holds)).Len()) / float64(p.batch.Len())
}

// checkSentence counts afresh each figure in a sentence about a column. It fails on a sentence that it does not know.
func (p *planting) checkSentence(column, text string, row int) {
	var before, after []float64
	if column != "town" {
		before, after = stats.Sorted(numbers(p.train, column)), stats.Sorted(numbers(p.batch, column))
	}
	figures := func(pattern string) []string {
		match := regexp.MustCompile("^" + column + " " + strings.ReplaceAll(pattern, "#", `([\d.,]*\d%?)`)).FindStringSubmatch(text)
		return match[min(1, len(match)):]
	}
	check := func(written []string, values ...float64) {
		for i, value := range values {
			p.same(written[i], value, text)
		}
	}
	if f := figures(`is beyond its training range \(# to #\) in # of rows, as far as #`); len(f) > 0 {
		low, high := before[0], before[len(before)-1]
		farthest := []float64{after[len(after)-1], after[0]}[one(low-after[0] > after[len(after)-1]-high)]
		check(f, low, high, p.share(func(r table.Row) bool { return r.Number(column) < low || r.Number(column) > high }), farthest)
	} else if f := figures(`is #, beyond its training range \(# to #\)`); len(f) > 0 {
		check(f, numbers(p.batch, column)[row], before[0], before[len(before)-1])
	} else if f := figures(`is blank in # of rows, against # in training`); len(f) > 0 {
		check(f, p.share(func(r table.Row) bool { return math.IsNaN(r.Number(column)) }), 0)
	} else if f := figures(`has values that training never had, in # of rows: "Dale"\.$`); len(f) > 0 {
		check(f, p.share(func(r table.Row) bool { return r.Text(column) == "Dale" }))
	} else if f := figures(`is about # times what it was, across`); len(f) > 0 {
		if factor := must(strconv.ParseFloat(strings.ReplaceAll(f[0], ",", ""), 64)); column != p.column || math.Abs(factor/p.factor-1) > 0.1 {
			p.t.Fatalf("%s was multiplied by %v: %s", p.column, p.factor, text)
		}
	} else if !slices.Contains(p.changed, row) || column != p.column || !slices.Contains([]string{"is blank", `is "Dale", which training never had`, "seems to be in another unit"}, text[len(column)+1:]) {
		p.t.Fatalf("after a change of %s in %s, row %d: %s", p.kind, p.column, row, text)
	}
}

func (p *planting) checkRows(why *tdsnb.Explanation) {
	faults := must(why.AtFault())
	wheres, reasons, named := must(faults.Column("where")), must(faults.Column("reason")), 0
	for i := range faults.Len() {
		row := must(strconv.Atoi(strings.TrimPrefix(wheres.Text(i), "row "))) - 1
		column, _, _ := strings.Cut(reasons.Text(i), " ")
		if numbers(faults, "x3")[i] != numbers(p.batch, "x3")[row] {
			p.t.Fatalf("%s is another row", wheres.Text(i))
		}
		if slices.Contains(p.batch.Names(), column) {
			p.checkSentence(column, reasons.Text(i), row)
		}
		named += one(slices.Contains(p.changed, row) && column == p.column)
	}
	// Where a part of the changed rows does no harm, it may be trusted.
	if p.kind != "blanks" && named < len(p.changed)*98/100 || named < faults.Len()*9/10 {
		p.t.Fatalf("%d rows were changed, %d are at fault, and %d of those for that reason: %v", len(p.changed), faults.Len(), named, faults)
	}
}

func (p *planting) checkSegment(s *tdsnb.Segment) {
	share := p.share(func(r table.Row) bool {
		for condition := range strings.SplitSeq(s.Rule, " and ") {
			words := strings.SplitN(condition, " ", 3)
			bound, _ := strconv.ParseFloat(strings.ReplaceAll(words[2], ",", ""), 64)
			var holds bool
			switch words[1] {
			case ">":
				holds = r.Number(words[0]) > bound
			case "<", "≤":
				holds = r.Number(words[0]) <= bound
			case "=":
				holds = r.Text(words[0]) == strings.Trim(words[2], `"`)
			case "is":
				holds = map[string]bool{"blank": r.Text(words[0]) == "", "new": r.Text(words[0]) == "Dale"}[strings.Fields(words[2])[0]]
			default:
				p.t.Fatalf("unknown rule: %s", s.Rule)
			}
			if !holds {
				return false
			}
		}
		return true
	})
	if math.Abs(share-s.Share) > 1e-9 {
		p.t.Fatalf("%v, and truly %v", s, share)
	}
}

func TestEveryFigureOfAnExplanationIsTrue(t *testing.T) {
	const tables = 6
	models, rejected := map[uint64]*tdsnb.Model{}, 0
	proptest.Check(t, func(t *rapid.T) {
		seed := rapid.Uint64Range(1, tables).Draw(t, "table")
		p := &planting{t: t, train: randomTables(seed)(900, 0), batch: must(randomTables(seed)(rapid.IntRange(150, 400).Draw(t, "rows"), rapid.Uint64Min(1).Draw(t, "batch")).Drop("y"))}
		if models[seed] == nil {
			models[seed] = must(tdsnb.Learn(p.train, "y"))
		}
		p.plant()
		v := must(tdsnb.Test(models[seed], p.batch))
		why := must(tdsnb.Explain(v))
		if v.Status != tdsnb.Rejected {
			return
		}
		if rejected++; len(why.Causes) == 0 || why.Causes[0].Column != p.column || why.Causes[0].Kind != p.kind || why.Causes[0].Share < 0.85 {
			t.Fatalf("after a change of %s in %s: %v", p.kind, p.column, why)
		}
		for _, cause := range slices.Concat(why.Causes, why.Harmless) {
			if cause.Kind != "moved" || cause.Column != "town" { // a new town takes rows from the others
				p.checkSentence(cause.Column, cause.Text, -1)
			}
		}
		if p.checkRows(why); why.Segment != nil {
			p.checkSegment(why.Segment)
		}
	})
	if rejected < 80 {
		t.Error(fmt.Sprint("only ", rejected, " batches were rejected"))
	}
}
