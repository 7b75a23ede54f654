package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tilePanels makes a tile's sums fill three quarters of the registers.
const tilePanels = 3

// strip walks along c in tiles of three panels, and ends with a narrower one.
func (s *isa) strip() {
	s.begin("strip", "func(c []float64, cRow int, a []float64, aRow, aStep int, b []float64, bPanel, panels, depth int, alpha float64, add bool)")
	c, b, bPanel, panels := base("c"), base("b"), stride("bPanel"), integer("panels")
	for width := tilePanels; width > 0; width-- {
		start, next := fmt.Sprint("width", width), fmt.Sprint("after", width)
		build.Label(start)
		build.CMPQ(panels, operand.Imm(uint64(width)))
		build.JL(operand.LabelRef(next))
		s.prefetchTile(c, width)
		s.storeTile(c, s.sumTile(b, bPanel, width))
		build.ADDQ(operand.U32(width*s.bytes()), c)
		for range width {
			build.ADDQ(bPanel, b)
		}
		build.SUBQ(operand.Imm(uint64(width)), panels)
		build.JMP(operand.LabelRef(start))
		build.Label(next)
	}
	s.end()
}

// prefetchTile has the tile of c fetched from memory while its sums are taken.
func (s *isa) prefetchTile(c reg.Register, width int) {
	const cacheLine = 64
	c, cRow := copyOf(c), stride("cRow")
	for range s.lanes {
		for offset := 0; offset < width*s.bytes(); offset += cacheLine {
			build.PREFETCHT0(operand.Mem{Base: c, Disp: offset})
		}
		build.ADDQ(cRow, c)
	}
}

// sumTile multiplies the strip of a by width panels of b, and returns the rows of the result.
func (s *isa) sumTile(b, bPanel reg.Register, width int) []bundle {
	s.taken = 0
	sums := make([]bundle, s.lanes)
	for i := range sums {
		sums[i] = s.zeros(width)
	}
	fromB, fromA := s.bundle(width), s.vector()

	// One pointer reaches four rows of a, at 0, 1, 2 and 3 times aRow.
	aRow, aStep, aRow3 := stride("aRow"), stride("aStep"), build.GP64()
	build.LEAQ(operand.Mem{Base: aRow, Index: aRow, Scale: 2}, aRow3)
	pointers := []reg.Register{base("a")}
	if s.lanes > 4 {
		pointers = append(pointers, build.GP64())
		build.LEAQ(operand.Mem{Base: pointers[0], Index: aRow, Scale: 4}, pointers[1])
	}
	b = copyOf(b)
	repeat(fmt.Sprint("sum", width), integer("depth"), func() {
		for q, v := range fromB {
			build.VMOVUPD(indexed(b, bPanel, q), v)
		}
		for i, row := range sums {
			if i%4 == 3 {
				build.VBROADCASTSD(indexed(pointers[i/4], aRow3, 1), fromA)
			} else {
				build.VBROADCASTSD(indexed(pointers[i/4], aRow, i%4), fromA)
			}
			each(build.VFMADD231PD, fromB, fromA, row)
		}
		for _, pointer := range pointers {
			build.ADDQ(aStep, pointer)
		}
		build.ADDQ(operand.U32(s.bytes()), b)
	})
	s.taken = s.lanes * width
	return sums
}

// indexed addresses pointer + times·step, where times is 0, 1 or 2.
func indexed(pointer, step reg.Register, times int) operand.Mem {
	if times == 0 {
		return operand.Mem{Base: pointer}
	}
	return operand.Mem{Base: pointer, Index: step, Scale: uint8(times)}
}

func (s *isa) storeTile(c reg.Register, sums []bundle) {
	overwrite, stored := fmt.Sprint("overwrite", len(sums[0])), fmt.Sprint("stored", len(sums[0]))
	alpha, cRow, add := s.broadcast("alpha"), stride("cRow"), build.Load(build.Param("add"), build.GP8())
	c = copyOf(c)
	store := func(finish func(sum reg.Register, old operand.Mem)) {
		for _, row := range sums {
			for q, sum := range row {
				at := operand.Mem{Base: c, Disp: q * s.bytes()}
				finish(sum, at)
				build.VMOVUPD(sum, at)
			}
			build.ADDQ(cRow, c)
		}
	}
	build.TESTB(add, add)
	build.JZ(operand.LabelRef(overwrite))
	store(func(sum reg.Register, old operand.Mem) { build.VFMADD213PD(old, alpha, sum) })
	build.JMP(operand.LabelRef(stored))
	build.Label(overwrite)
	store(func(sum reg.Register, _ operand.Mem) { build.VMULPD(alpha, sum, sum) })
	build.Label(stored)
}

func (s *isa) pack() {
	s.begin("pack", "func(dst []float64, dstPanel int, src []float64, srcRow, panels, depth int)")
	dst, dstPanel, src, srcRow := base("dst"), stride("dstPanel"), base("src"), stride("srcRow")
	repeat("row", integer("depth"), func() {
		to, from, v := copyOf(dst), copyOf(src), s.vector()
		repeat("panel", integer("panels"), func() {
			build.VMOVUPD(operand.Mem{Base: from}, v)
			build.VMOVUPD(v, operand.Mem{Base: to})
			build.ADDQ(operand.U32(s.bytes()), from)
			build.ADDQ(dstPanel, to)
		})
		build.ADDQ(operand.U32(s.bytes()), dst)
		build.ADDQ(srcRow, src)
	})
	s.end()
}
