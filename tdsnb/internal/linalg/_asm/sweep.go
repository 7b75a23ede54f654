package main

import (
	"fmt"
	"sync"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// step is one pass of a loop over slices: some whole vectors, or the masked
// remainder, whose missing lanes are never touched in memory and load as zero.
type step struct {
	*isa
	ways  int
	index reg.Register
	mask  reg.Register
}

// sweep emits a loop as long as the named slice. It takes ways vectors at a
// time, then single ones, then the remainder.
func (s *isa) sweep(slice string, ways int, body func(step)) {
	left, index, kept := build.Load(build.Param(slice).Len(), build.GP64()), build.GP64(), s.taken
	build.XORQ(index, index)
	for _, n := range []int{ways, 1} {
		start, next := fmt.Sprint("by", n), fmt.Sprint("after", n)
		build.Label(start)
		build.CMPQ(left, operand.U32(n*s.lanes))
		build.JL(operand.LabelRef(next))
		body(step{s, n, index, nil})
		s.taken = kept
		build.ADDQ(operand.U32(n*s.lanes), index)
		build.SUBQ(operand.U32(n*s.lanes), left)
		build.JMP(operand.LabelRef(start))
		build.Label(next)
	}
	build.TESTQ(left, left)
	build.JZ(operand.LabelRef("done"))
	body(step{s, 1, index, s.firstLanes(left)})
	s.taken = kept
	build.Label("done")
}

var laneNumbers = sync.OnceValue(func() operand.Mem {
	table := build.GLOBL("laneNumbers", build.RODATA|build.NOPTR)
	for lane := range 8 {
		build.DATA(8*lane, operand.U64(lane))
	}
	return table
})

// firstLanes returns a mask that selects the first n lanes.
func (s *isa) firstLanes(n reg.Register) reg.Register {
	v := s.vector()
	build.VMOVQ(n, narrowed(v, reg.S128))
	build.VPBROADCASTQ(narrowed(v, reg.S128), v)
	mask := v
	if s.hasMaskRegisters() {
		mask = build.K()
	}
	build.VPCMPGTQ(laneNumbers(), v, mask)
	return mask
}

func narrowed(v reg.Register, width reg.Spec) reg.Register { return reg.LookupID(v.ID(), width) }

func (t step) at(slice reg.Register, way int) operand.Mem {
	return operand.Mem{Base: slice, Index: t.index, Scale: 8, Disp: way * t.bytes()}
}

func (t step) load(slice reg.Register) bundle {
	b := t.bundle(t.ways)
	for way, v := range b {
		switch {
		case t.mask == nil:
			build.VMOVUPD(t.at(slice, way), v)
		case t.hasMaskRegisters():
			build.VMOVUPD_Z(t.at(slice, way), t.mask, v)
		default:
			build.VMASKMOVPD(t.at(slice, way), t.mask, v)
		}
	}
	return b
}

func (t step) store(b bundle, slice reg.Register) {
	for way, v := range b {
		switch {
		case t.mask == nil:
			build.VMOVUPD(v, t.at(slice, way))
		case t.hasMaskRegisters():
			build.VMOVUPD(v, t.mask, t.at(slice, way))
		default:
			build.VMASKMOVPD(v, t.mask, t.at(slice, way))
		}
	}
}

// fill replaces the missing lanes of b with those of filler.
func (t step) fill(b, filler bundle) {
	switch {
	case t.mask == nil:
	case t.hasMaskRegisters():
		build.VBLENDMPD(b[0], filler[0], t.mask, b[0])
	default:
		build.VBLENDVPD(t.mask, b[0], filler[0], b[0])
	}
}
