package tds

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/kernel"
)

func failure[T any](_ T, err error) error { return err }

func TestLargeRunsAreRefusedBeforeAnyDraw(t *testing.T) {
	d := Distribution{D: 50, X: func(*rand.Rand, []float64) { t.Fatal("a row was drawn") }}
	for want, err := range map[string]error{
		"4.79e+13 reference rows":  failure(KernelMethod(d, d, kernelParameters(), KernelSettings{})),
		"rows from each side":      failure(KernelMethod(d, d, kernelParameters(), KernelSettings{Reference: 100})),
		"1.6e+13 multiplications":  failure(KernelMethod(d, d, kernelParameters(), KernelSettings{Reference: 2000, Verification: 1e6})),
		"23426 monomials":          failure(MomentMatching(d, d, momentParameters(), momentSettings())),
		"4.18e+11 monomials":       failure(MomentMatching(d, d, momentParameters(), MomentSettings{})),
		"numbers in one sample":    failure(d.Draw(math.MaxInt, 0)),
		"9.22e+18 reference rows":  failure(KernelMethod(d, d, kernelParameters(), KernelSettings{Reference: math.MaxInt})),
		"monomials as features, a": failure(MomentMatching(Cube(1), Cube(1), momentParameters(), MomentSettings{Samples: 5, MomentDegree: math.MaxInt})),
	} {
		if large := new(TooLargeError); !errors.As(err, &large) || !strings.Contains(err.Error(), want) {
			t.Errorf("want a refusal with %q, got %v", want, err)
		}
	}
}

func TestBadInputIsExplained(t *testing.T) {
	good := must(disc().Draw(30, 1))
	blank := Sample{X: mat.DenseCopyOf(good.X), Y: good.Y}
	blank.X.Set(4, 1, math.NaN())
	cubic := kernel.Multinomial{Degree: 3}
	h := must(FitKernel(cubic, good, 10, 1))
	with := func(change func(*KernelParameters)) error {
		p := kernelParameters()
		change(&p)
		return failure(KernelMethod(disc(), disc(), p, kernelSettings()))
	}
	run := func(train, test Source) error {
		return failure(KernelMethod(train, test, kernelParameters(), kernelSettings()))
	}
	for want, err := range map[string]error{
		"Epsilon is NaN":                with(func(p *KernelParameters) { p.Epsilon = math.NaN() }),
		"R is 0.5":                      with(func(p *KernelParameters) { p.R = 0.5 }),
		"B is 0,":                       with(func(p *KernelParameters) { p.B = Number(0) }),
		"the kernel is <nil>":           with(func(p *KernelParameters) { p.Kernel = nil }),
		"degree is -1":                  with(func(p *KernelParameters) { p.Kernel = kernel.Multinomial{Degree: -1} }),
		"a source is nil":               run(disc(), nil),
		"2 columns and the test side 3": run(disc(), Ball(3)),
		"rounding would hide":           run(disc().Scaled(1000), disc()),
		"has no labels":                 run(Ball(2), Ball(2)),
		"of 30: lower the sizes":        run(good, disc()),
		"(on the test side)":            run(disc(), blank),
		"Distribution.X":                run(disc(), Distribution{D: 2}.Moved(1)),
		"column 1 of the test sample":   run(disc(), disc().Moved(math.Inf(1))),
		"Threshold is 0.1":              failure(KernelMethod(disc(), disc(), kernelParameters(), KernelSettings{Threshold: 0.1})),
		"Tolerance is NaN":              failure(MomentMatching(disc(), disc(), momentParameters(), MomentSettings{Tolerance: math.NaN()})),
		"Degree is 0":                   failure(MomentParameters{Epsilon: 0.1, Delta: 0.1, M: 1}.Published(2)),
		"Gamma is 2":                    failure(MomentParameters{Epsilon: 0.1, Delta: 0.1, M: 1, Degree: 1, Gamma: 2}.Published(2)),
		"row 5, column 2":               failure(FitKernel(cubic, blank, 1, 1)),
		"30 rows and 3 labels":          failure(h.Loss(Sample{X: good.X, Y: good.Y[:3]})),
		"not positive semidefinite":     failure(FitKernel(kernel.Func(func(x, z []float64) float64 { return 1 - floats.Dot(x, z) }), good, 1, 1)),
		"not positive at any":           failure(FitKernel(kernel.Func(func(_, _ []float64) float64 { return 0 }), good, 1, 1)),
		"not finite":                    failure(FitKernel(cubic, must(disc().Scaled(1e100).Draw(5, 1)), 1, 1)),
		"reference samples is 0":        failure(CompareSpectra(cubic, good, good)),
		"has no rows":                   failure(CheckBounds(Sample{})),
		"at least 1000":                 failure(CheckTails(good, 1)),
		"takes 2 columns":               failure(h.Predict(mat.NewDense(1, 3, nil))),
		"row 1 overflow":                failure(h.Predict(mat.NewDense(1, 2, []float64{1e200, 1e200}))),
		"check Accepted first":          failure(Outcome{}.Hypothesis.Loss(good)),
		"P is 2":                        failure(NewCounterexample(1, 2)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}
