package chart

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
)

// Sizes in pixels.
const (
	width      = 720
	plotHeight = 300
	lineHeight = 24
	labelLine  = 14 // the height of one line of a wrapped name
	legendRow  = 31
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
		c.Trigger = "item"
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

// legend returns the names to list. A lone series needs no legend if the axis of
// its values has a name.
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
	values := &f.y
	if f.horizontal() {
		values = &f.x
	}
	if drawn < 2 && values.name != "" {
		return nil
	}
	return names
}

// layout returns the plot's margins and the whole chart's height.
func (f *Figure) layout(legend []string) (opts.Grid, int) {
	top, right, bottom, height := 26, 36, 8, plotHeight
	used := width
	for _, name := range legend {
		entry := 50 + textWidth(name)
		if used += entry; used > width {
			top, used = top+legendRow, entry
		}
	}
	if f.y.name != "" {
		top += 12
	}
	if f.x.name != "" {
		bottom += lineHeight
	}
	if f.horizontal() {
		groups := 0
		for _, s := range f.series {
			if s.kind == bars {
				groups++
			}
			for i := range min(len(s.y), maxPoints) {
				right = max(right, min(textWidth(f.label(s, i))+8, labelWidth))
			}
		}
		_, wrapped := f.nameBox(&f.y)
		height = lineHeight + max(len(f.y.categories), 1)*(14+max(20*groups, labelLine*wrapped))
	}
	height += f.wrappedHeight()
	return opts.Grid{
		Left: "12", Right: strconv.Itoa(right), Top: strconv.Itoa(top), Bottom: strconv.Itoa(bottom),
		ContainLabel: opts.Bool(true),
	}, top + height + bottom
}

// axisOptions describes either axis. ECharts takes the same options for both,
// and go-echarts' type for X has all that we set.
func (f *Figure) axisOptions(a *axis) opts.XAxis {
	// A bar's length, or a shaded area, means something only from zero.
	fromZero := f.has(bars) || a == &f.y && slices.ContainsFunc(f.series, func(s series) bool { return s.has(Filled) })
	o := opts.XAxis{
		Type: "value", Name: printable(a.name), Min: a.low, Max: a.high,
		Scale:     opts.Bool(!fromZero),
		AxisLabel: &opts.AxisLabel{Color: ink, HideOverlap: opts.Bool(true)},
		AxisLine:  &opts.AxisLine{OnZero: opts.Bool(false), LineStyle: &opts.LineStyle{Color: ink}},
		SplitLine: &opts.SplitLine{LineStyle: &opts.LineStyle{Color: gridline}},
	}
	if a.scale != "" {
		o.Type = string(a.scale)
	}
	if a == &f.x {
		o.NameLocation, o.NameGap = "middle", 28+f.wrappedHeight()
	}
	if a.scale != categorical {
		return o
	}
	names := make([]string, len(a.categories))
	for i, name := range a.categories {
		names[i] = printable(name)
	}
	o.Data = names
	o.AxisTick = &opts.AxisTick{Show: opts.Bool(false)}
	if a == &f.y {
		o.Inverse, o.NameLocation = opts.Bool(true), "start"
	}
	if room, lines := f.nameBox(a); lines > 0 {
		o.AxisLabel.Interval, o.AxisLabel.HideOverlap = "0", nil
		if lines > 1 {
			// ECharts would take a line's height from a Chinese glyph, which a machine may lack.
			o.AxisLabel.Width, o.AxisLabel.Overflow, o.AxisLabel.LineHeight = room, "break", strconv.Itoa(labelLine)
		}
	}
	return o
}
