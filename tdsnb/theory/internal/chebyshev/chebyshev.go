// Package chebyshev holds Chebyshev polynomials and their products. They span
// what the monomials do, and stay far from dependent where those do not.
package chebyshev

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// Values sets dst[j] to Tⱼ(u).
func Values(dst []float64, u float64) {
	before, now := u, 1.0 // T₋₁ = T₁
	for j := range dst {
		dst[j] = now
		before, now = now, 2*u*now-before
	}
}

// An Interval is Centre ± Reach, which the polynomials see as ±1.
type Interval struct{ Centre, Reach float64 }

// Unit is [−1, 1].
var Unit = Interval{Reach: 1}

// Powers returns, for each Tⱼ((x − Centre)/Reach) up to the degree, its
// coefficients of 1, x, x², ….
func (in Interval) Powers(degree int) [][]float64 {
	slope, offset := 1/in.Reach, -in.Centre/in.Reach
	powers := [][]float64{{1}, {offset, slope}}
	for j := 2; j <= degree; j++ {
		next := make([]float64, j+1)
		for n, v := range powers[j-1] {
			next[n] += 2 * offset * v
			next[n+1] = 2 * slope * v
		}
		for n, v := range powers[j-2] {
			next[n] -= v
		}
		powers = append(powers, next)
	}
	return powers[:degree+1]
}

// Products is a [kernel.Map] with a feature for each of some monomials: the same
// product, with Tₚ in place of each power xᵖ.
type Products struct {
	box    []Interval
	terms  []term
	degree int
}

// A term is an earlier one, times a polynomial of a later input.
type term struct{ rest, input, degree int }

// NewProducts takes an interval for each input. With any monomial, the list must
// hold all that divide it.
func NewProducts(monomials *kernel.Monomials, box []Interval) *Products {
	p := &Products{box: box}
	p.terms, _ = index(monomials)
	for _, t := range p.terms {
		p.degree = max(p.degree, t.degree)
	}
	return p
}

// index returns each monomial as a term, and each term's place in the list.
func index(monomials *kernel.Monomials) (terms []term, place map[term]int) {
	terms, place = make([]term, monomials.Len()), map[term]int{}
	for i := range terms {
		var t term
		for _, input := range monomials.Factors(i) {
			if input != t.input {
				t = term{rest: place[t], input: input}
			}
			t.degree++
		}
		terms[i], place[t] = t, i
	}
	return terms, place
}

// Len returns the number of products.
func (p *Products) Len() int { return len(p.terms) }

// Apply sets each row of dst to the products at that row of x.
func (p *Products) Apply(dst, x *mat.Dense) {
	stride := p.degree + 1
	values := make([]float64, len(p.box)*stride)
	for i := range dense.Len(x) {
		for j, v := range x.RawRowView(i) {
			Values(values[j*stride:][:stride], (v-p.box[j].Centre)/p.box[j].Reach)
		}
		row := dst.RawRowView(i)
		row[0] = 1
		for j, t := range p.terms[1:] {
			row[j+1] = row[t.rest] * values[t.input*stride+t.degree]
		}
	}
}

// Expand returns the coefficients of a weighted sum of the products, in the
// order of some monomials that include its own.
func (p *Products) Expand(weights []float64, monomials *kernel.Monomials) []float64 {
	powers := make([][][]float64, len(p.box))
	for j, in := range p.box {
		powers[j] = in.Powers(p.degree)
	}
	_, place := index(monomials)
	// A share is a part of one product: its weight on the monomial at a place.
	type share struct {
		place  int
		weight float64
	}
	var expand func(i int, weight float64) []share
	expand = func(i int, weight float64) (shares []share) {
		if i == 0 {
			return []share{{0, weight}}
		}
		t := p.terms[i]
		for _, rest := range expand(t.rest, weight) {
			for power, v := range powers[t.input][t.degree] {
				at := rest.place
				if power > 0 {
					at = place[term{at, t.input, power}]
				}
				shares = append(shares, share{at, rest.weight * v})
			}
		}
		return shares
	}
	coefficients := make([]float64, monomials.Len())
	for i, weight := range weights {
		for _, s := range expand(i, weight) {
			coefficients[s.place] += s.weight
		}
	}
	return coefficients
}
