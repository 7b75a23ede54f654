package kernel

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
)

// MaxMonomials is the most features that a [Monomials] map may have. Their
// second moments then take 512 MB.
const MaxMonomials = 8192

// Monomials maps a row to products of its entries. The first is the constant 1,
// and degrees never fall along the list.
type Monomials struct {
	// Feature i is feature parent[i] times input factor[i].
	parent, factor []int
}

// CountMonomials returns C(inputs+degree, degree), the number of monomials up to
// a degree. It is a float64 since it can be vast.
func CountMonomials(inputs, degree int) float64 {
	return math.Round(math.Exp(combin.LogGeneralizedBinomial(float64(inputs)+float64(degree), float64(degree))))
}

// NewMonomials returns every monomial of the inputs up to a total degree.
func NewMonomials(inputs, degree int) (*Monomials, error) {
	if inputs < 1 || degree < 0 {
		return nil, fmt.Errorf("monomials need at least 1 input and a degree of at least 0, not %d and %d", inputs, degree)
	}
	if count := CountMonomials(inputs, degree); count > MaxMonomials {
		return nil, fmt.Errorf("%d inputs have %.4g monomials up to degree %d, and the limit is %d: lower the degree", inputs, count, degree, MaxMonomials)
	}
	return SomeMonomials(inputs, func(factors []int) bool { return len(factors) <= degree })
}

// SomeMonomials returns the constant and the monomials that keep accepts. It is
// given a monomial's factors in rising order, such as 0, 0, 2 for x₀²x₂, and is
// asked only if it accepted the same list without the last one.
func SomeMonomials(inputs int, keep func(factors []int) bool) (*Monomials, error) {
	m := &Monomials{parent: []int{0}, factor: []int{0}}
	for parent := 0; parent < m.Len(); parent++ {
		factors := append(m.Factors(parent), 0)
		for input := m.factor[parent]; input < inputs; input++ {
			if factors[len(factors)-1] = input; keep(factors) {
				m.parent, m.factor = append(m.parent, parent), append(m.factor, input)
			}
		}
		if m.Len() > MaxMonomials {
			return nil, fmt.Errorf("more than %d monomials were chosen: choose fewer", MaxMonomials)
		}
	}
	return m, nil
}

// Len returns the number of monomials.
func (m *Monomials) Len() int { return len(m.parent) }

// Factors returns the inputs whose product is monomial i, in rising order.
func (m *Monomials) Factors(i int) []int {
	var factors []int
	for ; i > 0; i = m.parent[i] {
		factors = append(factors, m.factor[i])
	}
	slices.Reverse(factors)
	return factors
}

// Apply sets each row of dst to the monomials of that row of x.
func (m *Monomials) Apply(dst, x *mat.Dense) {
	for i := range dense.Len(x) {
		inputs, row := x.RawRowView(i), dst.RawRowView(i)
		row[0] = 1
		for j := 1; j < len(row); j++ {
			row[j] = row[m.parent[j]] * inputs[m.factor[j]]
		}
	}
}
