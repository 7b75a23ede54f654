package spectral

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/mat"
)

// A Reference is the training rows that batches are compared with.
type Reference struct {
	X, Placed *mat.Dense
	// Place gives encoded rows the coordinates in which a kernel measures their distance.
	Place func(x *mat.Dense) *mat.Dense

	clustering float64
	polynomial Polynomial
	fixed      func() *fixed
}

// A Polynomial model is tested by its own monomials. It has nil Terms if the model is none.
type Polynomial struct {
	Terms [][]int
	// The coordinates from Known on are flags that no training row has, and Flags holds each one's weight.
	Known int
	Flags []float64
}

// NewReference takes encoded rows in random order, of which so many are worth one independent row.
func NewReference(x *mat.Dense, place func(*mat.Dense) *mat.Dense, clustering float64, polynomial Polynomial) *Reference {
	r := &Reference{X: x, Placed: place(x), Place: place, clustering: clustering, polynomial: polynomial}
	r.fixed = sync.OnceValue(r.newFixed)
	return r
}

// worth returns how many independent rows so many are worth, if they come in groups as the reference's do.
func (r *Reference) worth(rows int) int { return int(math.Ceil(float64(rows) / r.clustering)) }
