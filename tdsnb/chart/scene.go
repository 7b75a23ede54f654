package chart

import (
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// A scene is a figure laid out at one width, in pixels from the top left. The still
// picture and the live chart both paint it, so they cannot differ. assets/live.js
// reads its fields.
type scene struct {
	Width, Height float64
	Plot          box
	Pointer       string // the axis along which a tooltip follows the pointer, if any
	Shapes        []shape
	Texts         []text
}

type form string

const (
	stroke   form = "line"
	area     form = "area"
	dots     form = "circle"
	blocks   form = "rect"
	diamonds form = "diamond"
)

// A shape is a line or an area through some spots, or a symbol at each.
type shape struct {
	Form    form
	Series  string `json:",omitempty"`
	Colour  string
	Opacity float64
	Size    float64 // a line's width, or a symbol's
	Dashed  bool    `json:",omitempty"`
	Spots   []spot
}

type spot struct {
	X, Y          float64
	Width, Height float64 `json:",omitempty"` // of a block
	Tip           string  `json:",omitempty"`
}

// An anchor says which part of a text is at its position, in the words of CSS.
type anchor string

const (
	left   anchor = "left"
	centre anchor = "center"
	right  anchor = "right"
)

// A text is one line, whose middle is at the height Y.
type text struct {
	Text   string
	X, Y   float64
	Anchor anchor
	Colour string `json:",omitempty"` // a role's, in place of ink
	Series string `json:",omitempty"` // the series that it labels
	Names  string `json:",omitempty"` // the series that it names in the legend
}

type box struct{ Left, Top, Right, Bottom float64 }

func around(x, y, width, height float64) box {
	return box{x - width/2, y - height/2, x + width/2, y + height/2}
}

func (b box) overlaps(other box) bool {
	return b.Left < other.Right && other.Left < b.Right && b.Top < other.Bottom && other.Top < b.Bottom
}

// nearest returns the spot of the box that is closest to s.
func (b box) nearest(s spot) spot {
	s.X, s.Y = stats.Clamp(s.X, b.Left, b.Right), stats.Clamp(s.Y, b.Top, b.Bottom)
	return s
}

func (b box) holds(s spot) bool {
	const rounding = 0.01
	return around(s.X, s.Y, rounding, rounding).overlaps(b)
}

// cut adds a spot wherever a path crosses the line of one of the box's edges, so
// that each of its pieces is wholly inside or outside.
func (b box) cut(path []spot) []spot {
	var spots []spot
	for i, to := range path {
		from := path[max(i-1, 0)]
		dx, dy := to.X-from.X, to.Y-from.Y
		shares := []float64{(b.Left - from.X) / dx, (b.Right - from.X) / dx, (b.Top - from.Y) / dy, (b.Bottom - from.Y) / dy}
		slices.Sort(shares)
		for _, share := range shares {
			if share > 0 && share < 1 {
				spots = append(spots, spot{X: from.X + share*dx, Y: from.Y + share*dy})
			}
		}
		spots = append(spots, to)
	}
	return spots
}

// runs returns the longest stretches of items that are all kept.
func runs[T any](items []T, keep func(T) bool) (found [][]T) {
	start := 0
	for i := range len(items) + 1 {
		if i == len(items) || !keep(items[i]) {
			if i > start {
				found = append(found, items[start:i:i])
			}
			start = i + 1
		}
	}
	return found
}

// grain is how many units of a picture make a pixel: enough for a smooth curve.
const grain = 4

func snap(pixels float64) float64 { return math.Round(pixels*grain) / grain }
