package chart

import (
	"fmt"
	"math"
	"slices"
)

// The widths at which a figure is laid out, in pixels: a page's, and a phone's.
const (
	wide   = 720
	narrow = 350
)

// A drawing is a sound figure, with the values that are to be drawn.
type drawing struct {
	Figure
	visible [][]int  // the indices drawn, by series
	notes   []string // what was left out
}

func (f *Figure) draw() (*drawing, error) {
	if err := f.validate(); err != nil {
		return nil, err
	}
	d := &drawing{Figure: *f}
	for _, s := range f.series {
		indices, notes := f.visible(s)
		d.visible, d.notes = append(d.visible, indices), append(d.notes, notes...)
	}
	for _, r := range f.rules {
		if !f.axisOf(r).holds(r.at) && !math.IsNaN(r.at) {
			d.notes = append(d.notes, fmt.Sprintf("%s: %s cannot be placed on these axes.", r.label, formatNumber(r.at)))
		}
	}
	return d, nil
}

// scene lays the drawing out. Upright bars that crowd each other or their names
// are turned on their side, where each has a row.
func (d *drawing) scene(width float64) *scene {
	const mostRows = 40 // about a printed page of them
	l := layOut(d, width)
	if l.crowded && d.count(bars) == len(d.series) && !d.horizontal() && len(d.x.categories) <= mostRows {
		l = layOut(d.turned(), width)
	}
	return &l.scene
}

func (d *drawing) turned() *drawing {
	t := *d
	t.x, t.y, t.series, t.rules = d.y, d.x, slices.Clone(d.series), slices.Clone(d.rules)
	for i, s := range d.series {
		t.series[i].x, t.series[i].y = s.y, s.x
	}
	for i, r := range d.rules {
		t.rules[i].vertical = !r.vertical
	}
	return &t
}

// valuesOn returns all that one of the drawing's axes must reach.
func (d *drawing) valuesOn(a *axis) []float64 {
	values := slices.DeleteFunc(slices.Clone(a.reach), func(v float64) bool { return !a.holds(v) })
	for n, s := range d.series {
		positions := s.y
		if a == &d.x {
			positions = s.x
		}
		for _, i := range d.visible[n] {
			if i != gap {
				values = append(values, positions[i])
			}
		}
	}
	for _, r := range d.rules {
		if d.axisOf(r) == a && a.holds(r.at) {
			values = append(values, r.at)
		}
	}
	return values
}

func (f *Figure) count(k kind) (n int) {
	for _, s := range f.series {
		if s.kind == k {
			n++
		}
	}
	return n
}

func (f *Figure) horizontal() bool { return f.y.scale == categorical }

func (f *Figure) axisOf(r rule) *axis {
	if r.vertical {
		return &f.x
	}
	return &f.y
}
