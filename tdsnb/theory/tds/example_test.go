package tds_test

import (
	"fmt"
	"log"
	"math"

	"github.com/tds-learning/tds/tdsnb/kernel"
	"github.com/tds-learning/tds/tdsnb/theory/tds"
)

func neuron(x []float64) float64 { return math.Max(0, 0.6*x[0]+0.8*x[1]) }

func ExampleKernelMethod() {
	train := tds.Ball(2).Scaled(0.5).Labelled(neuron, 0.01)
	parameters := tds.KernelParameters{Kernel: kernel.Multinomial{Degree: 4}, Epsilon: 0.05, Delta: 0.05, R: 1, M: 1, B: tds.Number(100)}
	settings := tds.KernelSettings{Reference: 100, Verification: 10_000, Threshold: 2}
	for _, test := range []tds.Distribution{train, train.Moved(0.1)} {
		result, err := tds.KernelMethod(train, test, parameters, settings)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(result)
	}
	// Output:
	// Accepted: ρ = 1.088 is within the threshold of 2.
	// The theorem does not cover this run. Conditions not met: reference rows, verification rows, threshold's slack.
	// Rejected: ρ = 11.03 is above the threshold of 2.
	// The theorem does not cover this run. Conditions not met: reference rows, verification rows, threshold's slack.
}

func ExampleMomentMatching() {
	train := tds.Gaussian(2).Scaled(0.3).Labelled(neuron, 0.01)
	result, err := tds.MomentMatching(train, train.Scaled(1.2),
		tds.MomentParameters{Epsilon: 0.05, Delta: 0.05, Degree: 4, M: 2},
		tds.MomentSettings{Samples: 20_000, MomentDegree: 8, Tolerance: 0.01, B: 4})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Accepted, result.Reason)
	// Output:
	// false the mean of x1^2 went from 0.09 to 0.133, a move of more than Δ = 0.01
}

func ExampleKernelParameters_Published() {
	sizes, err := tds.KernelParameters{Kernel: kernel.Multinomial{Degree: 4}, Epsilon: 0.05, Delta: 0.05, R: 1, M: 1, B: tds.Number(100)}.Published()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sizes)
	// Output:
	// Algorithm 1 draws 3e+16 reference rows and 9.99e+61 verification rows from each side.
	// It rejects if ρ > 1 + 1e-07.
}
