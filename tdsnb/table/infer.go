package table

import (
	"maps"
	"slices"
	"strings"

	"github.com/tds-learning/tds/tdsnb/table/internal/parse"
	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

// A style is what a whole file says about how its cells are written.
type style struct {
	*settings
	separator   byte        // 0 if the file has none
	shown       parse.Forms // the forms that some column settled by itself
	noneIsBlank bool        // a column of numbers or times has None among them
	literal     bool        // made in Go, so that only "" is blank
}

// A profile is what one column's cells say about it. In a scan it is carried
// from chunk to chunk, and only ever narrows.
type profile struct {
	kind  Kind
	known bool // false while every cell has been blank

	unit    string
	sampled bool // unit has been decided
	hasNone bool

	forms    parse.Forms // those that fit the cells so far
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
func (p *profile) observe(cells *raw.Cells, missing []string) {
	if !p.known || p.kind != Text && !p.sampled {
		t := sample(cells, missing)
		if t.filled == 0 {
			return
		}
		if !p.known {
			*p = declared(t.kind())
		}
		p.sampled, p.hasNone = true, t.hasNone
		if p.kind == Number {
			p.unit = t.unit()
		}
	}
	p.narrow(cells)
}

// A tally counts what a sample of cells could be.
type tally struct {
	filled, times int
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
			cell := part.Written(i)
			_, plain := part.Number(i)
			if !plain {
				_, plain = parse.Plain(cell, '.')
			}
			if plain {
				t.filled++
				t.units[""]++
				continue
			}
			if blankCell(cell) || slices.Contains(missing, Fold(cell)) {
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

// learn adds to the style what the columns' profiles show.
func (s *style) learn(profiles []profile) {
	for _, p := range profiles {
		if p.forms.Single() {
			s.shown |= p.forms
		}
		s.noneIsBlank = s.noneIsBlank || p.hasNone && p.kind != Text
	}
}

// evident returns the forms that the user's options and the file leave open for a column.
func (s *style) evident(p profile) parse.Forms {
	if named := s.forms & p.kind.forms(); named != 0 {
		return named
	}
	shown := p.forms & s.shown
	// Where commas separate cells, "1,2" may be a list, and is no proof that 1.234 is a thousand.
	if shown.Single() && (shown != parse.Comma || p.doubtful != '.' || s.separator != ',') {
		return shown
	}
	return p.forms
}

// settle returns the forms by which to read a column. If there are several,
// the cells on which they disagree are ambiguous.
func (s *style) settle(p profile, trained *Field) parse.Forms {
	forms := s.evident(p)
	if forms.Single() {
		return forms
	}
	if trained != nil {
		if form := forms & (parse.Named(trained.Decimal) | parse.Named(trained.Dates)); form != 0 {
			// The training file is no guide to one that another program wrote.
			foreign := trained.Separator != separatorName(s.separator) &&
				(s.separator == ',' && p.doubtful == '.' && form == parse.Comma ||
					s.separator == ';' && p.doubtful == ',' && form == parse.Point)
			if foreign {
				return forms
			}
			return form
		}
	}
	switch {
	case p.doubtful == '.' && (s.separator == ',' || s.separator == 0) && s.shown&parse.Comma == 0:
		return parse.Point
	case p.doubtful == '/' && (forms &^ parse.YMD).Single():
		return forms &^ parse.YMD // 31/01/24 is hardly ever in 2031
	}
	return forms
}

func separatorName(separator byte) string {
	if separator == 0 {
		return ""
	}
	return string(rune(separator))
}
