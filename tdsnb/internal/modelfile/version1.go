package modelfile

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/metric"
)

// version1 also has figures for a ceiling that is gone. They are passed over.
type version1 struct {
	predictor
	HeldOut struct {
		X          *mat.Dense `cbor:"X"`
		Errors     []float64  `cbor:"Errors"`
		Gaps       []float64  `cbor:"Gaps"`
		Geometry   geometry   `cbor:"Geometry"`
		Reach      float64    `cbor:"Reach"`
		Sparseness []float64  `cbor:"Doubts"`
		Clustering float64    `cbor:"Clustering"`
		Runs       []run      `cbor:"Swings"`
	} `cbor:"Evidence"`
	Cells  [][]float64 `cbor:"Cells"`
	Labels []float64   `cbor:"Labels"`
}

// migrate keeps the errors as they are, so the baseline stays. They were already those of
// new groups, or of the latest period, where the model had either.
func (v *version1) migrate() *version2 {
	h := &v.HeldOut
	next := &version2{predictor: v.predictor, Metric: string(metric.RMSE), HeldOut: heldOut{
		X: h.X, Cells: v.Cells, Labels: v.Labels, Errors: h.Errors, Gaps: h.Gaps, Units: dense.Range(len(h.Errors)),
		Clustering: h.Clustering, Stretch: 1, Geometry: h.Geometry, Reach: h.Reach, Sparseness: h.Sparseness, Runs: h.Runs,
	}}
	next.migrateClock()
	return next
}

// migrateClock turns the last coordinate into a clock, if it counted how late a date was.
func (v *version2) migrateClock() {
	const lateness = 7 // that coordinate's role
	e, h := &v.Encoder, &v.HeldOut
	last := len(e.Coordinates) - 1
	if last < 1 || e.Coordinates[last].Role != lateness {
		return
	}
	date := e.Coordinates[last].Column
	if date < 0 || date >= min(len(e.Columns), len(h.Cells), len(h.Geometry.Effects)) || dense.Width(h.X) != last+1 || len(h.Geometry.Plain) != last+1 {
		return // the encoder's check refuses it
	}
	c := e.Columns[date]
	h.Clock = &clock{c.Field, h.Cells[date], c.Low, c.High, true, true}
	e.Coordinates, h.X, h.Geometry.Plain = e.Coordinates[:last], mat.DenseCopyOf(dense.Columns(h.X, 0, last)), h.Geometry.Plain[:last]
	if !slices.ContainsFunc(e.Coordinates, func(c coordinate) bool { return c.Column >= date }) { // it was added for that alone
		e.Columns, h.Cells, h.Geometry.Effects = e.Columns[:date], h.Cells[:date], h.Geometry.Effects[:date]
	}
	for i, d := range v.Summary.Columns {
		v.Summary.Columns[i].Use, _, _ = strings.Cut(d.Use, "; rows after ")
	}
}
