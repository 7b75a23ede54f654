package linalg

func vectorKernels() []kernelSet { return nil }
