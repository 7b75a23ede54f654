package ceiling

import (
	"errors"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// Kept is the error on the safest share of a batch's rows.
type Kept struct{ Share, Estimate, Ceiling float64 }

// Tradeoff returns the error on each tenth more of a fair sample, by rough tests, and then on the whole batch.
func (v *Verdict) Tradeoff(m *risk.Measure, rows sample.Rows, s Settings) ([]Kept, error) {
	const steps = 10
	measured := m.Rows(rows)
	widest := widestCut(measured)
	risks, curve, failures := widest.risks(measured), make([]Kept, steps), make([]error, steps)
	tested := float64(v.Rows) / float64(v.Rows+v.Findings.Untested)
	parallel.For(steps*min(1, len(risks)), func(step int) {
		var part *Ceiling
		if part, failures[step] = Rough(m, rows, measured, widest.at(stats.At(risks, float64(step+1)/steps)), s); part != nil {
			c := v.corrected(part)
			curve[step] = Kept{tested * float64(part.Rows) / float64(rows.Len()), m.Metric.Error(c.Expected), c.Value()}
		}
	})
	whole := v.corrected(&v.Findings.Inputs)
	curve = slices.DeleteFunc(curve, func(k Kept) bool { return k.Share == 0 || k.Share == tested })
	return append(curve, Kept{tested, m.Metric.Error(whole.Expected), whole.Value()}), errors.Join(failures...)
}
