package chart

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
)

// checkScenes checks that, at both widths, all is inside the picture and no texts overlap.
func checkScenes(t *rapid.T, d *drawing) {
	for _, width := range []float64{wide, narrow} {
		s := d.scene(width)
		frame := box{-1, -1, s.Width + 1, s.Height + 1}
		for _, shape := range s.Shapes {
			if i := slices.IndexFunc(shape.Spots, func(at spot) bool { return !frame.holds(at) }); i >= 0 {
				t.Fatalf("at %g, a %s has %+v", width, shape.Form, shape.Spots[i])
			}
		}
		var earlier []box
		for _, text := range s.Texts {
			w := widest(text.Text)
			b := around(text.X+map[anchor]float64{left: w / 2, right: -w / 2}[text.Anchor], text.Y, w-1, fontSize)
			if w > 1 && (slices.ContainsFunc(earlier, b.overlaps) || !frame.holds(spot{X: b.Left, Y: b.Top}) || !frame.holds(spot{X: b.Right, Y: b.Bottom})) {
				t.Fatalf("at %g, %+v overprints or is cut off among %+v", width, text, s.Texts)
			}
			earlier = append(earlier, b)
		}
		if s.Plot.Right-s.Plot.Left < width/2.5 {
			t.Fatalf("at %g, the plot is %+v", width, s.Plot)
		}
	}
}

func TestAnyFigureIsLaidOutLegibly(t *testing.T) {
	name := rapid.OneOf(rapid.StringMatching(`[a-zW_ ]{0,150}`), rapid.String(), rapid.SampledFrom(awkward))
	value := rapid.OneOf(rapid.Float64Range(-100, 100), rapid.Float64(), rapid.Float64Range(1.3e12, 1.4e12), rapid.Just(math.NaN()))
	proptest.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 30).Draw(t, "values")
		text, number := func() string { return name.Draw(t, "text") }, func() float64 { return value.Draw(t, "number") }
		texts, numbers := func() []string { return rapid.SliceOfN(name, n, n).Draw(t, "texts") }, func() []float64 { return rapid.SliceOfN(value, n, n).Draw(t, "numbers") }
		f := New("").Axes(text(), text())
		for _, change := range rapid.SliceOfN(rapid.IntRange(0, 11), 1, 6).Draw(t, "changes") {
			[]func() *Figure{
				f.LogX, f.LogY, f.TimeX,
				func() *Figure { return f.XRange(number(), number()) },
				func() *Figure { return f.YRange(number(), number()) },
				func() *Figure { return f.HLine(text(), number()).VLine(text(), number()) },
				func() *Figure { return f.Mark(text(), number(), number()) },
				func() *Figure { return f.Line(text(), numbers(), numbers(), Filled, Steps) },
				func() *Figure { return f.Line(text(), nil, numbers(), Values) },
				func() *Figure { return f.Points(text(), numbers(), numbers(), Labels(texts()...)) },
				func() *Figure { return f.Bars(text(), texts(), numbers(), Values) },
				func() *Figure { return f.HorizontalBars(text(), texts(), numbers(), Labels(texts()...)) },
			}[change]()
		}
		if d, err := f.draw(); err == nil {
			checkScenes(t, d)
		}
	})
}

func TestWrappingKeepsEveryLetter(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		text, room := rapid.String().Draw(t, "text"), rapid.Float64Range(40, 300).Draw(t, "room")
		lines := wrap(text, room)
		letters := func(text string) string { return strings.ReplaceAll(text, " ", "") }
		if widest(lines...) > room || letters(strings.Join(lines, "")) != letters(printable(text)) {
			t.Fatalf("got %q", lines)
		}
	})
}

// underThePlot returns what the horizontal axis says.
func underThePlot(s *scene) string {
	var said []string
	for _, text := range s.Texts {
		if text.Y > s.Plot.Bottom && text.Anchor == centre {
			said = append(said, text.Text)
		}
	}
	return strings.Join(said, "|")
}

