package chart

import (
	"cmp"
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
)

// A label is the text beside value i of series n, which is at x.
type label struct {
	n, i  int
	x     float64
	lines []string
}

// labels returns those of the marks, which matter most, and then the others.
func (l *layout) labels() []label {
	var marks, others []label
	for n, s := range l.d.series {
		room := l.Width / 2
		if l.d.horizontal() {
			room = l.Width / 4
		}
		for _, i := range l.d.visible[n] {
			if i == gap || !l.shown(s, i) {
				continue
			}
			switch found := (label{n, i, s.x[i], wrap(l.d.label(s, i), room)}); {
			case len(found.lines) == 0:
			case s.kind == mark:
				marks = append(marks, found)
			default:
				others = append(others, found)
			}
		}
	}
	return append(marks, others...)
}

func (l *layout) drawLabels() {
	inked := l.inked()
	for _, r := range l.d.rules {
		if lines := wrap(r.label, l.Plot.Right-l.Plot.Left-2*space); !r.vertical && l.y.shows(r.at) && len(lines) > 0 {
			var places []box
			for _, share := range []float64{1, 0, 0.5, 0.75, 0.25} {
				on := around(l.Plot.Left+share*(l.Plot.Right-l.Plot.Left), l.down(r.at), 0, 0)
				places = append(places, beside(on, lines, 0, -1), beside(on, lines, 0, 1))
			}
			l.place(lines, text{Colour: roleColours[r.role]}, places, inked)
		}
	}
	for _, label := range l.labels() {
		s, at := l.d.series[label.n], l.spot(label.n, label.i)
		sides := [][2]float64{{0, -1}, {1, -1}, {-1, -1}, {0, 1}, {1, 0}, {-1, 0}, {1, 1}, {-1, 1}}
		switch {
		case s.kind == mark:
			at.Width, at.Height = markSize, markSize
		case s.kind != bars:
			at.Width, at.Height = 8, 8
		case l.d.horizontal(): // right of a negative bar too, where it cannot meet the category's name
			sides = [][2]float64{{1, 0}}
		case s.y[label.i] < 0:
			sides = [][2]float64{{0, 1}, {0, -1}}
		default:
			sides = sides[:1]
		}
		var places []box
		for _, side := range sides {
			places = append(places, beside(around(at.X, at.Y, at.Width, at.Height), label.lines, side[0], side[1]))
		}
		l.place(label.lines, text{Series: s.name}, places, inked)
	}
	if l.leftOut > 0 {
		l.crowded = true
		l.paragraph("There is no room for "+words.Count(l.leftOut, "label")+".", 0, left)
	}
}

// beside returns the place of some lines on one side of a box: -1 is left or above,
// and 1 right or below.
func beside(b box, lines []string, dx, dy float64) box {
	const near = 2
	width := widest(lines...)
	x := (b.Left+b.Right)/2 + dx*((b.Right-b.Left+width)/2+2*near)
	y := (b.Top+b.Bottom)/2 + dy*((b.Bottom-b.Top+height(lines))/2+near)
	return around(x, y, width, height(lines))
}

// place writes a label in the first of its places that covers no text and the least
// ink. A place that juts out of the plot's side is moved in.
func (l *layout) place(lines []string, model text, places, inked []box) {
	var best box
	least := math.MaxInt
	for _, b := range places {
		shift := stats.Clamp(0, l.Plot.Left+space/2-b.Left, l.Width-b.Right)
		b.Left, b.Right = b.Left+shift, b.Right+shift
		if b.Top < 0 || b.Bottom > l.Plot.Bottom+space || !l.free(box{b.Left - 1, b.Top + 0.5, b.Right + 1, b.Bottom - 0.5}) {
			continue
		}
		covered := 0
		for _, other := range inked {
			if b.overlaps(other) {
				covered++
			}
		}
		if covered < least {
			best, least = b, covered
		}
	}
	if least == math.MaxInt {
		l.leftOut++
		return
	}
	x := (best.Left + best.Right) / 2
	if model.Anchor = centre; len(places) == 1 && l.d.horizontal() { // after a bar
		x, model.Anchor = best.Left, left
	}
	l.write(lines, x, best.Top, model)
}

func (l *layout) free(b box) bool { return !slices.ContainsFunc(l.taken, b.overlaps) }

// inked returns boxes that roughly cover the series and the reference lines.
func (l *layout) inked() (boxes []box) {
	const mostPieces = 40 // of one straight line
	for _, s := range slices.Concat(l.Shapes, l.rules) {
		for k, to := range s.Spots {
			boxes = append(boxes, around(to.X, to.Y, max(to.Width, s.Size), max(to.Height, s.Size)))
			if s.Form != stroke || k == 0 {
				continue
			}
			dx, dy := s.Spots[k-1].X-to.X, s.Spots[k-1].Y-to.Y
			pieces := min(math.Ceil(math.Abs(dx)/lineHeight), mostPieces)
			for piece := 0.5; piece < pieces; piece++ {
				boxes = append(boxes, around(to.X+dx*piece/pieces, to.Y+dy*piece/pieces, math.Abs(dx)/pieces, math.Abs(dy)/pieces+s.Size))
			}
		}
	}
	return boxes
}

// aroundTexts breaks level and upright lines wherever they would strike a text through.
func (l *layout) aroundTexts(lines []shape) (pieces []shape) {
	for _, s := range lines {
		from, to := s.Spots[0], s.Spots[1]
		whole := box{from.X - 2, from.Y - 0.5, to.X + 2, to.Y + 0.5}
		var crossed []box
		for _, b := range l.taken {
			if b.overlaps(whole) {
				crossed = append(crossed, b)
			}
		}
		along := box{from.X, from.Y, to.X, to.Y}.nearest
		slices.SortStableFunc(crossed, func(a, b box) int {
			p, q := along(spot{X: a.Left, Y: a.Top}), along(spot{X: b.Left, Y: b.Top})
			return cmp.Or(cmp.Compare(p.X, q.X), cmp.Compare(p.Y, q.Y))
		})
		for _, b := range append(crossed, box{to.X, to.Y, to.X, to.Y}) {
			stop, resume := along(spot{X: b.Left, Y: b.Top}), along(spot{X: b.Right, Y: b.Bottom})
			if stop.X+stop.Y > from.X+from.Y+2 {
				s.Spots = []spot{from, stop}
				pieces = append(pieces, s)
			}
			from.X, from.Y = max(from.X, resume.X), max(from.Y, resume.Y)
		}
	}
	return pieces
}
