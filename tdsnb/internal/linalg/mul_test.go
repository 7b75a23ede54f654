package linalg

import (
	"fmt"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/proptest"
)

// productCase is a call with its operands, and gonum's answer to it.
type productCase struct {
	name              string
	call              func(dst, a, b *mat.Dense)
	start, a, b, want *mat.Dense
}

func productCases(rows, depth, cols int) []productCase {
	random := seeded(1)
	a, b, junk := randomMatrix(random, rows, depth), randomMatrix(random, depth, cols), randomMatrix(random, rows, cols)
	ab := gonumMul(a, b)
	x, l := randomMatrix(random, rows, cols), lowerPart(randomMatrix(random, cols, cols))
	earlier, moments := gonumMul(x.T(), x), gonumMul(b.T(), b)
	moments.Add(moments, earlier)
	return []productCase{
		{"Mul", Mul, junk, a, b, ab},
		{"MulT", MulT, junk, a, mat.DenseCopyOf(b.T()), ab},
		{"TMul", TMul, junk, mat.DenseCopyOf(a.T()), b, ab},
		{"MulLowerT", MulLowerT, junk, x, l, gonumMul(x, l.T())},
		{"AddGram", func(dst, x, _ *mat.Dense) { AddGram(dst, x) }, earlier, b, b, moments},
		{"LowerGram", func(dst, l, _ *mat.Dense) { dst.Copy(LowerGram(l)) }, earlier, l, l, gonumMul(l.T(), l)},
	}
}

func (c productCase) result(t failer) *mat.Dense {
	dst, check := guarded(t, c.start)
	a, _ := guarded(t, c.a)
	b, _ := guarded(t, c.b)
	c.call(dst, a, b)
	check()
	if !mat.Equal(a, c.a) || !mat.Equal(b, c.b) {
		t.Fatalf("%s changed an operand", c.name)
	}
	return dst
}

func checkProducts(t failer, rows, depth, cols int) {
	for _, c := range productCases(rows, depth, cols) {
		for _, set := range supported {
			using(set, func() {
				got := c.result(t)
				requireClose(t, set.name+" "+c.name, got, c.want, 1e-13*float64(rows+depth+cols))
				if c.name == "AddGram" {
					requireClose(t, set.name+" symmetry", got, got.T(), 0)
				}
			})
		}
	}
}

func TestSmallProductsMatchGonum(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(1, 60)
		checkProducts(t, size.Draw(t, "rows"), size.Draw(t, "depth"), size.Draw(t, "cols"))
	})
}

// crossingShapes straddle each of the driver's cuts: rows, depth and columns.
var crossingShapes = [][3]int{
	{blockRows + 3, slabDepth + 1, blockCols + 13},
	{9, slabDepth, 2*slabDepth + 9},
	{2 * blockRows, 8, slabDepth},
	{19, 2*partDepth + 5, 27},
	{3, maxParts*partDepth + 1, 9},
	{1, slabDepth + 1, 1},
}

func TestProductsAcrossBlocksMatchGonum(t *testing.T) {
	for _, shape := range crossingShapes {
		t.Run(fmt.Sprint(shape), func(t *testing.T) { checkProducts(t, shape[0], shape[1], shape[2]) })
	}
}

func TestProductsAreIdenticalOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, shape := range [][3]int{{300, 270, 210}, {20, 5 * partDepth, 30}} {
		for _, c := range productCases(shape[0], shape[1], shape[2]) {
			runtime.GOMAXPROCS(1)
			alone := c.result(t)
			runtime.GOMAXPROCS(5)
			requireClose(t, c.name, c.result(t), alone, 0)

			nested := []*mat.Dense{mat.DenseCopyOf(c.start), mat.DenseCopyOf(c.start), mat.DenseCopyOf(c.start)}
			parallel.For(len(nested), func(i int) { c.call(nested[i], c.a, c.b) })
			for _, got := range nested {
				requireClose(t, "nested "+c.name, got, alone, 0)
			}
		}
	}
}

func TestProductsOfNoRows(t *testing.T) {
	none := identity(3).Slice(0, 0, 0, 3).(*mat.Dense)
	dst := identity(3)
	Mul(none, none, dst)
	AddGram(dst, none)
	requireClose(t, "AddGram", dst, identity(3), 0)
	TMul(dst, none, none)
	requireClose(t, "TMul", dst, mat.NewDense(3, 3, nil), 0)
}
