package table

import (
	"cmp"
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
	c := &Column{field: Field{Name: name, Kind: p.kind, Exact: p.exact, Missing: s.missing}, cells: cells, origin: from, style: s, profile: p}
	if trained != nil {
		c.field.Missing = union(s.missing, trained.Missing)
	}
	if p.kind == Text {
		c.readText(trained)
		return c
	}
	r := valueReader{kind: p.kind, forms: s.settle(p, trained), unit: p.unit, truths: trained != nil && trained.Binary}
	if p.serial || trained != nil {
		r.epochs = s.epochs(p, trained)
	}
	if !p.known {
		r.forms = p.kind.forms()
	}
	if trained != nil && !fitsUnit(p.unit, trained.Unit) {
		r.unit = trained.Unit
	}
	c.assumed = p.doubtful != 0 && !s.evident(p).Single()
	c.field.Decimal, c.field.Dates = (r.forms & parse.Marks).Name(), (r.forms & parse.Orders).Name()
	if p.serial {
		c.field.Dates = r.epochs.Name()
	}
	c.field.Unit, c.field.Separator, c.field.Dotted = r.unit, separatorName(s.separator), p.dots

	c.floats = make([]float64, cells.Len())
	flaws := sync.OnceValue(func() []flaw {
		c.flaws = make([]flaw, cells.Len())
		return c.flaws
	})
	offsets := sync.OnceValue(func() []int32 {
		c.offsets = slices.Repeat([]int32{unstated}, cells.Len())
		return c.offsets
	})
	parallel.For(len(cells.Parts), func(i int) {
		start := cells.Start(i)
		r.readPart(&cells.Parts[i], c.floats[start:], func(row int, v value) {
			if v.flaw != sound {
				flaws()[start+row] = v.flaw
			} else {
				offsets()[start+row] = v.offset
			}
		})
	})
	c.blankOut(c.field.Missing)
	if p.kind == Time {
		c.zone = cmp.Or(s.zone, p.zone)
		return c.onClock(trained)
	}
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

	epochs parse.Forms // from which a number may count days; none if it cannot stand for a time
	truths bool        // a word may stand for 0 or 1
}

// A value is what one cell was read as.
type value struct {
	number float64
	flaw   flaw
	zoned  bool
	offset int32
}

func flawed(f flaw) value { return value{number: math.NaN(), flaw: f} }

// readPart fills in numbers, and reports the values that have a flaw or an offset.
func (r valueReader) readPart(part *raw.Part, numbers []float64, report func(row int, v value)) {
	mark := r.forms.Mark()
	bare := r.kind == Number && (r.unit == "" || parse.IsCurrency(r.unit))
	for i := range part.Len() {
		number, ok := part.Number(i)
		if !ok && bare {
			number, ok = parse.Plain(part.Written(i), mark)
		}
		v := value{number: number}
		if !ok || !bare {
			v = r.read(part, i)
		}
		if math.IsInf(v.number, 0) {
			v.flaw = infinite
		}
		if numbers[i] = v.number; v.flaw != sound || v.zoned {
			report(i, v)
		}
	}
}

// read takes the long way, for any cell.
func (r valueReader) read(part *raw.Part, i int) value {
	stored, isStored := part.Number(i)
	cell := part.Written(i)
	switch {
	case isStored && r.kind == Number:
		return value{number: stored}
	case isStored:
		return r.serial(stored)
	case cell == "":
		return value{number: math.NaN()}
	}
	either, other := eitherMark, otherMark
	if r.kind == Time {
		either, other = eitherOrder, otherOrder
	}
	reading := r.kind.read(cell)
	number, agreed := reading.In(r.forms)
	switch {
	case agreed:
		return r.inUnit(number, &reading)
	case reading.Forms&r.forms != 0:
		return flawed(either)
	case reading.Forms != 0:
		return flawed(other)
	case blankCell(cell):
		return value{number: math.NaN()}
	case r.kind == Time:
		reading = parse.Number(cell)
		if number, ok := reading.In(parse.Marks); ok && reading.Unit == "" {
			return r.serial(number)
		}
		return flawed(notTime)
	}
	switch truth, ok := truths[Fold(cell)]; {
	case !ok && parse.Time(cell).Forms != 0:
		return flawed(dateNotNumber)
	case !ok || !r.truths:
		return flawed(notNumber)
	case truth:
		return value{number: 1}
	}
	return value{}
}

// inUnit gives a cell's number in the column's unit.
func (r valueReader) inUnit(number float64, reading *parse.Reading) value {
	if converted, ok := parse.Convert(number, reading.Unit, r.unit); ok {
		return value{number: converted, zoned: reading.Zoned, offset: int32(reading.Offset)}
	}
	if reading.Unit == "" && (number == 0 || math.IsInf(number, 0) || parse.IsCurrency(r.unit)) || r.unit == "" && parse.IsCurrency(reading.Unit) {
		return value{number: number}
	}
	return flawed(otherUnit)
}

// serial reads a number that stands for a time.
func (r valueReader) serial(number float64) value {
	reading, possible := parse.Serial(number, r.epochs)
	seconds, settled := reading.In(parse.Orders)
	switch {
	case r.epochs == 0 || !possible:
		return flawed(notTime)
	case !settled:
		return flawed(eitherEpoch)
	}
	return value{number: seconds, zoned: reading.Zoned}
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
