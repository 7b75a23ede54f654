package chart

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Sizes in pixels.
const (
	space      = 6  // between a text and what it names
	edge       = 10 // right of the plot, for half of a symbol
	rowSpace   = 9  // between the rows of horizontal bars
	widestName = 210
)

// A layout builds a scene from the top down. Its Height is how far it has come.
type layout struct {
	scene
	d       *drawing
	x, y    *ruler
	rows    []float64 // the middle of each category's horizontal bars
	slot    float64   // the room for one bar, across its length
	taken   []box     // by texts
	guides  []shape   // the grid and the axes, which lie under the series
	rules   []shape
	leftOut int  // labels that found no room
	crowded bool // whether upright bars would read better on their side
}

func layOut(d *drawing, width float64) *layout {
	filled := slices.ContainsFunc(d.series, func(s series) bool { return s.has(Filled) })
	l := &layout{
		scene: scene{Width: width}, d: d,
		x: newRuler(&d.x, d.valuesOn(&d.x), d.count(bars) > 0),
		y: newRuler(&d.y, d.valuesOn(&d.y), d.count(bars) > 0 || filled),
	}
	l.legend()
	l.paragraph(d.y.name, 0, left)
	if d.horizontal() {
		l.Pointer = "y"
		l.plotInRows()
	} else {
		l.Pointer = "x"
		l.plotUpright()
	}
	if d.count(points) > 0 {
		l.Pointer = ""
	}
	l.xAxis()
	l.paragraph(d.x.name, (l.Plot.Left+l.Plot.Right)/2, centre)
	l.drawSeries()
	l.drawLabels()
	l.Shapes = slices.Concat(l.aroundTexts(l.guides), l.Shapes, l.aroundTexts(l.rules))
	l.Height = math.Ceil(l.Height)
	return l
}

// write puts some lines, like a model but for their words, with their top at a height.
// It moves them in from the picture's sides.
func (l *layout) write(lines []string, x, top float64, model text) {
	width := widest(lines...)
	before := map[anchor]float64{centre: width / 2, right: width}[model.Anchor]
	x = max(before, min(x, l.Width-width+before))
	for i, line := range lines {
		model.Text, model.X, model.Y = line, snap(x), snap(top+lineHeight*(float64(i)+0.5))
		l.Texts = append(l.Texts, model)
	}
	if len(lines) > 0 {
		l.taken = append(l.taken, box{x - before, top, x - before + width, top + height(lines)})
	}
}

func (l *layout) paragraph(words string, x float64, a anchor) {
	if lines := wrap(words, l.Width); len(lines) > 0 {
		l.write(lines, x, l.Height, text{Anchor: a})
		l.Height += height(lines) + space
	}
}

// legend lists the named series. A lone one needs no entry if its values' axis has a name.
func (l *layout) legend() {
	const key, between = 20, 18
	values := l.y
	if l.d.horizontal() {
		values = l.x
	}
	if len(l.d.series)-l.d.count(mark) < 2 && values.name != "" {
		return
	}
	x, top, listed := 0.0, 0.0, map[string]bool{"": true}
	for n, colour := range colours(l.d.series) {
		s := l.d.series[n]
		if s.kind == mark || listed[s.name] {
			continue
		}
		listed[s.name] = true
		symbol := shape{Form: dots, Colour: colour, Opacity: 1, Size: 9}
		switch s.kind {
		case line:
			symbol.Form, symbol.Size, symbol.Dashed = stroke, 2, s.has(Dashed)
		case bars:
			symbol.Form = blocks
		}
		lines, size := wrap(s.name, l.Width-key-space), 11.0
		if s.kind == line {
			size = key
		}
		if x+size+space+widest(lines...) > l.Width {
			x, top = 0, l.Height-space/2
		}
		middle := top + lineHeight/2
		if symbol.Spots = []spot{{X: x + size/2, Y: middle, Width: size, Height: size}}; s.kind == line {
			symbol.Spots = []spot{{X: x + 1, Y: middle}, {X: x + size - 1, Y: middle}}
		}
		l.add(symbol)
		l.write(lines, x+size+space, top, text{Anchor: left, Names: s.name})
		x, l.Height = x+size+space+widest(lines...)+between, max(l.Height, top+height(lines)+space)
	}
}

