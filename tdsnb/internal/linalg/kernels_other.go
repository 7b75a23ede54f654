//go:build !(amd64 || arm64) || noasm

package linalg

func vectorKernels() []kernelSet { return nil }
