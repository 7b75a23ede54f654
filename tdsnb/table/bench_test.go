package table_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/tds-learning/tds/tdsnb/table"
)

// numericCSV has 11 columns of normal values with so many digits, or -1 for all.
func numericCSV(rows, digits int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	text := []byte("a,b,c,d,e,f,g,h,i,j,y\n")
	for range rows {
		for range 11 {
			text = append(strconv.AppendFloat(text, random.NormFloat64(), 'g', digits, 64), ',')
		}
		text[len(text)-1] = '\n'
	}
	return text
}

// readPlainly is the yardstick: encoding/csv and strconv, with no types to infer and no cells kept.
func readPlainly(text []byte) {
	r := csv.NewReader(bytes.NewReader(text))
	r.ReuseRecord = true
	var columns [11][]float64
	for record, err := r.Read(); err == nil; record, err = r.Read() {
		for i, cell := range record {
			value, _ := strconv.ParseFloat(cell, 64)
			columns[i] = append(columns[i], value)
		}
	}
}

func BenchmarkNumbers(b *testing.B) {
	for _, size := range []struct{ rows, digits int }{{10_000, 6}, {1_000_000, 6}, {1_000_000, -1}} {
		b.Run(fmt.Sprintf("rows=%d/digits=%d", size.rows, size.digits), func(b *testing.B) {
			text := numericCSV(size.rows, size.digits)
			b.Run("table", func(b *testing.B) {
				for b.Loop() {
					must(table.ReadCSV(bytes.NewReader(text)))
				}
			})
			b.Run("plain", func(b *testing.B) {
				for b.Loop() {
					readPlainly(text)
				}
			})
		})
	}
}

func mixedCSV(rows int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	text := []byte("id,when,day,city,price\n")
	for row := range rows {
		day := 1 + random.IntN(28)
		text = fmt.Appendf(text, "\"r%d\",2024-03-%02d 10:%02[2]d:00,%[2]d/03/2024,\"City %d\",\"$%d,%03d.50\"\n",
			row, day, random.IntN(1000), 1+random.IntN(99), random.IntN(1000))
	}
	return text
}

func BenchmarkMixed(b *testing.B) {
	text := mixedCSV(100_000)
	for b.Loop() {
		column(must(table.ReadCSV(bytes.NewReader(text))), "city").Codes()
	}
}

func BenchmarkWrite(b *testing.B) {
	t := must(table.ReadCSV(bytes.NewReader(numericCSV(100_000, 6))))
	for b.Loop() {
		if err := t.WriteCSV(io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}
