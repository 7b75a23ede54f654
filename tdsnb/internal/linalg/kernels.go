package linalg

// kernelSet holds the innermost loops for one kind of CPU. They trust the
// lengths that they are given. The plain Go set defines what each one does.
type kernelSet struct {
	name string
	// lanes is the width of a packed panel, and the height of a strip.
	lanes int

	strip    func(c []float64, cRow int, a []float64, aRow, aStep int, b []float64, bPanel, panels, depth int, alpha float64, add bool)
	pack     func(dst []float64, dstPanel int, src []float64, srcRow, panels, depth int)
	dot      func(x, y []float64) float64
	axpy     func(dst []float64, alpha float64, x []float64)
	min      func(x []float64) float64
	exp      func(dst, x []float64)
	gaussian func(dst, sq []float64)
	matern   func(dst, decay, sq []float64)
}

// supported lists the sets that this CPU can run, fastest first.
var supported = append(vectorKernels(), plainKernels)

// active is the set in use. Only tests change it.
var active = supported[0]
