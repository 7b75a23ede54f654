package linalg

import "math"

const plainLanes = 4

// expFloor is the smallest argument whose exponential is not flushed to zero.
// It lies just above the logarithm of the smallest normal number, -708.4.
const expFloor = -708

var plainKernels = kernelSet{
	name: "plain", lanes: plainLanes,
	strip: stripPlain, pack: packPlain,
	dot: dotPlain, axpy: axpyPlain, min: minPlain,
	exp: expPlain, gaussian: gaussianPlain, matern: maternPlain,
}

// stripPlain computes, for i < lanes, j < lanes and q < panels,
//
//	alpha · Σ a[i·aRow + p·aStep] · b[q·bPanel + p·lanes + j]  over p < depth
//
// and stores it in, or adds it to, c[i·cRow + q·lanes + j]. Depth is at least 1.
func stripPlain(c []float64, cRow int, a []float64, aRow, aStep int, b []float64, bPanel, panels, depth int, alpha float64, add bool) {
	for q := range panels {
		panel := b[q*bPanel:][:depth*plainLanes]
		// Two rows at a time: their eight sums fit in any CPU's registers.
		for i := 0; i < plainLanes; i += 2 {
			var s0, s1, s2, s3, t0, t1, t2, t3 float64
			for at, rest := i*aRow, panel; len(rest) >= plainLanes; at, rest = at+aStep, rest[plainLanes:] {
				u, v := a[at], a[at+aRow]
				s0, t0 = s0+u*rest[0], t0+v*rest[0]
				s1, t1 = s1+u*rest[1], t1+v*rest[1]
				s2, t2 = s2+u*rest[2], t2+v*rest[2]
				s3, t3 = s3+u*rest[3], t3+v*rest[3]
			}
			for r, sums := range [2][plainLanes]float64{{s0, s1, s2, s3}, {t0, t1, t2, t3}} {
				out := c[(i+r)*cRow+q*plainLanes:][:plainLanes]
				if !add {
					clear(out)
				}
				axpyPlain(out, alpha, sums[:])
			}
		}
	}
}

// packPlain copies src[p·srcRow + q·lanes + j] to dst[q·dstPanel + p·lanes + j],
// for p < depth, q < panels and j < lanes. Depth and panels are at least 1.
func packPlain(dst []float64, dstPanel int, src []float64, srcRow, panels, depth int) {
	for p := range depth {
		for q := range panels {
			copy(dst[q*dstPanel+p*plainLanes:][:plainLanes], src[p*srcRow+q*plainLanes:][:plainLanes])
		}
	}
}

func dotPlain(x, y []float64) float64 {
	var s0, s1, s2, s3 float64
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0, s1, s2, s3 = s0+x[0]*y[0], s1+x[1]*y[1], s2+x[2]*y[2], s3+x[3]*y[3]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

func axpyPlain(dst []float64, alpha float64, x []float64) {
	dst = dst[:len(x)]
	for i, v := range x {
		dst[i] += alpha * v
	}
}

func minPlain(x []float64) float64 {
	least := math.Inf(1)
	for _, v := range x {
		if v < least {
			least = v
		}
	}
	return least
}

func flushedExp(x float64) float64 {
	if x < expFloor {
		return 0
	}
	if x > 709 { // math.Exp overflows a little early on amd64
		return math.Exp(x-1) * math.E
	}
	return math.Exp(x)
}

func expPlain(dst, x []float64) {
	for i, v := range x {
		dst[i] = flushedExp(v)
	}
}

func gaussianPlain(dst, sq []float64) {
	for i, v := range sq {
		dst[i] = flushedExp(-max(v, 0) / 2)
	}
}

// maternPlain writes decay before dst, so that the two may be the same slice.
func maternPlain(dst, decay, sq []float64) {
	for i, v := range sq {
		// The cap keeps Inf·0 out of the product.
		r := min(math.Sqrt(3*max(v, 0)), -2*expFloor)
		e := flushedExp(-r)
		decay[i] = e
		dst[i] = (1 + r) * e
	}
}
