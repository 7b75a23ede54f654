// Command experiment measures how capacity changes with a network's width, and
// prints the figures of docs/capacity.md.
package main

import (
	"fmt"
	"log"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/theory/capacity"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

func main() {
	const inputs = 256
	x := mat.DenseCopyOf(mat.NewDiagDense(inputs, slices.Repeat([]float64{1}, inputs)))
	search := capacity.Search{Draws: 8, Steps: 30, Seed: 1}

	fmt.Println("| Width | ReLU, spectral norm ≤ 1 | ReLU, Frobenius norm ≤ 1 | z², spectral norm ≤ 1 |")
	fmt.Println("|---:|---:|---:|---:|")
	for width := 4; width <= inputs; width *= 2 {
		fmt.Printf("| %d |", width)
		for _, class := range []capacity.Class{
			{Activation: nets.ReLU(), Spectral: 1},
			{Activation: nets.ReLU(), Frobenius: 1},
			{Activation: nets.Power(2), Spectral: 1},
		} {
			class.Inputs, class.Width, class.Output, class.Radius = inputs, width, 1, 1
			estimate, err := class.Rademacher(x, search)
			if err != nil {
				log.Fatal(err)
			}
			fmt.Printf(" %.4f ± %.4f |", estimate.Mean, estimate.StandardError)
		}
		fmt.Println()
	}
}