func TestTimeTicksSuitTheDataStep(t *testing.T) {
	newYear := time.Date(2013, 1, 1, 0, 0, 0, 0, time.UTC)
	late := Time(newYear) + 22*hour
	for want, x := range map[string][]float64{
		"Jan|2013|Feb|Mar":                        dates(newYear, 3, 1, 0),
		"Feb|2013|Mar":                            dates(newYear.AddDate(0, 1, 0), 2, 1, 0),
		"Nov|2013|Dec|Jan|2014":                   dates(newYear.AddDate(0, 10, 14), 3, 1, 0),
		"Jan|2013|Apr|Jul|Oct":                    dates(newYear, 4, 3, 0),
		"2013|2014|2015":                          dates(newYear, 3, 12, 0),
		"7 Jan|2013|14 Jan|21 Jan":                dates(newYear.AddDate(0, 0, 6), 3, 0, 7),
		"31 Jan|2013|1 Feb|2 Feb":                 dates(newYear.AddDate(0, 0, 30), 3, 0, 1),
		"22:00|1 Jan 2013|23:00|00:00|2 Jan 2013": {late, late + hour, late + 2*hour},
	} {
		d := draw(t, New("").TimeX().Line("", x, wave(len(x), 0, 1)))
		for _, width := range []float64{wide, narrow} {
			if got := underThePlot(d.scene(width)); got != want {
				t.Errorf("at %g, got %s, want %s", width, got, want)
			}
		}
	}
}

func TestNumberTicksAreRound(t *testing.T) {
	line := func(low, high float64) *Figure { return New("").Line("", []float64{low, high}, []float64{0, 1}) }
	for want, f := range map[string]*Figure{
		"0|0.1|0.2|0.3|0.4|0.5|0.6|0.7":         line(0, 0.7),
		"-20,000|0|20,000|40,000":               line(-2e4, 5e4),
		"1|2|5|10|20|50":                        line(1, 50).LogX(),
		"1e-30|1e-25|1e-20|1e-15|1e-10|1e-05|1": line(1e-32, 1).LogX(),
	} {
		if got := underThePlot(draw(t, f).scene(narrow)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func blocksOf(s *scene, series string) (spots []spot) {
	for _, shape := range s.Shapes {
		if shape.Form == blocks && shape.Series == series {
			spots = append(spots, shape.Spots...)
		}
	}
	slices.SortFunc(spots, func(a, b spot) int { return int(a.Y - b.Y) })
	return spots
}

func TestBarsOfBothSignsStartFromZeroAndGroupsLieSideBySide(t *testing.T) {
	names := []string{longName, "b"}
	d := draw(t, New("").HorizontalBars("first", names, []float64{-1, 3}, Roles(Good, Bad)).HorizontalBars("second", names, []float64{2, 2}))
	for _, width := range []float64{wide, narrow} {
		s := d.scene(width)
		first, second := blocksOf(s, "first"), blocksOf(s, "second")
		zero, unit := first[0].X+first[0].Width/2, first[0].Width
		got := []float64{(first[1].X - zero) / unit, first[1].Width / unit, (second[0].X - zero) / unit, second[0].Width / unit}
		if diff := cmp.Diff([]float64{1.5, 3, 1, 2}, got, cmp.Comparer(func(a, b float64) bool { return math.Abs(a-b) < 1e-9 })); diff != "" || unit < 60 {
			t.Errorf("at %g, a unit is %g pixels:\n%s", width, unit, diff)
		}
		if within := second[0].Y - first[0].Y; within < first[0].Height || first[1].Y-second[0].Y <= within {
			t.Errorf("at %g, the bars are %+v and %+v", width, first, second)
		}
	}
}

func TestCrowdedBarsAreTurnedAndLostLabelsCounted(t *testing.T) {
	d := draw(t, New("").Bars("bars", numbered("Category%d", 8), slices.Repeat([]float64{1}, 8)))
	if upright, turned := blocksOf(d.scene(wide), "bars")[0], blocksOf(d.scene(narrow), "bars")[0]; upright.Height < 200 || turned.Width < 200 {
		t.Errorf("a bar is %+v on a page, and %+v on a phone", upright, turned)
	}
	texts := draw(t, New("").Points("", make([]float64, 20), make([]float64, 20), Labels(slices.Repeat([]string{"same"}, 20)...))).scene(wide).Texts
	last := texts[len(texts)-1].Text
	shown := len(slices.DeleteFunc(texts, func(t text) bool { return t.Text != "same" }))
	if shown < 2 || last != "There is no room for "+count(20-shown)+" labels." {
		t.Errorf("%d labels show, over %q", shown, last)
	}
}
