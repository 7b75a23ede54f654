package tdsnb_test

import (
	"fmt"
	"log"

	"github.com/tds-learning/tds/datasets"
	"github.com/tds-learning/tds/tdsnb"
)

func ExampleLearn() {
	model, err := tdsnb.Learn(datasets.Deliveries().Head(2000), "delivery_time")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("held-out RMSE %.0f minutes, against %.0f for the mean\n", model.Baseline, model.MeanRMSE)
	fmt.Println(model.Columns[1].Column, "is a", model.Columns[1].Use)
	// Output:
	// held-out RMSE 2 minutes, against 7 for the mean
	// day is a category with 7 levels
}

func ExampleTest() {
	train, rest := datasets.Deliveries().Split(0.2, 1)
	model, err := tdsnb.Learn(train, "delivery_time")
	if err != nil {
		log.Fatal(err)
	}
	batch, err := rest.Drop("delivery_time")
	if err != nil {
		log.Fatal(err)
	}
	verdict, err := tdsnb.Test(model, batch, tdsnb.WithMaxRMSE(3))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(verdict.Status, "with a ceiling of at most", verdict.Limit)
	// Output: accepted with a ceiling of at most 3
}

func ExampleExplain() {
	train, rest := datasets.Deliveries().Split(0.2, 1)
	model, err := tdsnb.Learn(train, "delivery_time")
	if err != nil {
		log.Fatal(err)
	}
	inKilometres, err := datasets.Rescale(rest, "distance", 1.609)
	if err != nil {
		log.Fatal(err)
	}
	verdict, err := tdsnb.Test(model, inKilometres, tdsnb.WithoutLabels())
	if err != nil {
		log.Fatal(err)
	}
	why, err := tdsnb.Explain(verdict)
	if err != nil {
		log.Fatal(err)
	}
	cause := why.Causes[0]
	fmt.Printf("%s: %s, %s, about %.1f\n", verdict.Status, cause.Column, cause.Kind, cause.Factor)
	// Output: rejected: distance, unit, about 1.6
}
