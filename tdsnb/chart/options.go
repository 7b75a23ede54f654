package chart

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
)

// Sizes in pixels.
const (
	width      = 720
	plotHeight = 300
	lineHeight = 24
	charWidth  = 7   // a generous mean for 12-pixel sans-serif
	labelWidth = 210 // where a category's name wraps
)

// drawing is a figure as ECharts takes it.
type drawing struct {
	Option json.RawMessage `json:"option"`
	Width  int             `json:"width"`
	Height int             `json:"height"`

	visible [][]int  // the indices drawn, by series
	notes   []string // what was left out
}

// draw turns f into ECharts options. They are plain data: assets/option.js adds
// the few functions that they need.
func (f *Figure) draw() (*drawing, error) {
	if err := f.validate(); err != nil {
		return nil, err
	}
	d := &drawing{Width: width}
	c := charts.NewScatter()
	for i, colour := range colours(f.series) {
		indices, notes := f.visible(f.series[i])
		d.visible, d.notes = append(d.visible, indices), append(d.notes, notes...)
		c.MultiSeries = append(c.MultiSeries, f.seriesOptions(f.series[i], indices, colour))
	}
	for _, r := range f.rules {
		if f.axisOf(r).holds(r.at) {
			c.MultiSeries = append(c.MultiSeries, f.ruleOptions(r))
		} else if !math.IsNaN(r.at) {
			d.notes = append(d.notes, fmt.Sprintf("%s: %s cannot be placed on these axes.", r.label, formatNumber(r.at)))
		}
	}
	names := f.legend()
	c.Legend = opts.Legend{Show: opts.Bool(len(names) > 0), Data: names, Left: "0", Top: "0", TextStyle: &opts.TextStyle{Color: ink}}
	c.Animation = opts.Bool(false)
	c.Tooltip = opts.Tooltip{Show: opts.Bool(true), Trigger: "axis"}
	if f.has(points) {
		c.Tooltip.Trigger = "item"
	}
	var grid opts.Grid
	grid, d.Height = f.layout(names)
	c.GridList = []opts.Grid{grid}

	option := c.JSON()
	option["xAxis"], option["yAxis"] = f.axisOptions(&f.x), f.axisOptions(&f.y)
	delete(option, "title") // the caption is HTML, which wraps and follows the theme
	delete(option, "toolbox")
	var err error
	d.Option, err = json.Marshal(option)
	return d, err
}

func (f *Figure) has(k kind) bool {
	return slices.ContainsFunc(f.series, func(s series) bool { return s.kind == k })
}

func (f *Figure) horizontal() bool { return f.y.scale == categorical }

func (f *Figure) axisOf(r rule) *axis {
	if r.vertical {
		return &f.x
	}
	return &f.y
}

