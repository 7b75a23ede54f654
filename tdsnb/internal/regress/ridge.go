package regress

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// A system is the problem of making ‖y − Φα‖² + λ·αᵀPα least, for any ridge λ.
type system struct {
	features  kernel.Map
	u         *mat.Dense
	y         []float64  // the labels less their mean
	low, high float64    // of those, to which a prediction is clipped
	penalty   *mat.Dense // P
	outer     *mat.Dense // ΦᵀΦ
	target    []float64  // Φᵀy
}

// newSystem fits some of the rows or, given nil, all.
func newSystem(features kernel.Map, penalty, u *mat.Dense, labels []float64, mean float64, rows []int) *system {
	y := slices.Clone(labels)
	floats.AddConst(-mean, y)
	fittedU, fittedY := u, y
	if rows != nil && len(rows) < len(y) {
		fittedU, fittedY = dense.Take(u, rows), dense.Pick(y, rows)
	}
	outer, target := moments.NormalEquations(features, fittedU, fittedY)
	// ΦᵀΦ is known only to rounding, which a small ridge would not cover.
	for i := range features.Len() {
		outer.RawRowView(i)[i] *= 1 + 1e-12
	}
	return &system{features, u, y, floats.Min(y), floats.Max(y), penalty, outer, target}
}

// A solution is the best α at one ridge.
type solution struct {
	*system
	ridge   float64
	factor  moments.Whitener
	weights []float64
}

func (s *system) solve(ridge float64) (*solution, error) {
	a := mat.DenseCopyOf(s.outer)
	linalg.Axpy(a.RawMatrix().Data, ridge, s.penalty.RawMatrix().Data)
	factor, err := moments.NewWhitener(a, 0)
	if err != nil {
		return nil, err
	}
	return &solution{s, ridge, factor, factor.Solve(s.target)}, nil
}

// leading returns the solution that has only some leading features, or nil if there is none.
func (s *solution) leading(features kernel.Map) *solution {
	m := features.Len()
	corner := func(a *mat.Dense) *mat.Dense { return mat.DenseCopyOf(a.Slice(0, m, 0, m)) }
	smaller, _ := (&system{features, s.u, s.y, s.low, s.high, corner(s.penalty), corner(s.outer), s.target[:m]}).solve(s.ridge)
	return smaller
}

// heldOut returns, for the rows of each group in turn, the error y − ŷ that the
// fit would make if that whole group were left out of it. As in a model, ŷ is
// clipped to the labels' range.
func (s *solution) heldOut(groups [][]int) []float64 {
	rows := slices.Concat(groups...)
	errs := make([]float64, len(rows))
	type batch struct {
		lo, hi int
		groups [][]int
	}
	var batches []batch
	for lo := 0; len(groups) > 0; {
		count, hi := 0, lo
		for ; count < len(groups) && hi-lo < dense.BlockRows; count++ {
			hi += len(groups[count])
		}
		batches = append(batches, batch{lo, hi, groups[:count]})
		lo, groups = hi, groups[count:]
	}
	parallel.For(len(batches), func(i int) {
		b := batches[i]
		n := b.hi - b.lo
		scratch, release := dense.Scratch(2*n, s.features.Len())
		defer release()
		phi, white := dense.Rows(scratch, 0, n), dense.Rows(scratch, n, 2*n)
		s.features.Apply(phi, dense.Take(s.u, rows[b.lo:b.hi]))
		linalg.MulLowerT(white, phi, s.factor.W)
		residual := errs[b.lo:b.hi]
		linalg.MulVec(residual, phi, s.weights)
		floats.SubTo(residual, dense.Pick(s.y, rows[b.lo:b.hi]), residual)
		first := 0
		for _, group := range b.groups {
			leaveOut(residual[first:first+len(group)], dense.Rows(white, first, first+len(group)))
			first += len(group)
		}
	})
	for i, row := range rows {
		errs[i] = s.y[row] - stats.Clamp(s.y[row]-errs[i], s.low, s.high)
	}
	return errs
}

