package present

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
)

// Map draws samples of both sides in the space in which the test measures distance.
func (e *Explanation) Map() *chart.Figure {
	const mostPoints, mostUnusual = 500, 20
	// The sample is in random order. Its worst rows are drawn wherever they come in it.
	var ordinary, atFault []int
	for row := range e.Sample.Rows.Len() {
		switch rank := slices.Index(e.Faults, row); {
		case rank >= 0 && (row < mostPoints || rank < mostUnusual):
			atFault = append(atFault, row)
		case rank < 0 && row < mostPoints:
			ordinary = append(ordinary, row)
		}
	}
	training := dense.Head(e.Sample.X, mostPoints)
	var encoded mat.Dense
	encoded.Stack(training, dense.Take(e.Sample.Rows.X, slices.Concat(ordinary, atFault)))
	x, y := flatten(e.Sample.Place(&encoded), dense.Len(training))

	title, names := "No new row is at fault", [2]string{"new rows", "new rows at fault"}
	if len(atFault) > 0 {
		title = words.Percent(e.Sample.Share(e.Faults)) + " of the new rows are at fault"
		if e.Verdict.TrustedRows > 0 {
			names = [2]string{"trusted new rows", "untrusted new rows"}
		}
	}
	subtitle := "A sample of each side, with alike rows close together. Great distances are shortened."
	if e.Verdict.TrustedRows == 0 {
		subtitle += " The batch is " + string(e.Verdict.Status) + " as a whole, so no row is trusted."
	}
	figure := chart.New(title).Subtitle(subtitle).Axes(e.orient(&encoded, x), e.orient(&encoded, y))
	add := func(name string, count int, role chart.Role) {
		if count > 0 {
			figure.Points(name, x[:count], y[:count], role)
			x, y = x[count:], y[count:]
		}
	}
	add("training rows", dense.Len(training), chart.Neutral)
	add(names[0], len(ordinary), chart.Batch)
	add(names[1], len(atFault), chart.Bad)
	return figure
}

// flatten returns the first two principal components of some points, of which the
// first are training rows. It first pulls in the points that are far from those,
// or one wild row would shrink the rest to a dot. It overwrites the points.
func flatten(points *mat.Dense, training int) (x, y []float64) {
	n, width := points.Dims()
	center := func(rows int) {
		mean := make([]float64, width)
		for i := range rows {
			floats.AddScaled(mean, 1/float64(rows), points.RawRowView(i))
		}
		for i := range n {
			floats.Sub(points.RawRowView(i), mean)
		}
	}
	center(training)
	const near = 2 // the training rows are about 1 from their center
	for i := range n {
		if distance := floats.Norm(points.RawRowView(i), 2); distance > near {
			floats.Scale(near*(1+math.Log1p(math.Log(distance/near)))/distance, points.RawRowView(i))
		}
	}
	center(n)
	return takeComponent(points), takeComponent(points)
}

// takeComponent removes the first principal component from centered points, and
// returns their positions along it. Power iteration keeps wide tables cheap.
func takeComponent(points *mat.Dense) []float64 {
	const steps = 100
	positions, direction := make([]float64, dense.Len(points)), make([]float64, dense.Width(points))
	rng := rand.New(rand.NewPCG(0, 0))
	for i := range positions {
		positions[i] = rng.NormFloat64()
	}
	for range steps {
		linalg.TMulVec(direction, points, positions)
		floats.Scale(1/max(floats.Norm(direction, 2), 1e-12), direction)
		linalg.MulVec(positions, points, direction)
	}
	for i, position := range positions {
		floats.AddScaled(points.RawRowView(i), -position, direction)
		positions[i] = math.Round(1000*position) / 1000 // finer than a pixel, and short to write
	}
	return positions
}

// orient names an axis by the one or two columns that go most closely with the
// positions of some encoded rows on it, and turns it to rise with the first.
func (e *Explanation) orient(encoded *mat.Dense, positions []float64) string {
	ties := make([]float64, len(e.Sample.Encoder.Columns))
	var closest float64
	for j, column := range e.Sample.Encoder.Owners() {
		values := mat.Col(nil, j, encoded)
		for i, value := range values {
			values[i] = math.Asinh(value) // as the map shortens them
		}
		r := stat.Correlation(values, positions, nil) // NaN for a constant
		if r*r > ties[column] {
			ties[column] = r * r
		}
		if r*r > closest*closest {
			closest = r
		}
	}
	if closest < 0 {
		floats.Scale(-1, positions)
	}
	order := stats.Descending(ties)
	if ties[order[0]] == 0 {
		return "no other column varies"
	}
	name := "mostly " + e.columnName(order[0])
	if len(order) > 1 && ties[order[1]] > ties[order[0]]/2 {
		name += " and " + e.columnName(order[1])
	}
	return name
}
