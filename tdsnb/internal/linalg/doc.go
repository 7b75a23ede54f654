// Package linalg holds the dense arithmetic that dominates the running time:
// matrix products, triangular factors and the exponential of a vector.
//
// Matrices may be slices of larger ones. The caller sizes dst, which must not
// overlap an input unless a function says so. Mismatched shapes panic.
//
// Results are the same, bit for bit, on any number of cores. They may differ by
// rounding between CPUs, since the innermost loops are chosen at run time. The
// noasm build tag leaves only their plain Go versions.
//
// The amd64 assembly is generated from _asm by go generate. The arm64 assembly
// is written by hand; on another CPU, test it under qemu-user with
//
//	GOARCH=arm64 go test -exec qemu-aarch64
package linalg
