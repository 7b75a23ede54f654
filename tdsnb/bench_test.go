package tdsnb_test

import (
	"fmt"
	"io"
	"path/filepath"
	"testing"

	"github.com/tds-learning/tds/datasets"
	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/table"
)

// BenchmarkVerbs times each step on tables of several shapes. A tenth of the new rows
// are outliers, so Test also salvages and Explain has a cause to find.
func BenchmarkVerbs(b *testing.B) {
	for _, c := range []struct {
		name                  string
		rows, columns, levels int
		method                tdsnb.Method
	}{
		{"1k×10", 1000, 10, 0, tdsnb.Kernel},
		{"10k×10", 10_000, 10, 0, tdsnb.Kernel},
		{"100k×10", 100_000, 10, 0, tdsnb.Kernel},
		{"10k×100", 10_000, 100, 0, tdsnb.Kernel},
		{"10k×1000", 10_000, 1000, 0, tdsnb.Kernel},
		{"100k×10,postcodes", 100_000, 10, 20_000, tdsnb.Kernel},
		{"10k×50,moments", 10_000, 50, 0, tdsnb.Moments},
	} {
		b.Run(c.name, func(b *testing.B) {
			draw := func(seed uint64) *table.Table {
				rows := world{columns: c.columns}.draw(c.rows, seed)
				if c.levels == 0 {
					return rows
				}
				return withTexts(rows, "postcode", func(row int) string { return fmt.Sprint("P", row*7919%c.levels) })
			}
			train, batch := draw(1), must(datasets.Spike(must(draw(2).Drop("y")), "x2", 0.1, 8, 1))
			model := must(tdsnb.Learn(train, "y", tdsnb.WithMethod(c.method)))
			verdict := must(tdsnb.Test(model, batch))
			timeEach(b, []step{
				{"Learn", func() error { _, err := tdsnb.Learn(train, "y", tdsnb.WithMethod(c.method)); return err }},
				{"Test", func() error { _, err := tdsnb.Test(model, batch); return err }},
				{"Explain", func() error { _, err := tdsnb.Explain(verdict); return err }},
				{"Results", func() error { return verdict.WriteResults(io.Discard) }},
			})
		})
	}
}

type step struct {
	name string
	do   func() error
}

func timeEach(b *testing.B, steps []step) {
	for _, s := range steps {
		b.Run(s.name, func(b *testing.B) {
			for b.Loop() {
				if err := s.do(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkFilesToVerdict does what `tdsnb check` does, on CSV files of 10 numeric columns.
func BenchmarkFilesToVerdict(b *testing.B) {
	for _, rows := range []int{10_000, 100_000, 1_000_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			train, fresh := filepath.Join(b.TempDir(), "train.csv"), filepath.Join(b.TempDir(), "new.csv")
			w := world{columns: 10}
			if w.draw(rows, 1).Save(train) != nil || must(w.draw(rows, 2).Drop("y")).Save(fresh) != nil {
				b.Fatal("cannot write the files")
			}
			for b.Loop() {
				batch := must(table.Open(fresh))
				must(tdsnb.Explain(must(tdsnb.Test(must(tdsnb.Learn(must(table.Read(train)), "y")), batch))))
				batch.Close()
			}
		})
	}
}
