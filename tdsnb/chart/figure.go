// Package chart draws lines, points and bars: live under a notebook's cell, or as
// still pictures on a page that opens offline.
//
//	err := chart.Show(chart.New("The ceiling rises with the shift").
//		Axes("shift", "RMSE").
//		Line("true error", shifts, errors).
//		Line("ceiling", shifts, ceilings, chart.Dashed).
//		HLine("limit", 6.2, chart.Bad))
//
// X is always the horizontal axis and Y the vertical one. NaN is a gap. Long
// series are thinned, and the caption says so. All text is shown as written,
// never read as markup or as a template. A mistake in building a figure, such
// as slices of different lengths, is reported by [Show] or [WritePage].
//
// A figure refers to the slices that it is given until it is shown.
package chart

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// Plottable is anything that can be shown as figures.
type Plottable interface {
	Figures() []*Figure
}

// Figure is one chart: a title, two axes, and any mix of series on them. Its
// methods change it and return it, so that calls chain.
type Figure struct {
	title, subtitle string
	x, y            axis
	series          []series
	rules           []rule
	err             error
}

type kind int

const (
	line kind = iota
	points
	bars
	mark
)

// series is one set of positions. On an axis of categories, a position is the
// category's index.
type series struct {
	kind kind
	name string
	x, y []float64
	look
}

// rule is a reference line across the whole plot.
type rule struct {
	label    string
	vertical bool
	at       float64
	look
}

// New returns an empty figure. A good title states the finding.
func New(title string) *Figure { return &Figure{title: title} }

// Figures returns f alone, which makes a figure [Plottable].
func (f *Figure) Figures() []*Figure { return []*Figure{f} }

// Title returns the figure's title.
func (f *Figure) Title() string { return f.title }

// Subtitle sets a quieter line of text under the title.
func (f *Figure) Subtitle(text string) *Figure {
	f.subtitle = text
	return f
}

// Axes names the horizontal and the vertical axis. Either name may be empty.
func (f *Figure) Axes(x, y string) *Figure {
	f.x.name, f.y.name = x, y
	return f
}

// LogX makes the horizontal axis logarithmic. Values at or below zero are left
// out, and the caption counts them.
func (f *Figure) LogX() *Figure { return f.check(f.x.use(logarithmic)) }

// LogY is [Figure.LogX] for the vertical axis.
func (f *Figure) LogY() *Figure { return f.check(f.y.use(logarithmic)) }

// TimeX labels the horizontal axis with dates and times, no closer together than
// the data are. Get its positions from [Time].
func (f *Figure) TimeX() *Figure { return f.check(f.x.use(temporal)) }

// Categories labels the positions 0, 1, 2, … of the horizontal axis with names.
// Bars do this themselves; lines and points need it.
func (f *Figure) Categories(names ...string) *Figure {
	_, err := f.x.place(names)
	return f.check(err)
}

// XRange fixes the ends of the horizontal axis. An end that is NaN follows the data.
func (f *Figure) XRange(low, high float64) *Figure { return f.check(f.x.limit(low, high)) }

// YRange is [Figure.XRange] for the vertical axis.
func (f *Figure) YRange(low, high float64) *Figure { return f.check(f.y.limit(low, high)) }

// Line joins the points (x[i], y[i]) in order. A nil x means 0, 1, 2, ….
func (f *Figure) Line(name string, x, y []float64, styles ...Style) *Figure {
	return f.add(line, name, x, y, styles)
}

// Curve draws fn from low to high. Call it after [Figure.LogX], if at all, to
// have its samples spread evenly along that axis.
func (f *Figure) Curve(name string, fn func(x float64) float64, low, high float64, styles ...Style) *Figure {
	const samples = 401 // under two pixels apart
	x, y := make([]float64, samples), make([]float64, samples)
	for i := range x {
		x[i] = f.x.between(low, high, float64(i)/(samples-1))
		y[i] = fn(x[i])
	}
	return f.Line(name, x, y, styles...)
}

// Points draws a dot at each (x[i], y[i]). A nil x means 0, 1, 2, ….
func (f *Figure) Points(name string, x, y []float64, styles ...Style) *Figure {
	return f.add(points, name, x, y, styles)
}

// Bars draws an upright bar for each category. Further calls group their bars
// beside those of the same category.
func (f *Figure) Bars(name string, categories []string, values []float64, styles ...Style) *Figure {
	x, err := f.x.place(categories)
	return f.check(err).add(bars, name, x, values, styles)
}

// HorizontalBars is [Figure.Bars] with the categories listed from the top down,
// which suits long names.
func (f *Figure) HorizontalBars(name string, categories []string, values []float64, styles ...Style) *Figure {
	y, err := f.y.place(categories)
	return f.check(err).add(bars, name, append([]float64{}, values...), y, styles)
}

// Mark picks out one point and writes a label beside it: above, if there is room.
func (f *Figure) Mark(label string, x, y float64, styles ...Style) *Figure {
	return f.add(mark, label, []float64{x}, []float64{y}, slices.Concat(styles, []Style{Labels(label)}))
}

// HLine draws a labelled reference line across the plot at height y.
func (f *Figure) HLine(label string, y float64, styles ...Style) *Figure {
	f.rules = append(f.rules, rule{label: label, at: y, look: lookOf(styles)})
	return f
}

// VLine draws a labelled reference line up the plot at x.
func (f *Figure) VLine(label string, x float64, styles ...Style) *Figure {
	f.rules = append(f.rules, rule{label: label, vertical: true, at: x, look: lookOf(styles)})
	return f
}

// Time returns the position of t on a [Figure.TimeX] axis, which reads as t's
// own wall clock does, wherever the chart is opened.
func Time(t time.Time) float64 {
	_, offset := t.Zone()
	return float64(t.UnixMilli()) + 1000*float64(offset)
}

func (f *Figure) add(k kind, name string, x, y []float64, styles []Style) *Figure {
	if x == nil {
		x = make([]float64, len(y))
		for i := range x {
			x[i] = float64(i)
		}
	}
	s := series{kind: k, name: name, x: x, y: y, look: lookOf(styles)}
	switch {
	case len(x) != len(y):
		return f.check(fmt.Errorf("series %q has %d values for x and %d for y; give as many of each", name, len(x), len(y)))
	case s.roles != nil && len(s.roles) != len(y):
		return f.check(fmt.Errorf("series %q has %d values and %d roles; give a role for each", name, len(y), len(s.roles)))
	case s.labels != nil && len(s.labels) != len(y):
		return f.check(fmt.Errorf("series %q has %d values and %d labels; give a label for each", name, len(y), len(s.labels)))
	}
	f.series = append(f.series, s)
	return f
}

// check keeps the first mistake, which is the cause of any later ones.
func (f *Figure) check(err error) *Figure {
	if f.err == nil {
		f.err = err
	}
	return f
}

// validate returns the reason why f cannot be drawn, if there is one.
func (f *Figure) validate() error {
	if f == nil {
		return errors.New("chart: a figure is nil")
	}
	err := errors.Join(f.err, f.x.validate(), f.y.validate())
	switch {
	case err != nil:
	case len(f.series) == 0:
		err = errors.New("nothing to draw; add a line, points or bars")
	case f.x.scale == categorical && f.y.scale == categorical:
		err = errors.New("both axes hold categories; put upright and horizontal bars in separate figures")
	default:
		return nil
	}
	return fmt.Errorf("chart %q: %w", f.title, err)
}
