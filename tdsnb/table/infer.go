package table

import (
	"strings"
	"time"

	"github.com/tds-learning/tds/tdsnb/table/internal/parse"
	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

// A profile is what a file says about one column. In a scan it is carried
// from chunk to chunk: first its kind is settled, and then its forms only narrow.
type profile struct {
	exact bool           // as in Field
	zone  *time.Location // that the file names for it

	kind     Kind
	known    bool   // false while every cell has been blank
	declared bool   // the cells have no say in the kind
	settled  bool   // they have had their say, in the kind and what follows
	tally    *tally // until then

	unit           string
	hasNone, hasNA bool
	serial         bool // the times are written as numbers
	onlyExcel      bool // as in tally

	forms    parse.Forms // those that fit the cells so far
	borrowed bool        // forms was settled from outside the column, and is no evidence for others
	doubtful byte        // the punctuation of cells that read in two ways, or 0 if there are none
	dots     bool        // dates are written with them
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
func (k Kind) punctuation(cell string, r *parse.Reading) byte {
	usual, other := byte('.'), byte(',')
	if k == Time && !r.Dotted {
		usual, other = '-', '/'
	}
	if !r.Dotted && strings.IndexByte(cell, other) >= 0 {
		return other
	}
	return usual
}

// dotted reports whether the cells in doubt are dates such as 01.02.2024.
func (p *profile) dotted() bool { return p.kind == Time && p.doubtful == '.' }

func declared(kind Kind) (p profile) {
	p.declare(kind)
	return p
}

// declare sets the kind, and forgets what the cells have shown.
func (p *profile) declare(kind Kind) {
	*p = profile{exact: p.exact, zone: p.zone, kind: kind, known: true, declared: true, settled: kind == Text, forms: kind.forms()}
}

// blankCell reports whether a cell of numbers or times is a usual spelling of a blank.
func blankCell(cell string) bool {
	const longest = 16
	cell = parse.Trim(cell)
	return cell == "" || len(cell) <= longest && blankWords[Fold(cell)]
}

// weigh adds what one more chunk says about the kind and the unit. Named are the user's forms.
func (p *profile) weigh(name string, cells *raw.Cells, missing []string, named parse.Forms) {
	if p.settled {
		return
	}
	if p.tally == nil {
		p.tally = newTally()
	}
	t := p.tally
	if t.add(cells, missing, named&parse.Epochs); t.filled == 0 {
		return
	}
	if !p.declared {
		if p.kind, p.serial = t.kind(missing), t.holdsSerials(name); p.serial {
			p.kind = Time
		}
		p.known, p.forms = true, p.kind.forms()
	}
	p.hasNone, p.hasNA, p.onlyExcel = t.hasNone, t.hasNA, t.onlyExcel
	if p.unit = ""; p.kind == Number {
		p.unit = t.unit()
	}
	if p.declared || t.conclusive() && (!p.serial || p.onlyExcel) {
		p.settle()
	}
}

// settle keeps later cells from changing the kind, if there has been a value.
func (p *profile) settle() {
	p.settled = p.settled || p.tally != nil && p.tally.filled > 0
	p.tally = nil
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
			if _, stored := part.Number(i); stored || p.kind == Time && len(cell) > 4 && strings.Trim(cell[:4], "0123456789") == "" {
				continue // the year comes first
			}
			r := p.kind.read(cell)
			if r.Forms&p.forms == 0 {
				continue
			}
			p.forms, p.dots = p.forms&r.Forms, p.dots || r.Dotted
			if _, agreed := r.In(p.forms); !agreed && p.doubtful != ',' {
				p.doubtful = p.kind.punctuation(cell, &r)
			}
		}
	}
}
