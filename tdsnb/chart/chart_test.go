package chart

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
)

func draw(t *testing.T, f *Figure) *drawing {
	t.Helper()
	d, err := f.draw()
	if err != nil {
		t.Fatal(err)
	}
	return d
}

const million = 1_000_000

func noise(seed uint64) []float64 {
	random := rand.New(rand.NewPCG(seed, 0))
	values := make([]float64, million)
	for i := range values {
		values[i] = random.NormFloat64()
	}
	return values
}

func TestMistakesAreNamedAndWriteNothing(t *testing.T) {
	one, names := []float64{1}, []string{"a"}
	many := make([]string, maxCategories+1)
	for want, f := range map[string]*Figure{
		"is nil":                 nil,
		"nothing to draw":        New("").HLine("", 1),
		"1 values for x and 0":   New("").Points("", one, nil),
		"0 values for x and 1":   New("").HorizontalBars("", names, nil),
		"1 values and 2 roles":   New("").Bars("", names, one, Roles(Good, Bad)),
		"1 values and 2 labels":  New("").Bars("", names, one, Labels("a", "b")),
		"log axis and a categor": New("").LogX().Bars("", names, one),
		"both axes":              New("").Bars("", names, one).HorizontalBars("", names, one),
		"lower end first":        New("").Line("", nil, one).XRange(2, 1),
		"above zero":             New("").Line("", nil, one).YRange(0, 1).LogY(),
		"must be dates":          New("").Line("", nil, one).TimeX().XRange(0, 1e300),
		"1001 categories":        New("").Bars("", many, make([]float64, len(many))),
	} {
		var page bytes.Buffer
		err := WritePage(&page, "", Section{Figures: []*Figure{New("fine").Line("", nil, one), f}})
		if err == nil || !strings.Contains(err.Error(), want) || page.Len() > 0 {
			t.Errorf("got %v and %d bytes, want %q", err, page.Len(), want)
		}
	}
	if Show() == nil || Show(nil) == nil {
		t.Error("showing nothing is no error")
	}
}

func TestGapsAndValuesOffTheAxes(t *testing.T) {
	d := draw(t, New("").LogY().Line("a", nil, []float64{1, 2, math.NaN(), 3, 0, math.Inf(1)}).HLine("limit", math.Inf(1)))
	drawn := map[form]int{}
	for _, s := range d.scene(wide).Shapes {
		if s.Series == "a" {
			drawn[s.Form] = max(drawn[s.Form], len(s.Spots))
		}
	}
	if diff := cmp.Diff(map[form]int{stroke: 2, dots: 1}, drawn); diff != "" {
		t.Errorf("want two values joined, and a dot for the lone one:\n%s", diff)
	}
	notes := []string{"a: 2 of 6 values cannot be placed on these axes.", "limit: +Inf cannot be placed on these axes."}
	if diff := cmp.Diff(notes, d.notes); diff != "" {
		t.Error(diff)
	}
}

func TestBarsMatchByCategory(t *testing.T) {
	f := New("").Bars("", []string{"a", "b", "a"}, make([]float64, 3)).Bars("", []string{"c", "b", "a"}, make([]float64, 3))
	if !slices.Equal(f.x.categories, []string{"a", "b", "a", "c"}) || !slices.Equal(f.series[1].x, []float64{3, 1, 0}) {
		t.Errorf("categories %q, positions %v", f.x.categories, f.series[1].x)
	}
}

func TestAMillionRowsMakeASmallChartThatKeepsWhatStandsOut(t *testing.T) {
	const n, spike, rare = million, 123_456, 654_321
	x, y := noise(1), noise(2)
	y[spike], x[rare], y[rare] = 40, 0, 0
	roles := make([]Role, n)
	roles[rare] = Bad
	gappy := slices.Clone(y)
	for i := n / 2; i < n/2+5000; i++ {
		gappy[i] = math.NaN()
	}
	f := New("").Points("cloud", x, y, Roles(roles...)).Line("trace", nil, gappy)
	d := draw(t, f)
	picture := d.image().Image
	if len(picture) > 60_000 || len(d.notes) != 2 {
		t.Errorf("%d bytes, notes %q", len(picture), d.notes)
	}
	for n, wanted := range [][]int{{spike, rare}, {0, spike, gap, n - 1}} {
		for _, i := range wanted {
			if !slices.Contains(d.visible[n], i) {
				t.Errorf("series %d lost index %d", n, i)
			}
		}
	}
	if picture != draw(t, f).image().Image {
		t.Error("a second drawing differs")
	}
}

