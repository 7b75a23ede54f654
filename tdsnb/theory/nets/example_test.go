package nets_test

import (
	"fmt"
	"log"

	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

func ExampleClass_Random() {
	class := nets.SigmoidLayer(10, 4, 8)
	teacher, err := class.Random(1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(teacher)
	fmt.Println("Lipschitz bound of the class:", class.Lipschitz())
	// Output:
	// 10 → 4 → 1, sigmoid
	// Lipschitz bound of the class: 4
}

func ExampleSlide() {
	side := nets.Axis{Size: 28, Window: 4, Stride: 2}
	patches, err := nets.Slide(side, side)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(patches.Len(), "patches, overlap", patches.Overlap())
	// Output: 169 patches, overlap 4
}
