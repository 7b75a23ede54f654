package approx_test

import (
	"fmt"
	"log"

	"github.com/tds-learning/tds/tdsnb/theory/approx"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

func ExampleActivation() {
	for _, sigma := range []nets.Activation{nets.Sigmoid(), nets.ReLU()} {
		p, err := approx.Activation(sigma, 1, 0.01)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(sigma, "needs degree", p.Degree)
	}
	// Output:
	// sigmoid needs degree 1
	// ReLU needs degree 32
}
