package chart_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/tds-learning/tds/tdsnb/chart"
)

func ExampleWritePage() {
	figure := chart.New("The ceiling is within the limit").
		Axes("RMSE", "").
		HorizontalBars("", []string{"baseline", "estimate", "ceiling"}, []float64{4.1, 4.3, 4.9},
			chart.Roles(chart.Neutral, chart.Batch, chart.Good), chart.Values).
		VLine("limit", 6.15)

	var page strings.Builder
	if err := chart.WritePage(&page, "March", chart.Section{HTML: "<p>Accepted.</p>", Figures: figure.Figures()}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Contains(page.String(), "<svg"), strings.Contains(page.String(), "<script"))
	// Output: true false
}

func ExampleShow_mistake() {
	fmt.Println(chart.Show(chart.New("Errors").Line("RMSE", []float64{1, 2, 3}, []float64{0.5, 0.4})))
	// Output: chart "Errors": series "RMSE" has 3 values for x and 2 for y; give as many of each
}
