package table

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tds-learning/tds/tdsnb/table/internal/parse"
	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

// A profile is what one column's cells say about it. In a scan it is carried
// from chunk to chunk, and only ever narrows.
type profile struct {
	kind  Kind
	known bool // false while every cell has been blank

	unit    string
	sampled bool // unit has been decided
	hasNone bool
	serial  bool // the dates are written as numbers

	forms    parse.Forms // those that fit the cells so far
	borrowed bool        // forms was settled from outside the column, and is no evidence for others
	doubtful byte        // the punctuation of cells that read in two ways, or 0 if there are none
}

func (k Kind) forms() parse.Forms {
	switch k {
	case Number:
		return parse.Marks
	case Time:
		return parse.Orders
	}
	return 0
}

func (k Kind) read(cell string) parse.Reading {
	if k == Time {
		return parse.Time(cell)
	}
	return parse.Number(cell)
}

// punctuation returns a number's mark, or a date's separator.
func (k Kind) punctuation(cell string) byte {
	usual, other := byte('.'), byte(',')
	if k == Time {
		usual, other = '-', '/'
	}
	if strings.IndexByte(cell, other) >= 0 {
		return other
	}
	return usual
}

func declared(kind Kind) profile { return profile{kind: kind, known: true, forms: kind.forms()} }

// blankCell reports whether a cell of numbers or times is a usual spelling of a blank.
func blankCell(cell string) bool {
	const longest = 16
	cell = parse.Trim(cell)
	return cell == "" || len(cell) <= longest && blankWords[Fold(cell)]
}

// observe adds what some more cells show.
func (p *profile) observe(name string, cells *raw.Cells, missing []string) {
	if !p.known || p.kind != Text && !p.sampled {
		t := sample(cells, missing)
		if t.filled == 0 {
			return
		}
		if !p.known {
			if *p = declared(t.kind()); t.serials == t.filled && namesDate(name) {
				*p = declared(Time)
				p.serial = true
			}
		}
		p.sampled, p.hasNone = true, t.hasNone
		if p.kind == Number {
			p.unit = t.unit()
		}
	}
	p.narrow(cells)
}

// A date has a name such as "order_date" or "SaleDate", but not "update" or "sales to date".
var (
	dateName   = regexp.MustCompile(`(?i:^day|(^|[^a-z])(date|datetime|timestamp))$|[a-z]Date$`)
	amountName = regexp.MustCompile(`(?i:(^|[^a-z])(to|at|on|by|per|of)[^a-z]?date)$|(To|At|On|By|Per|Of)Date$`)
)

func namesDate(name string) bool { return dateName.MatchString(name) && !amountName.MatchString(name) }

// A tally counts what a sample of cells could be.
type tally struct {
	filled, times int
	serials       int            // numbers that could stand for dates
	units         map[string]int // numbers, by their unit
	hasNone       bool
}

// sampleCells decide a column's kind. A simple majority does, so that a few
// hundred tell as much as all.
const sampleCells = 400

func sample(cells *raw.Cells, missing []string) tally {
	t := sampleEvery(cells, cells.Len()/sampleCells|1, missing)
	if t.filled < sampleCells/10 && cells.Len() > sampleCells {
		return sampleEvery(cells, 1, missing)
	}
	return t
}

func sampleEvery(cells *raw.Cells, stride int, missing []string) tally {
	t := tally{units: map[string]int{}}
	i := 0
	for _, part := range cells.Parts {
		for ; i < part.Len() && t.filled < 2*sampleCells; i += stride {
			if len(missing) > 0 && slices.Contains(missing, Fold(wholeNumber(part.At(i)))) {
				continue
			}
			cell := part.Written(i)
			value, plain := part.Number(i)
			if !plain {
				value, plain = parse.Plain(cell, '.')
			}
			if plain {
				t.filled++
				t.units[""]++
				if _, ok := parse.Serial(value); ok {
					t.serials++
				}
				continue
			}
			if blankCell(cell) {
				t.hasNone = t.hasNone || cell == "None"
				continue
			}
			t.filled++
			if parse.Time(cell).Forms != 0 {
				t.times++
			} else if r := parse.Number(cell); r.Forms != 0 {
				t.units[r.Unit]++
			}
		}
		i = max(0, i-part.Len())
	}
	return t
}

// kind is Number or Time if at least half of the cells are, so that stray text
// gets reported and never turns a column into categories.
func (t tally) kind() Kind {
	numbers, worded := 0, 0
	for unit, n := range t.units {
		if unit == "" || unit == "%" || unit == parse.Clock || parse.IsCurrency(unit) {
			numbers += n
		} else {
			worded += n
		}
	}
	// "12 kg" and "15 kg" are numbers, but "6 months" and "2 years" are categories.
	if commonest := t.units[t.unit()]; 10*commonest >= 9*worded {
		numbers += worded
	}
	switch {
	case 2*t.times >= t.filled:
		return Time
	case 2*numbers >= t.filled:
		return Number
	}
	return Text
}

// unit returns the commonest unit. A currency is often on some cells only, so
// it counts before no unit at all.
func (t tally) unit() string {
	best := ""
	for _, unit := range slices.Sorted(maps.Keys(t.units)) {
		if t.units[unit] > t.units[best] || best == "" && parse.IsCurrency(unit) {
			best = unit
		}
	}
	return strings.Clone(best)
}

// narrow drops the forms that some cell rules out. The first cell to tell two
// forms apart decides, and a later one that disagrees is reported when it is read.
func (p *profile) narrow(cells *raw.Cells) {
	for _, part := range cells.Parts {
		if p.forms == 0 || p.forms.Single() {
			return
		}
		if p.kind == Number && !strings.Contains(part.Text, ".") && !strings.Contains(part.Text, ",") {
			continue
		}
		for i := 0; i < part.Len() && !p.forms.Single(); i++ {
			cell := part.Written(i)
			if p.kind == Time && len(cell) > 4 && strings.Trim(cell[:4], "0123456789") == "" {
				continue // the year comes first
			}
			r := p.kind.read(cell)
			if r.Forms&p.forms == 0 {
				continue
			}
			p.forms &= r.Forms
			if _, agreed := r.In(p.forms); !agreed && p.doubtful != ',' {
				p.doubtful = p.kind.punctuation(cell)
			}
		}
	}
}