// legend returns the names to list. A lone series needs no legend.
func (f *Figure) legend() []string {
	var names []string
	drawn := 0
	for _, s := range f.series {
		if s.kind == mark {
			continue
		}
		drawn++
		if name := printable(s.name); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if drawn < 2 {
		return nil
	}
	return names
}

// layout returns the plot's margins and the whole chart's height.
func (f *Figure) layout(legend []string) (opts.Grid, int) {
	top, right, bottom, height := 26, 30, 8, plotHeight
	used := width
	for _, name := range legend {
		entry := 40 + textWidth(name)
		if used += entry; used > width {
			top, used = top+lineHeight, entry
		}
	}
	if f.y.name != "" {
		top += 12
	}
	if f.x.name != "" {
		bottom += lineHeight
	}
	if f.horizontal() {
		groups, wrapped := 0, 1
		for _, s := range f.series {
			if s.kind == bars {
				groups++
			}
			for i := range min(len(s.y), maxPoints) {
				right = max(right, min(textWidth(f.label(s, i))+8, labelWidth))
			}
		}
		for _, name := range f.y.categories {
			wrapped = max(wrapped, 1+textWidth(name)/labelWidth)
		}
		height = lineHeight + max(len(f.y.categories), 1)*(14+max(20*groups, 14*wrapped))
	}
	return opts.Grid{
		Left: "12", Right: strconv.Itoa(right), Top: strconv.Itoa(top), Bottom: strconv.Itoa(bottom),
		ContainLabel: opts.Bool(true),
	}, top + height + bottom
}

// axisOptions describes either axis. ECharts takes the same options for both,
// and go-echarts' type for X has all that we set.
func (f *Figure) axisOptions(a *axis) opts.XAxis {
	o := opts.XAxis{
		Type: "value", Name: printable(a.name), Min: a.low, Max: a.high,
		Scale:     opts.Bool(!f.has(bars)), // a bar's length means something only from zero
		AxisLabel: &opts.AxisLabel{Color: ink, HideOverlap: opts.Bool(true)},
		AxisLine:  &opts.AxisLine{OnZero: opts.Bool(false), LineStyle: &opts.LineStyle{Color: ink}},
		SplitLine: &opts.SplitLine{LineStyle: &opts.LineStyle{Color: gridline}},
	}
	if a.scale != "" {
		o.Type = string(a.scale)
	}
	if a == &f.x {
		o.NameLocation, o.NameGap = "middle", 28
	}
	if a.scale != categorical {
		return o
	}
	names, widest := make([]string, len(a.categories)), 0
	for i, name := range a.categories {
		names[i], widest = printable(name), max(widest, textWidth(name))
	}
	o.Data = names
	o.AxisTick = &opts.AxisTick{Show: opts.Bool(false)}
	room := labelWidth
	if a == &f.y {
		o.Inverse, o.NameLocation = opts.Bool(true), "start"
	} else {
		room = (width - 100) / max(len(names), 1)
	}
	// Name every category, on several lines if need be, unless they are so
	// crowded that only some names can be read.
	if room >= min(widest, 7*charWidth) {
		o.AxisLabel.Interval, o.AxisLabel.HideOverlap = "0", nil
		if widest > room {
			o.AxisLabel.Width, o.AxisLabel.Overflow = room, "break"
		}
	}
	return o
}

// datum is one value of a series. go-echarts has a type like it for each kind
// of series, none with all of these fields.
type datum struct {
	Value     [2]any          `json:"value"`
	Symbol    string          `json:"symbol,omitempty"`
	Label     *opts.Label     `json:"label,omitempty"`
	ItemStyle *opts.ItemStyle `json:"itemStyle,omitempty"`
}

func (f *Figure) seriesOptions(s series, indices []int, colour string) charts.SingleSeries {
	o := charts.SingleSeries{Name: printable(s.name), ItemStyle: &opts.ItemStyle{Color: colour}}
	switch s.kind {
	case line:
		o.Type, o.Symbol, o.SymbolSize = "line", "none", 7
		o.LineStyle = &opts.LineStyle{Width: 2}
		if s.has(Dashed) {
			o.LineStyle.Type = "dashed"
		}
		if s.has(Dots) {
			o.Symbol = "circle"
		}
		if s.has(Steps) {
			o.Step = "end"
		}
		if s.has(Filled) {
			o.AreaStyle = &opts.AreaStyle{Opacity: opts.Float(0.25)}
		}
	case points:
		o.Type, o.SymbolSize = "scatter", 8
		if len(indices) > 100 {
			o.SymbolSize, o.ItemStyle.Opacity = 5, opts.Float(0.6)
		}
	case mark:
		o.Type, o.Symbol, o.SymbolSize, o.ItemStyle.Opacity = "scatter", "diamond", 14, opts.Float(1)
	case bars:
		o.Type, o.BarMaxWidth, o.BarGap, o.BarCategoryGap = "bar", "56", "8%", "28%"
	}
	data := make([]any, len(indices))
	for k, i := range indices {
		if i == gap {
			data[k] = [2]any{}
			continue
		}
		d := f.datum(s, i)
		alone := (k == 0 || indices[k-1] == gap) && (k == len(indices)-1 || indices[k+1] == gap)
		plain := d.Label == nil && d.ItemStyle == nil
		if s.kind == line && (alone || !plain) {
			d.Symbol, plain = "circle", false // or nothing would show
		}
		if data[k] = d; plain {
			data[k] = d.Value
		}
	}
	o.Data = data
	return o
}

func (f *Figure) datum(s series, i int) datum {
	d := datum{Value: [2]any{s.x[i], s.y[i]}}
	if s.roles != nil && roleColours[s.roles[i]] != "" {
		d.ItemStyle = &opts.ItemStyle{Color: roleColours[s.roles[i]]}
	}
	if text := f.label(s, i); text != "" {
		position := "top"
		switch {
		case s.kind != bars:
		case f.horizontal():
			position = "right" // of a negative bar too, where it cannot meet the category's name
		case s.y[i] < 0:
			position = "bottom"
		}
		d.Label = label(text, position, ink)
	}
	return d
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

// ruleOptions hangs a reference line on an unseen series, whose one value makes
// the axis reach the line.
func (f *Figure) ruleOptions(r rule) charts.SingleSeries {
	colour, chosen := roleColours[r.role]
	if !chosen {
		colour = ink
	}
	var at any = opts.MarkLineNameYAxisItem{YAxis: r.at}
	value, position := [2]any{nil, r.at}, "insideEndTop"
	if r.vertical {
		at, value, position = opts.MarkLineNameXAxisItem{XAxis: r.at}, [2]any{r.at, nil}, "end"
		if f.horizontal() {
			position = "start" // the top, since that axis runs downwards
		}
	}
	return charts.SingleSeries{
		Type: "scatter", Symbol: "none", Data: [][2]any{value},
		MarkLines: &opts.MarkLines{Data: []any{at}, MarkLineStyle: opts.MarkLineStyle{
			Symbol:    []string{"none", "none"},
			Label:     label(r.label, position, colour),
			LineStyle: &opts.LineStyle{Color: colour, Width: 1.5, Type: "dashed"},
		}},
	}
}

func label(text, position, colour string) *opts.Label {
	return &opts.Label{Show: opts.Bool(text != ""), Formatter: printable(text), Position: position, Color: colour}
}

// printable replaces the characters that would break a line or make an SVG
// picture invalid, and cuts a text that no chart has room for.
func printable(text string) string {
	const longest = 120
	if utf8.RuneCountInString(text) > longest {
		text = string([]rune(text)[:longest-1]) + "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF {
			return ' '
		}
		return r
	}, text)
}

func textWidth(text string) int { return charWidth * utf8.RuneCountInString(printable(text)) }
