// Package raw holds cells as a file has them, before they get a type. It is
// what the file formats and package table have in common.
package raw

import (
	"math"
	"slices"
	"strconv"
)

// A Part is a run of one column's cells. The texts lie end to end in one
// string, so that a cell costs four bytes and no allocation.
type Part struct {
	Text    string
	Bounds  []uint32  // cell i is Text[Bounds[i]:Bounds[i+1]]; nil if no cell has text
	Numbers []float64 // cells that the file stores as numbers, NaN elsewhere; may be nil
}

// Len returns the number of cells.
func (p *Part) Len() int { return max(len(p.Bounds)-1, len(p.Numbers)) }

// Number returns cell i, if the file stores it as a number.
func (p *Part) Number(i int) (float64, bool) {
	if p.Numbers == nil || math.IsNaN(p.Numbers[i]) {
		return 0, false
	}
	return p.Numbers[i], true
}

// Written returns the text of cell i. A stored number has one only if it has more digits than a float64 shows.
func (p *Part) Written(i int) string {
	if p.Bounds == nil {
		return ""
	}
	return p.Text[p.Bounds[i]:p.Bounds[i+1]]
}

// At returns cell i as text.
func (p *Part) At(i int) string {
	text := p.Written(i)
	if value, ok := p.Number(i); ok && text == "" {
		return FormatNumber(value)
	}
	return text
}

func (p Part) slice(lo, hi int) Part {
	if p.Bounds != nil {
		p.Bounds = p.Bounds[lo : hi+1]
	}
	if p.Numbers != nil {
		p.Numbers = p.Numbers[lo:hi]
	}
	return p
}

// FormatNumber returns the shortest text that reads back as value, with an
// exponent only where the digits alone would be hard to take in.
func FormatNumber(value float64) string {
	if size := math.Abs(value); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.FormatFloat(value, 'g', -1, 64)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// Cells is a whole column. The zero value is empty.
type Cells struct {
	Parts []Part
	ends  []int // the row after each part's last
}

// Append adds parts at the end.
func (c *Cells) Append(parts ...Part) {
	for _, part := range parts {
		if part.Len() > 0 {
			c.ends = append(c.ends, c.Len()+part.Len())
			c.Parts = append(c.Parts, part)
		}
	}
}

// Len returns the number of cells.
func (c *Cells) Len() int { return c.Start(len(c.Parts)) }

// Start returns the row at which a part begins.
func (c *Cells) Start(part int) int {
	if part == 0 {
		return 0
	}
	return c.ends[part-1]
}

func (c *Cells) find(row int) (*Part, int) {
	part, _ := slices.BinarySearch(c.ends, row+1)
	return &c.Parts[part], row - c.Start(part)
}

// At returns a cell as text.
func (c *Cells) At(row int) string {
	part, i := c.find(row)
	return part.At(i)
}

// Slice returns the cells from lo up to hi, without copying them.
func (c *Cells) Slice(lo, hi int) Cells {
	var slice Cells
	for part, _ := slices.BinarySearch(c.ends, lo+1); part < len(c.Parts) && c.Start(part) < hi; part++ {
		start := c.Start(part)
		slice.Append(c.Parts[part].slice(max(lo, start)-start, min(hi, c.ends[part])-start))
	}
	return slice
}

// Take copies the given rows, so that a sample does not keep its source alive.
func (c *Cells) Take(rows []int) Cells {
	return Build(len(rows), func(b *Builder, i int) {
		part, at := c.find(rows[i])
		if value, ok := part.Number(at); ok {
			b.AddExact(value, part.Written(at))
		} else {
			b.Add(part.Written(at))
		}
	})
}

// Build makes a column of n cells, calling add once for each.
func Build(n int, add func(b *Builder, row int)) Cells {
	const partBytes = 1 << 20
	var cells Cells
	var b Builder
	for row := range n {
		if add(&b, row); len(b.text) >= partBytes {
			cells.Append(b.Finish())
		}
	}
	cells.Append(b.Finish())
	return cells
}

// A Builder makes parts cell by cell. The zero value is ready to use.
type Builder struct {
	text    []byte
	ends    []uint32
	numbers []float64
}

// Bytes returns the size of the text so far.
func (b *Builder) Bytes() int { return len(b.text) }

// Add appends a cell of text.
func (b *Builder) Add(cell string) {
	b.text = append(b.text, cell...)
	b.ends = append(b.ends, uint32(len(b.text)))
}

// AddNumber appends a stored number. NaN is a blank cell.
func (b *Builder) AddNumber(value float64) { b.AddExact(value, "") }

// AddExact appends a stored number with the digits that it is to be written with.
func (b *Builder) AddExact(value float64, digits string) {
	b.padNumbers()
	b.numbers = append(b.numbers, value)
	b.Add(digits)
}

func (b *Builder) padNumbers() {
	for len(b.numbers) < len(b.ends) {
		b.numbers = append(b.numbers, math.NaN())
	}
}

// Finish returns the cells added so far and empties the builder, which keeps its buffers.
func (b *Builder) Finish() Part {
	var part Part
	if len(b.numbers) > 0 {
		b.padNumbers()
		part.Numbers = slices.Clone(b.numbers)
	}
	if len(b.text) > 0 || part.Numbers == nil {
		part.Text = string(b.text)
		part.Bounds = make([]uint32, len(b.ends)+1)
		copy(part.Bounds[1:], b.ends)
	}
	b.text, b.ends, b.numbers = b.text[:0], b.ends[:0], b.numbers[:0]
	return part
}
