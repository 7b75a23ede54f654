package chart

import (
	"slices"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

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
		d := f.datum(s, i, colour)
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

func (f *Figure) datum(s series, i int, colour string) datum {
	d := datum{Value: [2]any{s.x[i], s.y[i]}}
	if s.roles != nil && roleColours[s.roles[i]] != "" {
		colour = roleColours[s.roles[i]]
		d.ItemStyle = &opts.ItemStyle{Color: colour}
	}
	switch text := f.label(s, i); {
	case text == "":
	case s.kind != bars, !f.horizontal() && s.y[i] >= 0:
		d.Label = label(text, "top", ink)
	case !f.horizontal():
		d.Label = label(text, "bottom", ink)
	case f.struckThrough(s.x[i], text):
		d.Label = label(text, "insideRight", inkOn(colour))
	default: // after a negative bar too, where it cannot meet the category's name
		d.Label = label(text, "right", ink)
	}
	return d
}

// struckThrough reports whether a reference line would cross a text written after
// a horizontal bar that ends at x, though the bar has room for it inside.
func (f *Figure) struckThrough(x float64, text string) bool {
	const narrowestPlot = 360
	return f.x.scale == "" && slices.ContainsFunc(f.rules, func(r rule) bool {
		if !r.vertical || r.at < x {
			return false
		}
		span := r.at
		for _, s := range f.series {
			for _, v := range s.x {
				if v > span && stats.Finite(v) {
					span = v
				}
			}
		}
		reach := span * float64(textWidth(text)+8) / narrowestPlot
		return r.at < x+reach && x > reach
	})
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
			LineStyle: &opts.LineStyle{Color: colour, Width: 2, Type: "dashed"},
		}},
	}
}

func label(text, position, colour string) *opts.Label {
	return &opts.Label{Show: opts.Bool(text != ""), Formatter: printable(text), Position: position, Color: colour}
}
