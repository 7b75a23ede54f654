package dense

import (
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/parallel"
)

var buffers = sync.Pool{New: func() any { return new([]float64) }}

// Scratch lends a matrix of arbitrary contents, until release is called.
func Scratch(rows, columns int) (x *mat.Dense, release func()) {
	buffer := buffers.Get().(*[]float64)
	if cap(*buffer) < rows*columns {
		*buffer = make([]float64, rows*columns)
	}
	return mat.NewDense(rows, columns, (*buffer)[:rows*columns]), func() { buffers.Put(buffer) }
}

// EachBlock calls do, in parallel, for blocks of x's rows. Each call gets the
// position of its first row, and scratch space of the given width for each row.
func EachBlock(x *mat.Dense, width int, do func(first int, block, scratch *mat.Dense)) {
	parallel.Blocks(Len(x), BlockRows, func(lo, hi int) {
		scratch, release := Scratch(hi-lo, width)
		defer release()
		do(lo, Rows(x, lo, hi), scratch)
	})
}
