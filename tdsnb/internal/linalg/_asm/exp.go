package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

const (
	// Between these bounds, the power of two in exponential is a normal number.
	// Below them the result is flushed to zero, and at the upper one it overflows.
	expFloor, expCeiling = -708, 710
	// expDegree leaves a relative error of 2e-16 in Taylor's series for |r| ≤ ln(2)/2.
	expDegree = 12
	// ln2High has so few bits that its product with a whole number up to 1024 is exact.
	ln2High = 0x0.b17217f7p0
	// Adding rounder to a small number rounds it to a whole number n, and leaves
	// the exponent field of 2^(n-1) in the lowest bits of the sum.
	rounder = 0x1.8p52 + 1022

	notLessThan = 5 // the comparison that is also true for NaN
)

// expWays is as many as the registers allow: the Matérn kernel needs five for each.
func (s *isa) expWays() int { return s.registers / 5 }

func (s *isa) exp() {
	s.begin("exp", "func(dst, x []float64)")
	dst, x := base("dst"), base("x")
	s.sweep("x", s.expWays(), func(t step) {
		values := t.load(x)
		s.clamp(build.VMINPD, values, expCeiling)
		t.store(s.exponential(values), dst)
	})
	s.end()
}

func (s *isa) gaussian() {
	s.begin("gaussian", "func(dst, sq []float64)")
	dst, sq := base("dst"), base("sq")
	s.sweep("sq", s.expWays(), func(t step) {
		values := t.load(sq)
		s.clamp(build.VMAXPD, values, 0)
		s.with(-0.5, build.VMULPD, values, values)
		t.store(s.exponential(values), dst)
	})
	s.end()
}

func (s *isa) matern() {
	s.begin("matern", "func(dst, decay, sq []float64)")
	dst, decay, sq := base("dst"), base("decay"), base("sq")
	s.sweep("sq", s.expWays(), func(t step) {
		r, minusR := t.load(sq), s.bundle(t.ways)
		s.clamp(build.VMAXPD, r, 0)
		s.clamp(build.VMINPD, r, expFloor*expFloor) // keeps Inf·0 out of the product
		s.with(3, build.VMULPD, r, r)
		each(build.VSQRTPD, r, r)
		s.with(-1, build.VMULPD, r, minusR)
		e := s.exponential(minusR)
		t.store(e, decay)
		each(build.VFMADD213PD, e, e, r)
		t.store(r, dst)
	})
	s.end()
}

// clamp applies VMINPD or VMAXPD, with the operands in the order that keeps NaN.
func (s *isa) clamp(limit func(...operand.Op), x bundle, bound float64) {
	s.with(bound, func(ops ...operand.Op) { limit(ops[1], ops[0], ops[1]) }, x)
}

// exponential returns exp(x) for x ≤ expCeiling, and spoils x. With
// x = n·ln(2) + r, that is 2·exp(r) times 2^(n-1), as 2^n itself may overflow.
func (s *isa) exponential(x bundle) bundle {
	keep := make(bundle, len(x))
	for i := range keep {
		if s.hasMaskRegisters() {
			keep[i] = build.K()
		} else {
			keep[i] = s.vector()
		}
	}
	s.with(expFloor, func(ops ...operand.Op) { build.VCMPPD(operand.Imm(notLessThan), ops[0], ops[1], ops[2]) }, x, keep)
	s.clamp(build.VMAXPD, x, expFloor)

	power, n := s.bundle(len(x)), s.bundle(len(x))
	each(build.VBROADCASTSD, constant(rounder), power)
	s.with(math.Log2E, build.VFMADD231PD, x, power)
	s.with(rounder, build.VSUBPD, power, n)
	each(build.VPSLLQ, operand.Imm(52), power, power)
	s.with(ln2High, build.VFNMADD231PD, n, x)
	s.with(math.Ln2-ln2High, build.VFNMADD231PD, n, x)

	series := n
	each(build.VBROADCASTSD, constant(2/math.Gamma(expDegree+1)), series)
	for k := expDegree - 1.0; k >= 0; k-- {
		s.with(2/math.Gamma(k+1), build.VFMADD213PD, x, series)
	}
	if s.hasMaskRegisters() {
		each(func(ops ...operand.Op) { build.VMULPD_Z(ops[0], ops[1], ops[2], ops[3]) }, power, series, keep, series)
	} else {
		each(build.VMULPD, power, series, series)
		each(build.VANDPD, keep, series, series)
	}
	return series
}
