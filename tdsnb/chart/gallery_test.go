package chart

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// awkward names are shown as they are written.
var awkward = []string{
	`</script><u class=hit>"'&lt; {a}{b|c}`, "מחיר הדירה בשקלים", "سعر المنزل بالدينار", "住宅の販売価格と延べ床面積", "Ünïcödé 🏠 Привет",
}

const longName = "South_and_West_of_Iowa_State_University, counted from the OLD WATER TOWER in whole metres"

func dates(start time.Time, n, months, days int) (positions []float64) {
	for i := range n {
		positions = append(positions, Time(start.AddDate(0, i*months, i*days)))
	}
	return positions
}

func wave(n int, middle, swing float64) (values []float64) {
	for i := range n {
		values = append(values, middle+swing*math.Sin(1+7*float64(i)/float64(n)))
	}
	return values
}

func numbered(format string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprintf(format, i+1))
	}
	return names
}

// gallery has each kind of figure, at its hardest to lay out.
func gallery() []*Figure {
	newYear := time.Date(2013, 1, 1, 0, 0, 0, 0, time.UTC)
	quarter, weeks, months := dates(newYear, 3, 1, 0), dates(newYear.AddDate(0, 0, 6), 52, 0, 7), numbered("2013-%02d", 12)
	roles := slices.Repeat([]Role{Batch, Batch, Batch, Bad}, 3)
	bins := strings.Split("under 1,250|1,250 to 2,000|2,000 to 3,000|3,000 to 4,000|4,000 to 5,000|over 5,000|(blank)", "|")
	return []*Figure{
		New("A verdict").Axes("RMSE of price", "").VLine("limit", 6.2).
			HorizontalBars("", []string{"baseline: 4.1", "estimate: 5.2", "ceiling: 9.84", "ceiling of the trusted 74%: 5.9"}, []float64{4.1, 5.2, 9.84, 5.9}, Roles(Neutral, Batch, Bad, Good)),
		New("Negative bars").Axes("added to the RMSE of price", "").
			HorizontalBars("", []string{"beyond range (" + longName + "): +3,100", "mix: −1,200", "sampling: +14"}, []float64{3100, -1200, 14}, Roles(Batch, Good, Batch)),
		New("Grouped bars with roles").Axes("RMSE", "").
			HorizontalBars("ceiling", months, wave(12, 10, 2), Neutral).HorizontalBars("error", months, wave(12, 8, 3), Batch, Roles(roles...)),
		New("Labels at the end of a range").Axes("share of the blame, %", "").XRange(0, 100).VLine("half", 50).VLine("a little more", 52, Bad).
			HorizontalBars("", []string{"distance", "hour", longName}, []float64{100, 45, 0}, Bad, Labels("98%: probably a change of unit", "45%: new category", "harmless")),
		New("Three months").Axes("departure, by month", "RMSE of air_time").TimeX().HLine("limit", 15).
			Line("ceiling before labels", quarter, []float64{19, 14, 14.9}, Neutral).Line("on labelled rows", quarter, []float64{10, 11, 12}, Batch, Dots, Dashed).
			Points("accepted", quarter[1:], []float64{14, 14.9}, Good).Points("rejected", quarter[:1], []float64{19}, Bad).Mark("first rejected", quarter[0], 19, Bad),
		New("A year of weeks").Axes("", "RMSE (log scale)").TimeX().LogY().HLine("limit", 30).HLine("baseline", 28).
			Line("ceiling", weeks, wave(52, 200, 190)).Mark("a long label at the right edge", weeks[51], 380),
		New("A histogram").Axes("floor area", "% of rows").
			Bars("training rows", bins, []float64{0, 30, 40, 20, 10, 0, 0}, Neutral).
			Bars("new rows", bins, []float64{0.2, 10, 20, 20, 15, 25, 9.8}, Batch, Labels("0.2%", "", "", "", "", "25%", "9.8%")),
		New("Upright bars of both signs").Bars("change", strings.Fields("Mon Tue Wed Thu Fri Sat Sun"), wave(7, 0, 1e6), Values).HLine("aim", 5e5, Good),
		New("Many categories").Bars("", numbered("store %d", 200), wave(200, 5, 3)),
		New(awkward[0]).Subtitle(strings.Repeat("W", 200)).Axes(awkward[1], awkward[3]).
			HorizontalBars(awkward[2], awkward, wave(5, 3, 1), Labels(awkward...)).HorizontalBars(longName, []string{strings.Repeat("長", 200) + ": 7"}, []float64{7}),
		New("A cloud").Axes("mostly "+longName, "mostly "+longName).
			Points("training rows", noise(1)[:500], noise(2)[:500], Neutral).Points("untrusted new rows", noise(3)[:200], wave(200, 2, 1), Bad),
		New("Clipped curves").Axes("width", "").LogX().YRange(0, 3).
			Curve("square root", math.Sqrt, 0.01, 1e4, Filled).Line("steps", []float64{0.01, 1, 100, 1e4}, []float64{2, 1, 2.5, 2.5}, Steps).VLine("where it ends", 1e4),
		New("Crowded labels").Categories(numbered("a rather long name %d", 5)...).
			Line("", nil, wave(5, 1e-9, 1e-10), Dots).Points("", wave(40, 2, 0.2), wave(40, 1e-9, 1e-11), Values),
	}
}
