//go:build !noasm

package linalg

import "math"

// vectorKernels needs no test of the CPU: every arm64 has NEON.
func vectorKernels() []kernelSet {
	set := plainKernels
	set.name, set.strip = "neon", stripNEON
	set.exp, set.gaussian, set.matern = expNEON, gaussianNEON, maternNEON
	return []kernelSet{set}
}

// expConstants is loaded into V12 to V31 by exp_arm64.s. The method and its
// constants are those of the amd64 kernels, explained in _asm/exp.go.
var expConstants = [20]float64{
	expFloor, 710, 0x1.8p52 + 1022, math.Log2E, ln2High, math.Ln2 - ln2High, 0,
	2. / 479001600, 2. / 39916800, 2. / 3628800, 2. / 362880, 2. / 40320, 2. / 5040,
	2. / 720, 2. / 120, 2. / 24, 2. / 6, 2. / 2, 2, 2,
}

const ln2High = 0x0.b17217f7p0

//go:noescape
func stripNEON(c []float64, cRow int, a []float64, aRow, aStep int, b []float64, bPanel, panels, depth int, alpha float64, add bool)

//go:noescape
func expNEON(dst, x []float64)

//go:noescape
func gaussianNEON(dst, sq []float64)

//go:noescape
func maternNEON(dst, decay, sq []float64)
