package modelfile

import (
	"cmp"
	"maps"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/holdout"
	"github.com/tds-learning/tds/tdsnb/internal/metric"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/table"
)

// version2 keeps rows, and nothing that can be measured on them again.
type version2 struct {
	predictor
	Metric   string    `cbor:"Metric"`
	Cautions []string  `cbor:"Cautions"`
	Backtest *backtest `cbor:"Backtest"`
	HeldOut  heldOut   `cbor:"HeldOut"`
}

type backtest struct {
	Of     string  `cbor:"Of"`
	Parts  int     `cbor:"Parts"`
	Held   int     `cbor:"Held"`
	Trials []trial `cbor:"Trials"`
}

type trial struct {
	Label   string  `cbor:"Label"`
	Rows    int     `cbor:"Rows"`
	Error   float64 `cbor:"Error"`
	Ceiling float64 `cbor:"Ceiling"`
}

type heldOut struct {
	X          *mat.Dense  `cbor:"X"`
	Cells      [][]float64 `cbor:"Cells"`
	Labels     []float64   `cbor:"Labels"`
	Errors     []float64   `cbor:"Errors"`
	Gaps       []float64   `cbor:"Gaps"`
	Units      []int       `cbor:"Units"`
	Clustering float64     `cbor:"Clustering"`
	Stretch    float64     `cbor:"Stretch"`
	Geometry   geometry    `cbor:"Geometry"`
	Reach      float64     `cbor:"Reach"`
	Sparseness []float64   `cbor:"Sparseness"`
	Sites      *sites      `cbor:"Sites"`
	Clock      *clock      `cbor:"Clock"`
	Runs       []run       `cbor:"Runs"`
}

type geometry struct {
	Learned []float64 `cbor:"Learned"`
	Plain   []float64 `cbor:"Plain"`
	Effects []float64 `cbor:"Effects"`
}

type sites struct {
	Field field     `cbor:"Field"`
	Names []string  `cbor:"Names"`
	Of    []int     `cbor:"Of"` // each row's place among the names, or -1
	Apart []float64 `cbor:"Apart"`
}

type clock struct {
	Field    field     `cbor:"Field"`
	Times    []float64 `cbor:"Times"`
	First    float64   `cbor:"First"`
	Last     float64   `cbor:"Last"`
	Expected bool      `cbor:"Expected"`
	Required bool      `cbor:"Required"`
}

type run struct {
	Rows     float64 `cbor:"Rows"`
	Variance float64 `cbor:"Variance"`
}

func store(m *model.Model, k Kernel) version2 {
	h := &m.Reference.HeldOut
	v := version2{storePredictor(m, k), string(m.Metric), m.Cautions, nil, heldOut{
		h.X, h.Cells, h.Labels, h.Errors, h.Gaps, h.Units, h.Clustering, h.Stretch, geometry(h.Geometry), h.Reach, h.Sparseness, nil, nil,
		dense.Map(h.Runs, func(r holdout.RunVariance) run { return run(r) }),
	}}
	if b := m.Backtest; b != nil {
		v.Backtest = &backtest{b.Of, b.Parts, b.Held, dense.Map(b.Trials, func(t ceiling.Trial) trial { return trial(t) })}
	}
	if s := h.Sites; s != nil {
		names := slices.Sorted(maps.Values(s.Names))
		v.HeldOut.Sites = &sites{field(s.Field), names, dense.Map(s.Of, func(site uint64) int {
			if place, found := slices.BinarySearch(names, s.Names[site]); found {
				return place
			}
			return -1
		}), s.Apart}
	}
	if c := h.Clock; c != nil {
		v.HeldOut.Clock = &clock{field(c.Field), c.Times, c.First, c.Last, c.Expected, c.Required}
	}
	return v
}

func (v *version2) restore() (*model.Model, error) {
	m, fitted, err := v.predictor.restore()
	if err != nil {
		return nil, err
	}
	h := &v.HeldOut
	held := risk.HeldOut{
		X: h.X, Cells: h.Cells, Labels: h.Labels, Errors: h.Errors, Gaps: h.Gaps, Units: h.Units, Clustering: h.Clustering, Stretch: h.Stretch,
		Geometry: risk.Geometry(h.Geometry), Reach: h.Reach, Sparseness: h.Sparseness, Runs: dense.Map(h.Runs, func(r run) holdout.RunVariance { return holdout.RunVariance(r) }),
	}
	if s := h.Sites; s != nil {
		ids := dense.Map(s.Names, holdout.SiteID)
		held.Sites = &risk.Sites{Field: table.Field(s.Field), Names: map[uint64]string{}, Apart: s.Apart, Of: dense.Map(s.Of, func(place int) uint64 {
			if place < 0 || place >= len(ids) {
				return 0
			}
			return ids[place]
		})}
		for place, id := range ids {
			held.Sites.Names[id] = s.Names[place]
		}
	}
	if c := h.Clock; c != nil {
		held.Clock = &risk.Clock{Field: table.Field(c.Field), Times: c.Times, First: c.First, Last: c.Last, Expected: c.Expected, Required: c.Required}
	}
	if b := v.Backtest; b != nil {
		m.Backtest = &ceiling.Backtest{Of: b.Of, Parts: b.Parts, Held: b.Held, Trials: dense.Map(b.Trials, func(t trial) ceiling.Trial { return ceiling.Trial(t) })}
	}
	m.Metric, m.Cautions = metric.Metric(v.Metric), v.Cautions
	if err := cmp.Or(m.Metric.Validate(), held.Check(m.Encoder, m.Prediction != nil)); err != nil {
		return nil, err
	}
	m.Reference = risk.NewReference(held, m.Encoder, fitted)
	return m, nil
}
