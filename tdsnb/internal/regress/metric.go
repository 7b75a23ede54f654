package regress

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
)

// A Metric places rows so that plain distance says how much their labels may
// differ: each coordinate is warped and scaled, and then they are mixed.
type Metric struct {
	Warps  []Warp
	Scales []float64
	Mix    *mat.Dense // nil for no mixing
}

// Embed returns the place of each row of x. It reads x's first len(Scales) columns.
func (m *Metric) Embed(x *mat.Dense) *mat.Dense {
	d := len(m.Scales)
	u := mat.NewDense(dense.Len(x), d, nil)
	dense.EachBlock(x, d, func(first int, block, scaled *mat.Dense) {
		m.scale(scaled, block)
		m.mix(dense.Rows(u, first, first+dense.Len(block)), scaled)
	})
	return u
}

func (m *Metric) scale(dst, x *mat.Dense) {
	for i := range dense.Len(x) {
		from, row := x.RawRowView(i), dst.RawRowView(i)
		for j := range row {
			row[j] = m.Warps[j].at(from[j])
		}
		floats.Mul(row, m.Scales)
	}
}

func (m *Metric) mix(dst, scaled *mat.Dense) {
	if m.Mix == nil {
		dst.Copy(scaled)
		return
	}
	linalg.Mul(dst, scaled, m.Mix)
}
