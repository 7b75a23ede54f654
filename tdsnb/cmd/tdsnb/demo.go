package main

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/datasets"
	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

type demoCommand struct{}

const demoTarget = "air_time"

// Run learns from LaGuardia, whose flights are short, and tests JFK, whose flights cross the country.
func (demoCommand) Run(s *session) error {
	flights, err := datasets.Flights().Select("origin", "month", "hour", "distance", "dep_delay", "temperature", "wind_speed", demoTarget)
	if err != nil {
		return err
	}
	from := func(airport string) (*table.Table, error) {
		return flights.Filter(func(r table.Row) bool { return r.Text("origin") == airport })
	}
	laGuardia, err := from("LGA")
	if err != nil {
		return err
	}
	kennedy, err := from("JFK")
	if err != nil {
		return err
	}
	train, rest := laGuardia.Split(0.6, 1)
	evening, err := rest.Filter(func(r table.Row) bool { return r.Number("hour") >= 17 })
	if err != nil {
		return err
	}
	model, err := tdsnb.Learn(train, demoTarget, tdsnb.WithIgnored("origin"), tdsnb.WithContext(s.ctx))
	if err != nil {
		return err
	}
	fmt.Fprintf(s.stdout, "How many minutes will a flight be in the air? Learning from flights out of LaGuardia in 2013.\n\n%v\n", model)
	if err := demonstrate(s, "Evening flights from LaGuardia", model, evening); err != nil {
		return err
	}
	return demonstrate(s, "Flights from JFK", model, kennedy)
}

// demonstrate tests a batch without its labels, and then uses them to show the truth.
func demonstrate(s *session, title string, model *tdsnb.Model, labelled *table.Table) error {
	batch, err := labelled.Drop(demoTarget)
	if err != nil {
		return err
	}
	verdict, err := tdsnb.Test(model, batch, tdsnb.WithContext(s.ctx))
	if err != nil {
		return err
	}
	why, err := tdsnb.Explain(verdict)
	if err != nil {
		return err
	}
	predictions, err := model.Predict(batch)
	if err != nil {
		return err
	}
	labels, err := labelled.Column(demoTarget)
	if err != nil {
		return err
	}
	truth := floats.Distance(predictions, labels.Floats(), 2) / math.Sqrt(float64(batch.Len()))
	_, err = fmt.Fprintf(s.stdout, "\n== %s (%s) ==\n\n%v\n\n%v\n\nThe true RMSE, from labels that the test never saw, is %s.\n",
		title, words.Count(batch.Len(), "row"), verdict, why, words.Number(truth))
	return err
}
