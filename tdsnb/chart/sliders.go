package chart

import (
	"errors"
	"fmt"
	"html/template"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/notebook"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// maxSettings keeps the output of [Explore] to a few megabytes.
const maxSettings = 1000

// A Slider offers some values to [Explore].
type Slider struct {
	Name   string
	Values []float64
	Start  float64 // one of the values
}

// Explore shows a figure with sliders. It calls draw with a value for each slider,
// for every setting of them, of which there may be 1,000. The figures share their
// axes' ranges, so that only what changes moves.
//
// The cell then ends, and the sliders work in the browser alone. Where no script
// runs, the figure for the starting values shows. Outside a notebook Explore writes
// a page, as [Show] does.
func Explore(draw func(values ...float64) *Figure, sliders ...Slider) error {
	html, err := exploreHTML(draw, sliders)
	if err != nil {
		return err
	}
	if notebook.Active() {
		return notebook.Display(html)
	}
	return showInFile(Section{HTML: template.HTML(html)})
}

func exploreHTML(draw func(...float64) *Figure, sliders []Slider) (string, error) {
	settings, start, err := settingsOf(sliders)
	if err != nil {
		return "", err
	}
	drawings := make([]*drawing, len(settings))
	var across, up []float64
	for i, values := range settings {
		d, err := draw(values...).draw()
		if err != nil {
			return "", fmt.Errorf("with the sliders at %v: %w", values, err)
		}
		drawings[i], across, up = d, ends(append(across, d.valuesOn(&d.x)...)), ends(append(up, d.valuesOn(&d.y)...))
	}
	var frames []string
	for _, d := range drawings {
		if d.x.reach, d.y.reach = across, up; notebook.Watched() {
			frame, err := render("figure", d.inline())
			if err != nil {
				return "", err
			}
			frames = append(frames, frame)
		}
	}
	return render("sliders", map[string]any{"Start": drawings[start].image(), "Frames": frames, "Sliders": sliders})
}

// settingsOf returns every setting, with the last slider changing fastest, and the
// place among them of the starting one.
func settingsOf(sliders []Slider) (settings [][]float64, start int, err error) {
	if len(sliders) == 0 {
		return nil, 0, errors.New("chart: there is no slider to explore with")
	}
	settings = [][]float64{nil}
	for _, slider := range sliders {
		at := slices.Index(slider.Values, slider.Start)
		switch {
		case slices.ContainsFunc(slider.Values, func(v float64) bool { return !stats.Finite(v) }):
			return nil, 0, fmt.Errorf("chart: slider %q has a value that is not finite", slider.Name)
		case at < 0:
			return nil, 0, fmt.Errorf("chart: slider %q starts at %g, which is not one of its values", slider.Name, slider.Start)
		case len(settings)*len(slider.Values) > maxSettings:
			return nil, 0, fmt.Errorf("chart: the sliders have more than %s settings; give them fewer values", count(maxSettings))
		}
		var longer [][]float64
		for _, setting := range settings {
			for _, value := range slider.Values {
				longer = append(longer, append(slices.Clip(setting), value))
			}
		}
		settings, start = longer, start*len(slider.Values)+at
	}
	return settings, start, nil
}

func ends(values []float64) []float64 {
	if len(values) == 0 {
		return nil
	}
	return []float64{slices.Min(values), slices.Max(values)}
}
