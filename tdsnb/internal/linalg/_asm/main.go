// This program generates the AVX2 and AVX-512 kernels of package linalg. Both
// come from the same code, which is written in terms of the type isa. The
// kernels are specified by their plain Go twins, in kernels_plain.go.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	build.ConstraintExpr("!noasm")
	for _, set := range []*isa{
		{name: "AVX2", lanes: 4, registers: 16, width: reg.S256},
		{name: "AVX512", lanes: 8, registers: 32, width: reg.S512},
	} {
		set.strip()
		set.pack()
		set.dot()
		set.axpy()
		set.min()
		set.exp()
		set.gaussian()
		set.matern()
	}
	build.Generate()
}
