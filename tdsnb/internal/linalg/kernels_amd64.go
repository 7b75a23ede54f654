//go:build !noasm

package linalg

import "golang.org/x/sys/cpu"

//go:generate go run -C _asm . -out ../avx_amd64.s -stubs ../avx_amd64.go -pkg linalg

func vectorKernels() (sets []kernelSet) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ {
		sets = append(sets, kernelSet{
			name: "avx512", lanes: 8,
			strip: stripAVX512, pack: packAVX512,
			dot: dotAVX512, axpy: axpyAVX512, min: minAVX512,
			exp: expAVX512, gaussian: gaussianAVX512, matern: maternAVX512,
		})
	}
	return append(sets, kernelSet{
		name: "avx2", lanes: 4,
		strip: stripAVX2, pack: packAVX2,
		dot: dotAVX2, axpy: axpyAVX2, min: minAVX2,
		exp: expAVX2, gaussian: gaussianAVX2, matern: maternAVX2,
	})
}
