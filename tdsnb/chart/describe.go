package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Text returns the words that the figure was given to show, each text on a line of
// its own and in full: the title, the subtitle, the axes' names, the categories, and
// the names and labels of the series, marks and reference lines.
func (f *Figure) Text() string {
	texts := slices.Concat([]string{f.title, f.subtitle, f.x.name, f.y.name}, f.x.categories, f.y.categories)
	for _, s := range f.series {
		if s.kind != mark { // whose name is its label
			texts = append(texts, s.name)
		}
		texts = append(texts, s.labels...)
	}
	for _, r := range f.rules {
		texts = append(texts, r.label)
	}
	return joined("\n", texts...)
}

// joined joins the texts that are not empty.
func joined(separator string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), separator)
}

// label returns the text to write beside value i of s.
func (f *Figure) label(s series, i int) string {
	switch {
	case s.labels != nil:
		return s.labels[i]
	case !s.has(Values):
		return ""
	case f.horizontal():
		return f.x.format(s.x[i])
	default:
		return f.y.format(s.y[i])
	}
}

// tip returns what a live chart says of value i of s.
func (f *Figure) tip(s series, i int) string {
	position := func(a *axis, v float64) string {
		if a.scale == categorical || a.scale == temporal {
			return printable(a.format(v))
		}
		return joined(" ", printable(a.name), formatExactly(v, 6))
	}
	x, y := position(&f.x, s.x[i]), position(&f.y, s.y[i])
	if f.horizontal() {
		x, y = y, x // the category comes first
	}
	return joined(": ", printable(s.name), x+", "+y)
}

// alt says what the picture shows, to a reader who cannot see it.
func (d *drawing) alt() string {
	said := []string{cmp.Or(d.title, "A chart")}
	if d.x.name != "" || d.y.name != "" {
		said = append(said, "Axes: "+joined("; ", d.x.name, d.y.name))
	}
	for n, s := range d.series {
		said = append(said, joined(": ", s.name, d.summary(n)))
	}
	for _, r := range d.rules {
		said = append(said, cmp.Or(r.label, "A line")+" at "+d.axisOf(r).format(r.at))
	}
	return strings.Join(said, ". ") + "."
}

// summary lists the values of a short series, and gives the range of a long one.
func (d *drawing) summary(n int) string {
	const mostListed = 24
	s := d.series[n]
	keys, keyAxis, values, valueAxis := s.x, &d.x, s.y, &d.y
	if d.horizontal() {
		keys, keyAxis, values, valueAxis = values, valueAxis, keys, keyAxis
	}
	var listed []string
	low, high := math.Inf(1), math.Inf(-1)
	for _, i := range d.visible[n] {
		if i != gap {
			listed = append(listed, valueAxis.format(values[i])+" at "+keyAxis.format(keys[i]))
			low, high = min(low, values[i]), max(high, values[i])
		}
	}
	if len(listed) > mostListed {
		return fmt.Sprintf("%s values drawn, from %s to %s", count(len(listed)), valueAxis.format(low), valueAxis.format(high))
	}
	return cmp.Or(strings.Join(listed, "; "), "no values")
}
