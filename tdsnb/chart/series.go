package chart

import (
	"cmp"
	"math"
	"slices"
)

const markSize = 14

func (l *layout) drawSeries() {
	var marks []int
	palette := colours(l.d.series)
	for n, s := range l.d.series {
		switch s.kind {
		case line:
			l.drawLine(n, palette[n])
		case points:
			style := shape{Form: dots, Opacity: 0.85, Size: 8}
			if len(l.d.visible[n]) > 100 { // then they overlap, and depth of colour shows how much
				style.Opacity, style.Size = 0.6, 5
			}
			l.drawSymbols(n, l.d.visible[n], palette[n], style)
		case bars:
			l.drawSymbols(n, l.d.visible[n], palette[n], shape{Form: blocks, Opacity: 1})
		case mark:
			marks = append(marks, n)
		}
	}
	for _, n := range marks { // over the rest
		l.drawSymbols(n, l.d.visible[n], palette[n], shape{Form: diamonds, Opacity: 1, Size: markSize})
	}
}

func (l *layout) drawLine(n int, colour string) {
	s := l.d.series[n]
	var dotted []int
	for _, run := range runs(l.d.visible[n], func(i int) bool { return i != gap }) {
		var path []spot
		for k, i := range run {
			at := l.spot(n, i)
			if k > 0 && s.has(Steps) {
				path = append(path, spot{X: at.X, Y: path[len(path)-1].Y})
			}
			if s.has(Dots) || len(run) == 1 || l.d.label(s, i) != "" || s.colourOf(i) != "" {
				dotted, at.Tip = append(dotted, i), ""
			}
			path = append(path, at)
		}
		path = l.Plot.cut(path)
		if s.has(Filled) && !l.d.horizontal() {
			outline := slices.Concat([]spot{{X: path[0].X, Y: l.y.base()}}, path, []spot{{X: path[len(path)-1].X, Y: l.y.base()}})
			for k, corner := range outline {
				outline[k] = l.Plot.nearest(spot{X: corner.X, Y: corner.Y})
			}
			l.add(shape{Form: area, Series: s.name, Colour: colour, Opacity: 0.25, Spots: outline})
		}
		for _, piece := range runs(path, l.Plot.holds) {
			l.add(shape{Form: stroke, Series: s.name, Colour: colour, Opacity: 1, Size: 2, Dashed: s.has(Dashed), Spots: piece})
		}
	}
	l.drawSymbols(n, dotted, colour, shape{Form: dots, Opacity: 1, Size: 7})
}

// drawSymbols draws some values of a series in a style, with a shape for each colour.
func (l *layout) drawSymbols(n int, indices []int, colour string, style shape) {
	s := l.d.series[n]
	var order []string
	spots := map[string][]spot{}
	for _, i := range indices {
		if own := cmp.Or(s.colourOf(i), colour); l.shown(s, i) {
			if spots[own] == nil {
				order = append(order, own)
			}
			spots[own] = append(spots[own], l.spot(n, i))
		}
	}
	for _, own := range order {
		style.Series, style.Colour, style.Spots = s.name, own, spots[own]
		l.add(style)
	}
}

// shown reports whether a value is within the axes' ranges. A bar may end beyond them.
func (l *layout) shown(s series, i int) bool {
	across, up := l.x.shows(s.x[i]), l.y.shows(s.y[i])
	return (across || s.kind == bars && l.d.horizontal()) && (up || s.kind == bars && !l.d.horizontal())
}

// spot returns where value i of series n is: a point, or the whole of a bar.
func (l *layout) spot(n, i int) spot {
	s := l.d.series[n]
	at := spot{X: l.x.pixel(s.x[i]), Y: l.down(s.y[i]), Tip: l.d.tip(s, i)}
	if s.kind != bars {
		return at
	}
	const least = 1.5 // so that a small value does not look like none
	at = l.Plot.nearest(at)
	before := (&Figure{series: l.d.series[:n]}).count(bars)
	offset, thickness := l.slot*(float64(before)-float64(l.d.count(bars)-1)/2), max(0.5, min(0.92*l.slot, l.slot-0.5))
	extent := func(base, end, value float64) (middle, length float64) {
		if length = math.Abs(end - base); value != 0 {
			length = max(length, least)
		}
		return (base + end) / 2, length
	}
	if l.d.horizontal() {
		at.X, at.Width = extent(l.x.base(), at.X, s.x[i])
		at.Y, at.Height = at.Y+offset, min(thickness, 20)
	} else {
		at.Y, at.Height = extent(l.y.base(), at.Y, s.y[i])
		at.X, at.Width = at.X+offset, thickness
	}
	return at
}

// colourOf returns the colour that value i has of its own, if any.
func (s series) colourOf(i int) string {
	if s.roles == nil {
		return ""
	}
	return roleColours[s.roles[i]]
}
