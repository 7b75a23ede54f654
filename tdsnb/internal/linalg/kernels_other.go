//go:build !amd64 || noasm

package linalg

func vectorKernels() []kernelSet { return nil }
