package modelfile

import (
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/regress"
	"github.com/tds-learning/tds/tdsnb/table"
)

// The parts of a file from which predictions follow, which both versions share. Each is converted from its
// working type, so a change to that type stops the build here and not in a user's file.

type predictor struct {
	Summary    summary `cbor:"Summary"`
	Target     field   `cbor:"Target"`
	Prediction *field  `cbor:"Prediction"`
	Encoder    encoder `cbor:"Encoder"`
	Kernel     Kernel  `cbor:"Kernel"`
	Fit        fit     `cbor:"Fit"`
}

type summary struct {
	Target         string     `cbor:"target"`
	Method         string     `cbor:"method"`
	Degree         int        `cbor:"degree,omitempty"`
	Rows           int        `cbor:"rows"`
	LabelledRows   int        `cbor:"labelled_rows"`
	UnlabelledRows int        `cbor:"unlabelled_rows"`
	Baseline       float64    `cbor:"baseline_rmse"`
	MeanRMSE       float64    `cbor:"mean_rmse"`
	Trend          string     `cbor:"trend,omitempty"`
	Columns        []decision `cbor:"columns"`
	Notes          []string   `cbor:"notes,omitempty"`
}

type decision struct {
	Column string `cbor:"column"`
	Use    string `cbor:"use"`
	Input  bool   `cbor:"input"`
}

type field struct {
	Name      string     `cbor:"Name"`
	Kind      table.Kind `cbor:"Kind"`
	Exact     bool       `cbor:"Exact,omitempty"`
	Missing   []string   `cbor:"Missing,omitempty"`
	Separator string     `cbor:"Separator,omitempty"`
	Decimal   string     `cbor:"Decimal,omitempty"`
	Dates     string     `cbor:"Dates,omitempty"`
	Dotted    bool       `cbor:"Dotted,omitempty"`
	Unit      string     `cbor:"Unit,omitempty"`
	Binary    bool       `cbor:"Binary,omitempty"`
	Zones     []string   `cbor:"Zones,omitempty"`
	Unzoned   bool       `cbor:"Unzoned,omitempty"`
	Words     []string   `cbor:"Words,omitempty"`
	True      string     `cbor:"True,omitempty"`
	False     string     `cbor:"False,omitempty"`
}

type encoder struct {
	Columns     []column     `cbor:"Columns"`
	Coordinates []coordinate `cbor:"Coordinates"`
	Known       int          `cbor:"Known"`
}

type column struct {
	Field      field     `cbor:"Field"`
	Low        float64   `cbor:"Low"`
	High       float64   `cbor:"High"`
	Levels     []string  `cbor:"Levels"`
	LevelMeans []float64 `cbor:"LevelMeans"`
}

type coordinate struct {
	Column int         `cbor:"Column"`
	Role   encode.Role `cbor:"Role"`
	Index  int         `cbor:"Index"`
	Center float64     `cbor:"Center"`
	Scale  float64     `cbor:"Scale"`
}

type fit struct {
	Metric    distance   `cbor:"Metric"`
	Landmarks *mat.Dense `cbor:"Landmarks"`
	Terms     [][]int    `cbor:"Terms"`
	Weights   []float64  `cbor:"Weights"`
	Patches   []patch    `cbor:"Patches,omitempty"`
	Slopes    []float64  `cbor:"Slopes,omitempty"`
	Mean      float64    `cbor:"Mean"`
	Noise     float64    `cbor:"Noise"`
	Low       float64    `cbor:"Low"`
	High      float64    `cbor:"High"`
}

type patch struct {
	Centre    []float64  `cbor:"Centre"`
	Landmarks *mat.Dense `cbor:"Landmarks"`
	Weights   []float64  `cbor:"Weights"`
}

type distance struct {
	Warps  []warp     `cbor:"Warps"`
	Scales []float64  `cbor:"Scales"`
	Mix    *mat.Dense `cbor:"Mix"`
}

type warp struct {
	Knots   []float64 `cbor:"Knots"`
	Heights []float64 `cbor:"Heights"`
}

func storePredictor(m *model.Model, k Kernel) predictor {
	e, f := m.Encoder, m.Reference.Model
	return predictor{
		Summary: summary{
			m.Target, string(m.Method), m.Degree, m.Rows, m.LabelledRows, m.UnlabelledRows, m.Baseline, m.MeanRMSE, m.Trend,
			dense.Map(m.Columns, func(d model.Decision) decision { return decision(d) }), m.Notes,
		},
		Target: field(m.TargetField), Prediction: (*field)(m.Prediction), Kernel: k,
		Encoder: encoder{
			dense.Map(e.Columns, func(c encode.Column) column {
				return column{field(c.Field), c.Low, c.High, c.Levels, c.LevelMeans}
			}),
			dense.Map(e.Coordinates, func(c encode.Coordinate) coordinate { return coordinate(c) }), e.Known,
		},
		Fit: fit{
			distance{dense.Map(f.Metric.Warps, func(w regress.Warp) warp { return warp(w) }), f.Metric.Scales, f.Metric.Mix},
			f.Landmarks, f.Terms, f.Weights, dense.Map(f.Patches, func(p regress.Patch) patch { return patch{p.Centre, p.Landmarks, p.Weights} }),
			f.Slopes, f.Mean, f.Noise, f.Low, f.High,
		},
	}
}

// restore checks that the parts fit each other. The model still lacks its reference.
func (p *predictor) restore() (*model.Model, *regress.Model, error) {
	s, f := &p.Summary, &p.Fit
	m := &model.Model{
		Summary: model.Summary{
			Target: s.Target, Method: model.Method(s.Method), Degree: s.Degree, Rows: s.Rows, LabelledRows: s.LabelledRows,
			UnlabelledRows: s.UnlabelledRows, Baseline: s.Baseline, MeanRMSE: s.MeanRMSE, Trend: s.Trend, Notes: s.Notes,
			Columns: dense.Map(s.Columns, func(d decision) model.Decision { return model.Decision(d) }),
		},
		TargetField: table.Field(p.Target), Prediction: (*table.Field)(p.Prediction), Kernel: p.Kernel.Restore(),
		Encoder: &encode.Encoder{
			Columns: dense.Map(p.Encoder.Columns, func(c column) encode.Column {
				return encode.Column{Field: table.Field(c.Field), Low: c.Low, High: c.High, Levels: c.Levels, LevelMeans: c.LevelMeans}
			}),
			Coordinates: dense.Map(p.Encoder.Coordinates, func(c coordinate) encode.Coordinate { return encode.Coordinate(c) }),
			Known:       p.Encoder.Known,
		},
	}
	fitted := &regress.Model{
		Metric:    &regress.Metric{Warps: dense.Map(f.Metric.Warps, func(w warp) regress.Warp { return regress.Warp(w) }), Scales: f.Metric.Scales, Mix: f.Metric.Mix},
		Landmarks: f.Landmarks, Terms: f.Terms, Weights: f.Weights, Slopes: f.Slopes, Mean: f.Mean, Noise: f.Noise, Low: f.Low, High: f.High,
		Patches: dense.Map(f.Patches, func(p patch) regress.Patch {
			return regress.Patch{Centre: p.Centre, Landmarks: p.Landmarks, Weights: p.Weights}
		}),
	}
	if m.Kernel == nil {
		return nil, nil, errors.New("the kernel is missing")
	}
	if err := m.Encoder.Restore(); err != nil {
		return nil, nil, err
	}
	return m, fitted, fitted.Restore(m.Encoder.Known, m.Kernel)
}
