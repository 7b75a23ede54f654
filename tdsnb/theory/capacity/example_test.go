package capacity_test

import (
	"fmt"
	"log"

	"github.com/tds-learning/tds/tdsnb/theory/capacity"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

func ExampleClass_Rows() {
	class := capacity.Class{Activation: nets.Erf(1), Inputs: 100, Width: 1000, Output: 2, Spectral: 1, Radius: 1}
	report, err := class.Rows(0.1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Summary())
	fmt.Println("Theorem 1", report.Bound("Theorem 1").Failed)
	// Output:
	// By Theorem 4, 1,090 rows are enough for ε = 0.1. It is driven most by the output norm (2): rows grow as the square of that times the activation's σ̃ at spectral norm × radius (1.65).
	// Theorem 1 needs an activation with a kink at 0
}

func ExampleShatterTheorem1() {
	class := capacity.Class{Activation: nets.ReLU(), Inputs: 7, Width: 8, Output: 1, Spectral: 1, Radius: 1}
	shattering, err := capacity.ShatterTheorem1(class, 7)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(shattering.Verify())
	// Output: margin 0.25, spectral norm 1, Frobenius norm 2.65, output norm 1 <nil>
}
