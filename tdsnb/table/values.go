package table

import (
	"math"
	"slices"
	"sync"

	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/table/internal/parse"
	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

// readColumn types cells by their profile and, where it is not nil, by the
// field that the training rows had.
func readColumn(name string, cells raw.Cells, from *origin, s *style, p profile, trained *Field) *Column {
	c := &Column{field: Field{Name: name, Kind: p.kind, Missing: s.missing}, cells: cells, origin: from, style: s, profile: p}
	if trained != nil {
		c.field.Missing = union(s.missing, trained.Missing)
	}
	if p.kind == Text {
		c.readText(trained)
		return c
	}
	r := valueReader{kind: p.kind, forms: s.settle(p, trained), unit: p.unit}
	r.serials, r.truths = p.serial || trained != nil, trained != nil && trained.Binary
	if !p.known {
		r.forms = p.kind.forms()
	}
	c.assumed = p.doubtful != 0 && !s.evident(p).Single()
	c.field.Decimal, c.field.Dates = (r.forms & parse.Marks).Name(), (r.forms & parse.Orders).Name()
	c.field.Unit, c.field.Separator = p.unit, separatorName(s.separator)
	if trained != nil && !fitsUnit(p.unit, trained.Unit) {
		r.unit = trained.Unit
	}

	c.floats = make([]float64, cells.Len())
	flaws := sync.OnceValue(func() []flaw {
		c.flaws = make([]flaw, cells.Len())
		return c.flaws
	})
	parallel.For(len(cells.Parts), func(i int) {
		start := cells.Start(i)
		r.readPart(&cells.Parts[i], c.floats[start:], func(row int, f flaw) { flaws()[start+row] = f })
	})
	c.blankOut(c.field.Missing)
	return c
}

func union(a, b []string) []string {
	all := slices.Clip(a)
	for _, s := range b {
		if !slices.Contains(all, s) {
			all = append(all, s)
		}
	}
	return all
}

// fitsUnit reports whether a column in one unit can stand for one that was
// trained in another. Exports differ in whether they show a unit at all.
func fitsUnit(unit, trained string) bool {
	return unit == trained || unit == "" && trained != parse.Clock || trained == "" && (unit == "%" || parse.IsCurrency(unit))
}

// A valueReader turns cells into numbers or times.
type valueReader struct {
	kind  Kind
	forms parse.Forms
	unit  string

	serials bool // a number may stand for a date
	truths  bool // a word may stand for 0 or 1
}

func (r valueReader) readPart(part *raw.Part, values []float64, flag func(row int, f flaw)) {
	mark := r.forms.Mark()
	bare := r.kind == Number && (r.unit == "" || parse.IsCurrency(r.unit))
	for i := range part.Len() {
		value, ok := part.Number(i)
		if !ok && bare {
			value, ok = parse.Plain(part.Written(i), mark)
		}
		f := sound
		if !ok || !bare {
			value, f = r.read(part, i)
		}
		if f == sound && math.IsInf(value, 0) {
			f = infinite
		}
		if values[i] = value; f != sound {
			flag(i, f)
		}
	}
}

// read takes the long way, for any cell.
func (r valueReader) read(part *raw.Part, i int) (float64, flaw) {
	stored, isStored := part.Number(i)
	if isStored && r.kind == Number {
		return stored, sound
	}
	cell := part.Written(i)
	if cell == "" && !isStored {
		return math.NaN(), sound
	}
	stray, either, other := notNumber, eitherMark, otherMark
	if r.kind == Time {
		stray, either, other = notTime, eitherOrder, otherOrder
	}
	reading := r.kind.read(cell)
	value, agreed := reading.In(r.forms)
	switch {
	case agreed && (reading.Unit == r.unit || reading.Unit == "" && (value == 0 || math.IsInf(value, 0) || parse.IsCurrency(r.unit))):
		return value, sound
	case agreed && r.unit == "" && parse.IsCurrency(reading.Unit):
		return value, sound
	case agreed:
		return math.NaN(), otherUnit
	case reading.Forms&r.forms != 0:
		return math.NaN(), either
	case reading.Forms != 0:
		return math.NaN(), other
	case !isStored && blankCell(cell):
		return math.NaN(), sound
	}
	if value, ok := r.standIn(part.At(i)); ok {
		return value, sound
	}
	return math.NaN(), stray
}

// standIn reads a number for a date, or a word for 0 or 1, where that is allowed.
func (r valueReader) standIn(cell string) (float64, bool) {
	if r.kind == Time {
		reading := parse.Number(cell)
		if serial, ok := reading.In(parse.Marks); ok && r.serials && reading.Unit == "" {
			return parse.Serial(serial)
		}
		return 0, false
	}
	truth, ok := truths[Fold(cell)]
	if truth {
		return 1, ok && r.truths
	}
	return 0, ok && r.truths
}

// blankOut blanks the cells that the user declared missing. Numbers match by
// value, so that -999 covers -999.0.
func (c *Column) blankOut(missing []string) {
	if len(missing) == 0 {
		return
	}
	var sentinels []float64
	for _, spelling := range missing {
		reading := c.Kind().read(spelling)
		if value, ok := reading.In(c.Kind().forms()); ok {
			sentinels = append(sentinels, value)
		}
	}
	for row, value := range c.floats {
		flawed := c.flaws != nil && c.flaws[row] != sound
		if slices.Contains(sentinels, value) || flawed && slices.Contains(missing, Fold(c.Text(row))) {
			if c.floats[row] = math.NaN(); flawed {
				c.flaws[row] = sound
			}
		}
	}
}