// misses are a fit's errors on some rows, as a [Fit] has them: with a row's group held out, and with its duplicates alone.
type misses struct{ apart, within []float64 }

func (s *solution) misses(data Data, groups [][]int) misses {
	return misses{s.heldOut(groups), s.within(data, slices.Concat(groups...))}
}

// within returns the errors on some rows when each is left out with its duplicates alone, if the data ask for those.
func (s *solution) within(data Data, rows []int) []float64 {
	if !data.Within {
		return nil
	}
	byRow := make([]float64, len(s.y))
	wanted := make([]bool, len(s.y))
	for _, row := range rows {
		wanted[row] = true
	}
	sets := slices.DeleteFunc(slices.Clone(data.Duplicates), func(set []int) bool { return !slices.ContainsFunc(set, func(row int) bool { return wanted[row] }) })
	errs := s.heldOut(sets)
	for k, row := range slices.Concat(sets...) {
		byRow[row] = errs[k]
	}
	return dense.Pick(byRow, rows)
}

// leaveOut turns a group's residuals e into its held-out errors (I − FFᵀ)⁻¹e,
// where F holds its whitened features.
func leaveOut(e []float64, f *mat.Dense) {
	const slack = 1e-9 // keeps I − FFᵀ invertible where the fit interpolates
	rows, features := f.Dims()
	if rows == 1 {
		e[0] /= max(slack, 1-linalg.Dot(f.RawRowView(0), f.RawRowView(0)))
		return
	}
	inner := mat.NewDense(min(rows, features), min(rows, features), nil)
	if rows <= features {
		linalg.MulT(inner, f, f)
	} else {
		linalg.AddGram(inner, f)
	}
	inner.Scale(-1, inner)
	factor, err := moments.NewWhitener(inner, 1+slack)
	switch {
	case err != nil: // the other rows say nothing about these
		floats.AddConst(math.Inf(1), e)
	case rows <= features:
		copy(e, factor.Solve(e))
	default: // the same, as e + F(I − FᵀF)⁻¹Fᵀe
		along, change := make([]float64, features), make([]float64, rows)
		linalg.TMulVec(along, f, e)
		linalg.MulVec(change, f, factor.Solve(along))
		floats.Add(e, change)
	}
}

// errUnsolvable reports that no ridge gave a usable fit.
var errUnsolvable = errors.New("no fit could be solved: the kernel must be positive semidefinite, with finite values on these rows")

// tune walks from a first guess to the ridge with the least held-out error on
// some of the groups, and returns its solution. Unless it may rise, it does so only to find one.
func (s *system) tune(guess float64, mayRise bool, groups [][]int) (*solution, error) {
	const step, mostSteps, worthwhile, tuningRows = 4, 12, 0.998, 1536
	groups = firstGroups(groups, tuningRows)
	var best *solution
	least := math.Inf(1)
	improves := func(ridge float64) bool {
		candidate, err := s.solve(ridge)
		if err != nil {
			return false
		}
		rmse := stats.RMS(candidate.heldOut(groups))
		if rmse < worthwhile*least {
			best, least = candidate, rmse
			return true
		}
		return false
	}
	improves(guess)
	steps := 0
	for ridge := guess * step; steps < mostSteps && (mayRise || best == nil) && (improves(ridge) || best == nil); ridge *= step {
		steps++
	}
	if best == nil {
		return nil, errUnsolvable
	}
	for ridge := guess / step; best.ridge <= guess && steps < mostSteps && improves(ridge); ridge /= step {
		steps++
	}
	return best, nil
}

// firstGroups returns the fewest leading groups, and at least three, that hold so many rows.
func firstGroups(groups [][]int, rows int) [][]int {
	for i, group := range groups {
		if rows -= len(group); rows <= 0 && i >= 2 {
			return groups[:i+1]
		}
	}
	return groups
}
