package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// vectorWays is enough independent sums to keep up with the loads.
const vectorWays = 4

func (s *isa) dot() {
	s.begin("dot", "func(x, y []float64) float64")
	x, y, sums := base("x"), base("y"), s.zeros(vectorWays)
	s.sweep("x", vectorWays, func(t step) {
		each(build.VFMADD231PD, t.load(x), t.load(y), sums[:t.ways])
	})
	s.returnReduced(build.VADDPD, sums)
}

func (s *isa) axpy() {
	s.begin("axpy", "func(dst []float64, alpha float64, x []float64)")
	dst, alpha, x := base("dst"), s.broadcast("alpha"), base("x")
	s.sweep("x", vectorWays, func(t step) {
		sums := t.load(dst)
		each(build.VFMADD231PD, t.load(x), alpha, sums)
		t.store(sums, dst)
	})
	s.end()
}

func (s *isa) min() {
	s.begin("min", "func(x []float64) float64")
	x, least := base("x"), s.bundle(vectorWays)
	each(build.VBROADCASTSD, constant(math.Inf(1)), least)
	s.sweep("x", vectorWays, func(t step) {
		values := t.load(x)
		t.fill(values, least)
		each(build.VMINPD, values, least, least[:t.ways])
	})
	s.returnReduced(build.VMINPD, least)
}

// returnReduced ends the function, with all the lanes of b combined as its result.
func (s *isa) returnReduced(combine func(...operand.Op), b bundle) {
	for _, v := range b[1:] {
		combine(v, b[0], b[0])
	}
	total, upper := narrowed(b[0], reg.S256), narrowed(b[1], reg.S256)
	if s.width == reg.S512 {
		build.VEXTRACTF64X4(operand.Imm(1), b[0], upper)
		combine(upper, total, total)
	}
	build.VEXTRACTF128(operand.Imm(1), total, narrowed(upper, reg.S128))
	total, upper = narrowed(total, reg.S128), narrowed(upper, reg.S128)
	combine(upper, total, total)
	build.VUNPCKHPD(total, total, upper)
	combine(upper, total, total)
	build.VZEROUPPER()
	build.Store(total, build.ReturnIndex(0))
	build.RET()
}