func TestAnyNumbersDrawWithinTheLimits(t *testing.T) {
	value := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, -math.MaxFloat64}))
	proptest.Check(t, func(t *rapid.T) {
		y := slices.Repeat(rapid.SliceOf(value).Draw(t, "y"), rapid.SampledFrom([]int{1, 300}).Draw(t, "copies"))
		f := New("").Line("", nil, y).Points("", y, y, Values).HLine("", value.Draw(t, "rule"))
		if rapid.Bool().Draw(t, "log") {
			f.LogY()
		}
		d, err := f.draw()
		if err != nil {
			t.Fatal(err)
		}
		checkScenes(t, d)
		if len(d.visible[0]) > maxPoints || len(d.visible[1]) > pointSample+(gridWidth+2)*(gridHeight+2) {
			t.Fatalf("drew %d and %d points", len(d.visible[0]), len(d.visible[1]))
		}
		highest := func(values []float64) float64 {
			top := math.Inf(-1)
			for _, v := range values {
				if f.y.holds(v) {
					top = max(top, v)
				}
			}
			return top
		}
		var drawn []float64
		for _, i := range d.visible[0] {
			if i != gap {
				drawn = append(drawn, y[i])
			}
		}
		if got, want := highest(drawn), highest(y); got != want {
			t.Fatalf("the line peaks at %g, the data at %g", got, want)
		}
	})
}

func TestSeriesWithoutARoleTakeUnusedColours(t *testing.T) {
	f := New("").Line("a", nil, nil).Line("b", nil, nil, Batch).Points("a", nil, nil).Line("c", nil, nil)
	if c := colours(f.series); c[0] != c[2] || c[1] != roleColours[Batch] || c[0] == c[1] || c[3] == c[0] || c[3] == c[1] {
		t.Errorf("got %q", c)
	}
}

func TestFormats(t *testing.T) {
	for v, want := range map[float64]string{4.1: "4.1", 0.012345: "0.0123", 999.7: "1,000", -1234567.8: "-1,234,568", 1e-7: "1e-07"} {
		if got := formatNumber(v); got != want {
			t.Errorf("%g reads %q, want %q", v, got, want)
		}
	}
	evening := time.Date(2013, 3, 1, 23, 30, 0, 0, time.FixedZone("", -5*3600))
	if got := (&axis{scale: temporal}).format(Time(evening)); got != "2013-03-01 23:30:00" {
		t.Errorf("got %s", got)
	}
}

func TestTextHasEveryWordInFull(t *testing.T) {
	long := strings.Repeat("long ", 50)
	f := New("title").Subtitle("subtitle").Axes("across", "").Bars("series", []string{"a", long}, []float64{1, 2}, Labels("", "label")).
		Mark("mark", 0, 1).HLine("rule", 1)
	if diff := cmp.Diff([]string{"title", "subtitle", "across", "a", long, "series", "label", "mark", "rule"}, strings.Split(f.Text(), "\n")); diff != "" {
		t.Error(diff)
	}
}

func TestExploreNamesAMistake(t *testing.T) {
	figure := func(at ...float64) *Figure { return New("").Line("", make([]float64, int(at[0])), []float64{1}) }
	eleven := Slider{Values: make([]float64, 11)}
	for want, sliders := range map[string][]Slider{
		"no slider":                nil,
		`"a" starts at 0`:          {{Name: "a", Values: []float64{1, 2}}},
		"not finite":               {{Values: []float64{0, math.NaN()}}},
		"more than 1,000 settings": {eleven, eleven, eleven},
		"sliders at [2]: chart":    {{Values: []float64{1, 2}, Start: 1}},
	} {
		if err := Explore(figure, sliders...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestShowOutsideANotebookSaysWhereThePageIs(t *testing.T) {
	dir := t.TempDir()
	said, err := os.Create(filepath.Join(dir, "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer said.Close()
	defer func(original *os.File) { os.Stderr = original }(os.Stderr)
	os.Stderr = said
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
	if err := Show(New("The finding").Line("", nil, []float64{1, 2})); err != nil {
		t.Fatal(err)
	}
	message, _ := os.ReadFile(said.Name())
	_, path, _ := strings.Cut(strings.TrimSpace(string(message)), "open ")
	if page, err := os.ReadFile(path); err != nil || !bytes.Contains(page, []byte("The finding")) {
		t.Errorf("said %q; reading it: %v", message, err)
	}
}

func BenchmarkDrawMillionPoints(b *testing.B) {
	f := New("").Points("", noise(1), noise(2))
	for b.Loop() {
		if err := WritePage(io.Discard, "", Section{Figures: f.Figures()}); err != nil {
			b.Fatal(err)
		}
	}
}