// openPlot sets the plot's sides, and names the upright reference lines above it.
func (l *layout) openPlot(from, to float64) {
	l.Plot.Left, l.Plot.Right, l.x.from, l.x.to = from, to, from, to
	top := l.Height
	for _, r := range l.d.rules {
		if !r.vertical || !l.x.shows(r.at) {
			continue
		}
		x, y, lines := l.x.pixel(r.at), top, wrap(r.label, l.Width)
		width := widest(lines...)
		for middle := max(width/2, min(x, l.Width-width/2)); !l.free(around(middle, y+height(lines)/2, width+2*space, height(lines))); {
			y += lineHeight
		}
		l.write(lines, x, y, text{Anchor: centre, Colour: roleColours[r.role]})
		l.Height = max(l.Height, y+height(lines))
		l.rules = append(l.rules, ruleShape(r, spot{X: x, Y: y + height(lines)}, spot{X: x}))
	}
	l.Plot.Top = l.Height + space
}

// closePlot sets the plot's bottom, and draws the reference lines up to its edges.
func (l *layout) closePlot(bottom float64) {
	l.Plot.Bottom, l.Height = bottom, bottom+space
	for _, upright := range l.rules {
		upright.Spots[1].Y = bottom
	}
	for _, r := range l.d.rules {
		if !r.vertical && l.y.shows(r.at) {
			y := l.down(r.at)
			l.rules = append(l.rules, ruleShape(r, spot{X: l.Plot.Left, Y: y}, spot{X: l.Plot.Right, Y: y}))
		}
	}
}

func ruleShape(r rule, from, to spot) shape {
	return shape{Form: stroke, Colour: cmp.Or(roleColours[r.role], ink), Opacity: 1, Size: 1.5, Dashed: true, Spots: []spot{from, to}}
}

// plotUpright lays out a plot whose vertical axis has values.
func (l *layout) plotUpright() {
	tall := min(280, 0.7*l.Width)
	l.y.from = tall
	ticks := l.y.ticks(func(a, b tick) bool { return l.y.pixel(a.value)-l.y.pixel(b.value) >= 2*lineHeight })
	margin := 0.0
	for _, t := range ticks {
		margin = max(margin, widest(t.lines...))
	}
	l.openPlot(margin+space, l.Width-edge)
	l.Plot.Top += space // for half of the top tick's text
	l.y.from, l.y.to = l.Plot.Top+tall, l.Plot.Top
	l.closePlot(l.y.from)
	l.Height += 2
	for _, t := range ticks {
		y := l.y.pixel(t.value)
		l.write(t.lines, margin, y-lineHeight/2, text{Anchor: right})
		l.guide(gridOpacity, l.Plot.Left, y, l.Plot.Right, y)
	}
	if l.d.count(bars) > 0 {
		l.guide(1, l.Plot.Left, l.y.base(), l.Plot.Right, l.y.base())
	}
}

