package chart

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/go-analyze/charts/chartdraw"
	paint "github.com/go-analyze/charts/chartdraw/drawing"
)

// pictureCSS goes with every picture: inside it, or once in its page. Text is left to
// the reader's own fonts, which have every script.
var pictureCSS = func() string {
	rules := []string{
		"path{stroke-linecap:round;stroke-linejoin:round}",
		fmt.Sprintf("text{font:%dpx Arial,Helvetica,sans-serif;fill:%s;white-space:pre}", fontSize*grain, ink),
		".center{text-anchor:middle}", ".right{text-anchor:end}",
	}
	for _, colour := range slices.Sorted(maps.Values(roleColours)) {
		rules = append(rules, ".c"+colour[1:]+"{fill:"+colour+"}")
	}
	return ".tdsnb-picture " + strings.Join(rules, ".tdsnb-picture ")
}()

// picture paints the scene as SVG, with the given style sheet inside.
func (s *scene) picture(css string) string {
	r := chartdraw.SVGWithCSS(css, "")(units(s.Width), units(s.Height))
	for _, shape := range s.Shapes {
		r.ResetStyle()
		shape.paint(r)
	}
	r.ResetStyle()
	for _, t := range s.Texts {
		const baseline = 0.35 * fontSize // below the middle of a line
		r.SetClassName(joined(" ", string(t.Anchor), strings.Replace(t.Colour, "#", "c", 1)))
		r.Text(t.Text, units(t.X), units(t.Y+baseline))
	}
	var svg strings.Builder
	_ = r.Save(&svg) // a builder takes any write
	return strings.Replace(svg.String(), "<svg ", `<svg class="tdsnb-picture" `, 1)
}

func units(pixels float64) int { return int(math.Round(pixels * grain)) }

func (s shape) paint(r chartdraw.Renderer) {
	colour := paint.ColorFromHex(s.Colour).WithAlpha(uint8(math.Round(255 * s.Opacity)))
	r.SetStrokeColor(colour)
	r.SetStrokeWidth(s.Size * grain)
	r.SetFillColor(colour)
	trace := func(spots ...spot) {
		r.MoveTo(units(spots[0].X), units(spots[0].Y))
		for _, to := range spots[1:] {
			r.LineTo(units(to.X), units(to.Y))
		}
	}
	switch s.Form {
	case stroke:
		if s.Dashed {
			r.SetStrokeDashArray([]float64{5 * grain, 5 * grain})
		}
		trace(s.Spots...)
		r.Stroke()
		return
	case dots:
		// A line of no length with round ends takes a fifth of a circle's bytes. Only
		// dots of different paths darken each other, so there are several.
		const layers = 12
		for layer := range slices.Chunk(s.Spots, max(len(s.Spots)/layers, 10)) {
			for _, at := range layer {
				trace(at)
				r.Close()
			}
			r.Stroke()
		}
		return
	case area:
		trace(s.Spots...)
	case blocks:
		for _, at := range s.Spots {
			b := around(at.X, at.Y, at.Width, at.Height)
			trace(spot{X: b.Left, Y: b.Top}, spot{X: b.Right, Y: b.Top}, spot{X: b.Right, Y: b.Bottom}, spot{X: b.Left, Y: b.Bottom})
		}
	case diamonds:
		for _, at := range s.Spots {
			b := around(at.X, at.Y, s.Size, s.Size)
			trace(spot{X: at.X, Y: b.Top}, spot{X: b.Right, Y: at.Y}, spot{X: at.X, Y: b.Bottom}, spot{X: b.Left, Y: at.Y})
		}
	}
	r.Fill()
}
