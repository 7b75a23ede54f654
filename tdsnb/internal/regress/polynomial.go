package regress

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

const (
	mostDegree = 6
	// mostProducts is the size budget: the most monomials above degree 1.
	mostProducts = 400
)

// Polynomial fits a polynomial by ridge regression, of the degree that has the
// least held-out error.
//
// Every coordinate has a linear term. Products are taken among as many as the
// budget allows, in the order of their weight in a learned metric, which sees
// what matters only in combination too.
func Polynomial(ctx context.Context, data Data) (*Fit, error) {
	fit := newFit(data.Y)
	d := newMetricFamily(data).newDescent(data, data.Duplicates, 0)
	if err := d.run(ctx, coarse); err != nil {
		return nil, err
	}
	fit.Metric, fit.Noise = d.metric(d.parameters), d.ridgeOf(d.parameters)
	ranked := rankCoordinates(fit.Metric, data.X)

	const patience = 2
	held := firstGroups(data.Groups, MostHeldOut)
	bestDegree := 0
	for degree := 1; degree <= min(mostDegree, bestDegree+patience); degree++ {
		// Few coordinates may matter, and then the products of the rest are only noise.
		budget := min(mostProducts, len(data.Duplicates)/4)
		for _, budget := range []int{budget / 8, budget}[:min(degree, 2)] {
			features, err := products(data, ranked, degree, budget)
			if err = errors.Join(err, ctx.Err()); err != nil {
				return nil, err
			}
			penalty := mat.NewDense(features.Len(), features.Len(), nil)
			terms := make([][]int, features.Len())
			for i := range terms {
				terms[i] = features.Factors(i)
				penalty.Set(i, i, math.Pow(4, float64(len(terms[i])-1)))
			}
			candidate, err := newSystem(features, penalty, data.X, data.Y, fit.Mean, nil).tune(1, true, data.Groups)
			if err != nil {
				return nil, err
			}
			if errs := candidate.heldOut(held); degree == 1 || clearlySmaller(errs, fit.Errors) {
				fit.features, fit.Weights, fit.Terms, fit.Errors, bestDegree = features, candidate.weights, terms, errs, degree
				fit.Within = candidate.within(data, slices.Concat(held...))
			}
		}
	}
	fit.Rows = slices.Concat(held...)
	return fit, nil
}

// clearlySmaller reports whether one fit's squared errors are below another's, on the
// same rows, by two standard errors. A polynomial that wins by luck on a few extreme
// rows would have too low a baseline.
func clearlySmaller(errs, others []float64) bool {
	gains := make([]float64, len(errs))
	for i, e := range errs {
		gains[i] = others[i]*others[i] - e*e
	}
	mean, spread := stat.MeanStdDev(gains, nil)
	return mean > 2*stat.StdErr(spread, float64(len(gains)))
}

// rankCoordinates orders the coordinates from the most weight in a metric to the least.
func rankCoordinates(metric *Metric, x *mat.Dense) []int {
	weights := make([]float64, len(metric.Scales))
	for j := range weights {
		weights[j] = -metric.Scales[j] * stat.StdDev(mat.Col(nil, j, x), nil)
		if metric.Mix != nil {
			weights[j] *= floats.Norm(metric.Mix.RawRowView(j), 2)
		}
	}
	return stats.Order(weights)
}

// products returns the linear terms, and all the monomials up to a degree in as
// many of the ranked coordinates as a budget allows.
func products(data Data, ranked []int, degree, budget int) (*kernel.Monomials, error) {
	var chosen *kernel.Monomials
	allowed := make([]bool, len(ranked))
	for _, next := range ranked {
		allowed[next] = true
		candidate, err := kernel.SomeMonomials(len(ranked), func(factors []int) bool {
			last := factors[len(factors)-1]
			return len(factors) == 1 || len(factors) <= degree && allowed[last] && allowed[factors[0]] &&
				!slices.ContainsFunc(factors[:len(factors)-1], func(j int) bool {
					// The indicators of one column have only trivial products.
					return data.Owners[j] == data.Owners[last] && (!data.Continuous[j] || !data.Continuous[last])
				})
		})
		if err != nil {
			return nil, err
		}
		if chosen != nil && (degree == 1 || candidate.Len() > 1+len(ranked)+budget) {
			break
		}
		chosen = candidate
	}
	return chosen, nil
}

// Monomials returns the map of the given terms, which must include each one's leading factors.
func Monomials(inputs int, terms [][]int) (*kernel.Monomials, error) {
	listed := make(map[string]bool, len(terms))
	for _, term := range terms {
		listed[fmt.Sprint(term)] = true
	}
	return kernel.SomeMonomials(inputs, func(factors []int) bool { return listed[fmt.Sprint(factors)] })
}

// Degree returns a polynomial model's degree.
func (m *Model) Degree() int { return len(m.Terms[len(m.Terms)-1]) }