// plotInRows gives each category a row, as high as its name and labels need. Names
// stand left of their bars, or above them if that would leave the bars too short.
func (l *layout) plotInRows() {
	const leastPlot = 250
	names, margin := make([][]string, len(l.y.categories)), 0.0
	for i, name := range l.y.categories {
		names[i] = wrap(name, widestName)
		margin = max(margin, widest(names[i]...)+space)
	}
	above := l.Width-margin-edge < leastPlot
	if above {
		margin = 1
	}
	groups := max(l.d.count(bars), 1)
	if l.slot = lineHeight; groups == 1 && !above {
		l.slot = 20
	}
	length, labelled := l.Width-margin-edge, 0.0
	for _, label := range l.labels() {
		labelled = max(labelled, height(label.lines))
		if share := l.x.share(label.x); share > 0 {
			length = min(length, (l.Width-margin-space-widest(label.lines...))/min(share, 1))
		}
	}
	l.slot = max(l.slot, labelled)
	l.openPlot(margin, margin+length)

	y, thick := l.Plot.Top, l.slot*float64(groups)
	for i, lines := range names {
		switch {
		case !l.y.shows(float64(i)):
			l.rows = append(l.rows, y)
			continue
		case above:
			lines = wrap(l.y.categories[i], l.Width-2*space)
			l.write(lines, space, y, text{Anchor: left})
			y += height(lines) + 1
			l.rows, y = append(l.rows, y+thick/2), y+thick
		default:
			row := max(thick, height(lines))
			l.write(lines, margin-space, y+(row-height(lines))/2, text{Anchor: right})
			l.rows, y = append(l.rows, y+row/2), y+row
		}
		y += rowSpace
	}
	l.closePlot(y)
	l.guide(1, l.x.base(), l.Plot.Top, l.x.base(), y)
}

// down returns the pixel of a position on the vertical axis.
func (l *layout) down(v float64) float64 {
	if !l.d.horizontal() {
		return l.y.pixel(v)
	}
	before, after := l.rows[int(v)], l.rows[int(math.Ceil(v))]
	return before + (v-math.Floor(v))*(after-before)
}

func (l *layout) xAxis() {
	var ticks []tick
	if l.x.scale == categorical {
		ticks = l.categoryTicks()
	} else {
		ticks = l.x.ticks(func(a, b tick) bool {
			const least = 24
			half := func(t tick) float64 { return widest(t.lines...) / 2 }
			from, to := max(l.x.pixel(a.value), half(a)), min(l.x.pixel(b.value), l.Width-half(b))
			return to-from >= max(least, half(a)+half(b)+1.5*space)
		})
	}
	top := l.Height
	for _, t := range ticks {
		x := l.x.pixel(t.value)
		l.write(t.lines, x, top, text{Anchor: centre})
		l.Height = max(l.Height, top+height(t.lines)+space)
		if l.x.scale != categorical {
			l.guide(gridOpacity, x, l.Plot.Top, x, l.Plot.Bottom)
		}
	}
	if l.d.count(bars) == 0 {
		l.guide(1, l.Plot.Left, l.Plot.Bottom, l.Plot.Right, l.Plot.Bottom)
	}
}

// categoryTicks wraps each name under its bars. Of too many, it names every so many.
func (l *layout) categoryTicks() (ticks []tick) {
	const leastRoom, mostLines, thinnest, thickest = 44, 3, 6, 56
	band := l.x.pixel(1) - l.x.pixel(0)
	l.slot = min(0.75*band/float64(max(l.d.count(bars), 1)), thickest)
	every := max(1, int(math.Ceil((min(widest(l.x.categories...), leastRoom)+space)/band)))
	room := float64(every)*band - space
	l.crowded = every > 1 || l.slot < thinnest
	for i := 0; i < len(l.x.categories); i += every {
		if name := l.x.categories[i]; l.x.shows(float64(i)) {
			x := l.x.pixel(float64(i))
			lines := wrap(name, min(room, max(leastRoom, 2*min(x, l.Width-x))))
			ticks = append(ticks, tick{float64(i), lines})
			l.crowded = l.crowded || len(lines) > mostLines || widest(strings.Fields(name)...) > room
		}
	}
	return ticks
}

func (l *layout) guide(opacity, x1, y1, x2, y2 float64) {
	l.guides = append(l.guides, shape{Form: stroke, Colour: ink, Opacity: opacity, Size: 1, Spots: []spot{{X: x1, Y: y1}, {X: x2, Y: y2}}})
}

// add puts a shape in the scene, unless it is empty.
func (l *layout) add(s shape) {
	if len(s.Spots) > 0 {
		l.Shapes = append(l.Shapes, s)
	}
}
