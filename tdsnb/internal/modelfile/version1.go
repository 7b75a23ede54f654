package modelfile

import (
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/holdout"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
)

type version1 struct {
	predictor
	HeldOut heldOut1    `cbor:"Evidence"`
	Cells   [][]float64 `cbor:"Cells"`
	Labels  []float64   `cbor:"Labels"`
}

type heldOut1 struct {
	X          *mat.Dense `cbor:"X"`
	Errors     []float64  `cbor:"Errors"`
	Gaps       []float64  `cbor:"Gaps"`
	Given      [2]float64 `cbor:"Given"`
	Geometry   geometry   `cbor:"Geometry"`
	Reach      float64    `cbor:"Reach"`
	Sparseness []float64  `cbor:"Doubts"`
	Clustering float64    `cbor:"Clustering"`
	Runs       []run      `cbor:"Swings"`
}

type geometry struct {
	Learned []float64 `cbor:"Learned"`
	Plain   []float64 `cbor:"Plain"`
	Effects []float64 `cbor:"Effects"`
}

type run struct {
	Rows     float64 `cbor:"Rows"`
	Variance float64 `cbor:"Variance"`
}

func store(m *model.Model, k Kernel) version1 {
	h := &m.Judge.HeldOut
	runs := dense.Map(h.Runs, func(r holdout.RunVariance) run { return run(r) })
	return version1{storePredictor(m, k), heldOut1{h.X, h.Errors, h.Gaps, h.Given, geometry(h.Geometry), h.Reach, h.Sparseness, h.Clustering, runs}, m.Cells, m.Labels}
}

func (v *version1) restore() (*model.Model, error) {
	m, fitted, err := v.predictor.restore()
	if err != nil {
		return nil, err
	}
	h := &v.HeldOut
	held := risk.HeldOut{
		X: h.X, Errors: h.Errors, Gaps: h.Gaps, Given: h.Given, Geometry: risk.Geometry(h.Geometry), Reach: h.Reach,
		Sparseness: h.Sparseness, Clustering: h.Clustering, Runs: dense.Map(h.Runs, func(r run) holdout.RunVariance { return holdout.RunVariance(r) }),
	}
	if err := held.Check(m.Encoder, m.Prediction != nil); err != nil {
		return nil, err
	}
	if err := m.Encoder.CheckCells(v.Cells, len(v.Labels)); err != nil || len(v.Labels) != len(h.Errors) {
		return nil, errors.New("the training rows do not fit the columns")
	}
	m.Cells, m.Labels, m.Judge = v.Cells, v.Labels, ceiling.NewJudge(risk.NewReference(held, m.Encoder, fitted))
	return m, nil
}
