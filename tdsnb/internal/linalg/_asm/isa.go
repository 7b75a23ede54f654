package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// isa is an instruction set, and the state of the function being written in it.
type isa struct {
	name             string
	lanes, registers int
	width            reg.Spec
	// taken counts the vector registers in use. They are handed out here because
	// avo could give AVX2 code one of the sixteen that only AVX-512 has.
	taken int
}

func (s *isa) hasMaskRegisters() bool { return s.width == reg.S512 }

func (s *isa) bytes() int { return 8 * s.lanes }

func (s *isa) begin(kernel, signature string) {
	build.TEXT(kernel+s.name, build.NOSPLIT, signature)
	build.Pragma("noescape")
	s.taken = 0
}

func (s *isa) end() {
	build.VZEROUPPER()
	build.RET()
}

func (s *isa) vector() reg.Register {
	if s.taken == s.registers {
		panic("out of vector registers")
	}
	s.taken++
	return reg.LookupPhysical(reg.KindVector, reg.Index(s.taken-1), s.width)
}

// bundle is several registers that go through the same steps side by side, so
// that one's instructions fill the latency of another's.
type bundle []reg.Register

func (s *isa) bundle(n int) bundle {
	b := make(bundle, n)
	for i := range b {
		b[i] = s.vector()
	}
	return b
}

func (s *isa) zeros(n int) bundle {
	b := s.bundle(n)
	each(build.VXORPD, b, b, b)
	return b
}

// each emits an instruction once for each register of its last operand, a
// bundle. The others are bundles, or single operands that all share.
func each(instruction func(...operand.Op), operands ...any) {
	for i := range operands[len(operands)-1].(bundle) {
		ops := make([]operand.Op, len(operands))
		for j, given := range operands {
			if b, ok := given.(bundle); ok {
				ops[j] = b[i]
			} else {
				ops[j] = given.(operand.Op)
			}
		}
		instruction(ops...)
	}
}

var constants = map[float64]operand.Mem{}

// constant returns the address of a read-only value.
func constant(value float64) operand.Mem {
	if _, ok := constants[value]; !ok {
		constants[value] = build.ConstData(fmt.Sprint("constant", len(constants)), operand.U64(math.Float64bits(value)))
	}
	return constants[value]
}

// with is each, for an instruction whose first operand is value in every lane.
func (s *isa) with(value float64, instruction func(...operand.Op), operands ...any) {
	v := s.vector()
	build.VBROADCASTSD(constant(value), v)
	each(instruction, append([]any{v}, operands...)...)
	s.taken--
}

func base(slice string) reg.Register { return build.Load(build.Param(slice).Base(), build.GP64()) }

func integer(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

// stride loads a parameter that counts float64 values, as a number of bytes.
func stride(name string) reg.Register {
	r := integer(name)
	build.SHLQ(operand.Imm(3), r)
	return r
}

func copyOf(r reg.Register) reg.Register {
	c := build.GP64()
	build.MOVQ(r, c)
	return c
}

func (s *isa) broadcast(name string) reg.Register {
	param, err := build.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	v := s.vector()
	build.VBROADCASTSD(param.Addr, v)
	return v
}

// repeat emits body, to be run count times. It uses up count, which is at least 1.
func repeat(label string, count reg.Register, body func()) {
	build.Label(label)
	body()
	build.DECQ(count)
	build.JNZ(operand.LabelRef(label))
}
