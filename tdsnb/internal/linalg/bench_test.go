package linalg

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// timeWork reports the speed of a call that makes the given number of multiplications.
func timeWork(b *testing.B, multiplications int, call func()) {
	for b.Loop() {
		call()
	}
	b.ReportMetric(2*float64(multiplications)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
}

func BenchmarkSecondMoments(b *testing.B) {
	const rows, cols = 20_000, 256
	const work = rows * cols * cols / 2
	x := randomMatrix(seeded(1), rows, cols)
	b.Run("gonum", func(b *testing.B) {
		moments := mat.NewSymDense(cols, nil)
		timeWork(b, work, func() { moments.SymOuterK(1, x.T()) })
	})
	eachKernelSet(b, func(b *testing.B) {
		moments := mat.NewDense(cols, cols, nil)
		timeWork(b, work, func() { AddGram(moments, x) })
	})
}

func BenchmarkProducts(b *testing.B) {
	for _, shape := range [][3]int{{256, 16, 256}, {1024, 64, 768}, {4096, 16, 1536}} {
		rows, inputs, order := shape[0], shape[1], shape[2]
		random := seeded(1)
		x, landmarks := randomMatrix(random, rows, inputs), randomMatrix(random, order, inputs)
		features, l := randomMatrix(random, rows, order), lowerPart(randomMatrix(random, order, order))
		tall, square := mat.NewDense(rows, order, nil), mat.NewDense(order, order, nil)
		narrow, short := mat.NewDense(rows, inputs, nil), mat.NewDense(order, inputs, nil)
		for _, c := range []struct {
			name  string
			depth int
			call  func()
		}{
			{"MulT", inputs, func() { MulT(tall, x, landmarks) }},
			{"Mul", inputs, func() { Mul(narrow, features, landmarks) }},
			{"TMul", inputs, func() { TMul(short, features, x) }},
			{"AddGram", order / 2, func() { AddGram(square, features) }},
			{"MulLowerT", order / 2, func() { MulLowerT(tall, features, l) }},
		} {
			b.Run(fmt.Sprintf("%s/%dx%dx%d", c.name, rows, inputs, order), func(b *testing.B) {
				eachKernelSet(b, func(b *testing.B) { timeWork(b, rows*order*c.depth, c.call) })
			})
		}
	}
}

func BenchmarkSquare(b *testing.B) {
	for _, n := range []int{256, 768, 2048} {
		a := identity(n)
		AddGram(a, randomMatrix(seeded(1), n, n))
		l, _ := Cholesky(a)
		b.Run(fmt.Sprint("Cholesky/", n), func(b *testing.B) { timeWork(b, n*n*n/6, func() { Cholesky(a) }) })
		b.Run(fmt.Sprint("InvertLower/", n), func(b *testing.B) { timeWork(b, n*n*n/6, func() { InvertLower(l) }) })
		b.Run(fmt.Sprint("TopEigen/", n), func(b *testing.B) {
			for b.Loop() {
				TopEigen(a)
			}
		})
	}
}

func BenchmarkExponentials(b *testing.B) {
	const n = 1536
	x, dst := normals(seeded(1), n), make([]float64, n)
	for _, f := range elementwise[:3] {
		b.Run(f.name, func(b *testing.B) {
			eachKernelSet(b, func(b *testing.B) {
				for b.Loop() {
					f.call(dst, x)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/value")
			})
		})
	}
}
