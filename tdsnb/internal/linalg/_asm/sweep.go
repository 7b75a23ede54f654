package main

import (
	"fmt"
	"sync"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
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
	left, index, kept := Load(Param(slice).Len(), GP64()), GP64(), s.taken
	XORQ(index, index)
	for _, n := range []int{ways, 1} {
		start, next := fmt.Sprint("by", n), fmt.Sprint("after", n)
		Label(start)
		CMPQ(left, U32(n*s.lanes))
		JL(LabelRef(next))
		body(step{s, n, index, nil})
		s.taken = kept
		ADDQ(U32(n*s.lanes), index)
		SUBQ(U32(n*s.lanes), left)
		JMP(LabelRef(start))
		Label(next)
	}
	TESTQ(left, left)
	JZ(LabelRef("done"))
	body(step{s, 1, index, s.firstLanes(left)})
	s.taken = kept
	Label("done")
}

var laneNumbers = sync.OnceValue(func() Mem {
	table := GLOBL("laneNumbers", RODATA|NOPTR)
	for lane := range 8 {
		DATA(8*lane, U64(lane))
	}
	return table
})

// firstLanes returns a mask that selects the first n lanes.
func (s *isa) firstLanes(n reg.Register) reg.Register {
	v := s.vector()
	VMOVQ(n, narrowed(v, reg.S128))
	VPBROADCASTQ(narrowed(v, reg.S128), v)
	mask := v
	if s.hasMaskRegisters() {
		mask = K()
	}
	VPCMPGTQ(laneNumbers(), v, mask)
	return mask
}

func narrowed(v reg.Register, width reg.Spec) reg.Register { return reg.LookupID(v.ID(), width) }

func (t step) at(slice reg.Register, way int) Mem {
	return Mem{Base: slice, Index: t.index, Scale: 8, Disp: way * t.bytes()}
}

func (t step) load(slice reg.Register) bundle {
	b := t.bundle(t.ways)
	for way, v := range b {
		switch {
		case t.mask == nil:
			VMOVUPD(t.at(slice, way), v)
		case t.hasMaskRegisters():
			VMOVUPD_Z(t.at(slice, way), t.mask, v)
		default:
			VMASKMOVPD(t.at(slice, way), t.mask, v)
		}
	}
	return b
}

func (t step) store(b bundle, slice reg.Register) {
	for way, v := range b {
		switch {
		case t.mask == nil:
			VMOVUPD(v, t.at(slice, way))
		case t.hasMaskRegisters():
			VMOVUPD(v, t.mask, t.at(slice, way))
		default:
			VMASKMOVPD(v, t.mask, t.at(slice, way))
		}
	}
}

// fill replaces the missing lanes of b with those of filler.
func (t step) fill(b, filler bundle) {
	switch {
	case t.mask == nil:
	case t.hasMaskRegisters():
		VBLENDMPD(b[0], filler[0], t.mask, b[0])
	default:
		VBLENDVPD(t.mask, b[0], filler[0], b[0])
	}
}
