package tdsnb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/learn"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/progress"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// A Method is a way to fit a model and to test it.
type Method = model.Method

// The methods.
const (
	// Kernel is kernel ridge regression in a learned metric. It is the default.
	Kernel = model.Kernel
	// Moments fits a polynomial, and tests a batch by its moments.
	Moments = model.Moments
)

// A LearnOption changes how [Learn] works. A nil one changes nothing.
type LearnOption interface{ learn(*learnSettings) }

// A TestOption changes how [Test] works. A nil one changes nothing.
type TestOption interface{ test(*testSettings) }

// An Option suits both [Learn] and [Test].
type Option interface {
	LearnOption
	TestOption
}

// Progress says how far a stage of the work has come.
type Progress struct {
	Stage       string // "learning", "reading", "testing" or "writing"; "" once the call is over
	Done, Total int    // Total is 0 while it is unknown
}

type (
	sharedSettings struct {
		seed     uint64
		kernel   kernel.Kernel
		ctx      context.Context
		progress func(Progress)
	}
	learnSettings struct {
		sharedSettings
		learn.Settings
	}
	testSettings struct {
		sharedSettings
		ceiling.Settings
		Tolerance, MaxRMSE *float64
	}

	learnOption  func(*learnSettings)
	testOption   func(*testSettings)
	sharedOption func(*sharedSettings)
)

func (o learnOption) learn(s *learnSettings)  { o(s) }
func (o testOption) test(s *testSettings)     { o(s) }
func (o sharedOption) learn(s *learnSettings) { o(&s.sharedSettings) }
func (o sharedOption) test(s *testSettings)   { o(&s.sharedSettings) }

// WithSeed sets the seed of all random choices. It is 0 by default.
func WithSeed(seed uint64) Option {
	return sharedOption(func(s *sharedSettings) { s.seed = seed })
}

// WithContext stops the call that it is given to, with ctx's error, once ctx is done.
// The result does not keep ctx.
func WithContext(ctx context.Context) Option {
	return sharedOption(func(s *sharedSettings) { s.ctx = cmp.Or(ctx, s.ctx) })
}

// WithProgress has report called as the work goes on. By default, long work shows
// a bar in a notebook and nothing elsewhere.
func WithProgress(report func(Progress)) Option {
	return sharedOption(func(s *sharedSettings) { s.progress = report })
}

// WithKernel sets the kernel of the fit (Matérn by default) or of the test
// (Gaussian by default). It sees rows after encoding and the learned metric, where
// 1 is a natural width. The measured figures hold for the defaults.
func WithKernel(k kernel.Kernel) Option {
	return sharedOption(func(s *sharedSettings) { s.kernel = k })
}

// WithMethod chooses the method.
func WithMethod(method Method) LearnOption {
	return learnOption(func(s *learnSettings) { s.Method = method })
}

// WithIgnored leaves columns out.
func WithIgnored(columns ...string) LearnOption {
	return learnOption(func(s *learnSettings) { s.Ignore = append(s.Ignore, columns...) })
}

// WithKept learns from columns even if they look like IDs or free text.
func WithKept(columns ...string) LearnOption {
	return learnOption(func(s *learnSettings) { s.Keep = append(s.Keep, columns...) })
}

// WithCategories treats columns of numeric codes, or of dates, as categories.
func WithCategories(columns ...string) LearnOption {
	return learnOption(func(s *learnSettings) { s.Categories = append(s.Categories, columns...) })
}

// WithGroup holds out together the rows that share a value of a column, such as a
// patient or a shop. Use it when new rows come from new groups. The column is not
// an input.
func WithGroup(column string) LearnOption {
	return learnOption(func(s *learnSettings) { s.Group = column })
}

// WithTime takes the baseline from the latest rows by a column of dates or
// numbers, predicted from the earlier ones. A number is then not an input.
func WithTime(column string) LearnOption {
	return learnOption(func(s *learnSettings) { s.Time = column })
}

// WithIndependentRows holds rows out one at a time, with no search for
// near-duplicates or for a trend. If rows are not independent, ceilings will be too low.
func WithIndependentRows() LearnOption {
	return learnOption(func(s *learnSettings) { s.Independent = true })
}

// A Predictor is a model of your own: a func(rows *table.Table) ([]float64, error) that
// returns a prediction for each row.
type Predictor = model.Predictor

// WithPrediction tests a model of your own, whose predictions are in a column of
// the labelled rows and of each batch. The labelled rows must be ones that it was
// not trained on: its own training rows would make every ceiling too low.
func WithPrediction(column string) LearnOption {
	return learnOption(func(s *learnSettings) { s.Prediction = column })
}

// WithPredictor is [WithPrediction] for a model that Go can call. It is given
// chunks of rows without the target, perhaps more than once.
func WithPredictor(predict Predictor) LearnOption {
	return learnOption(func(s *learnSettings) { s.Predictor = predict })
}

// WithTolerance accepts a ceiling of up to so many times the baseline. It is 1.5 by default.
func WithTolerance(times float64) TestOption {
	return testOption(func(s *testSettings) { s.Tolerance = &times })
}

// WithMaxRMSE accepts a ceiling of up to a limit in the target's units, in place of a tolerance.
func WithMaxRMSE(limit float64) TestOption {
	return testOption(func(s *testSettings) { s.MaxRMSE = &limit })
}

// WithConfidence sets how sure the ceiling's allowance for sampling noise is. It is 0.95 by default.
func WithConfidence(confidence float64) TestOption {
	return testOption(func(s *testSettings) { s.Confidence = confidence })
}

// WithRandomLabels declares that the batch's labelled rows were chosen at random,
// which lets them lower the ceiling. Otherwise labels can only count against it.
func WithRandomLabels() TestOption {
	return testOption(func(s *testSettings) { s.RandomLabels = true })
}

// WithoutLabels passes over the batch's target column, as when it holds placeholders.
func WithoutLabels() TestOption {
	return testOption(func(s *testSettings) { s.NoLabels = true })
}

func newLearnSettings(options []LearnOption) (*learnSettings, error) {
	s := &learnSettings{sharedSettings: sharedSettings{ctx: context.Background()}, Settings: learn.Settings{Method: Kernel}}
	for _, option := range options {
		if option != nil {
			option.learn(s)
		}
	}
	s.Seed, s.Kernel = s.seed, s.kernel
	switch {
	case s.Method != Kernel && s.Method != Moments:
		return nil, fmt.Errorf("there is no method %q: choose %q or %q", s.Method, Kernel, Moments)
	case s.Method == Moments && s.kernel != nil:
		return nil, errors.New("the moments method uses no kernel: give WithMethod or WithKernel, not both")
	case s.Prediction != "" && s.Predictor != nil:
		return nil, errors.New("give WithPrediction or WithPredictor, not both")
	}
	return s, nil
}

func newTestSettings(options []TestOption) (*testSettings, error) {
	s := &testSettings{sharedSettings: sharedSettings{ctx: context.Background()}, Settings: ceiling.Settings{Confidence: 0.95}}
	for _, option := range options {
		if option != nil {
			option.test(s)
		}
	}
	s.Seed, s.Kernel = s.seed, s.kernel
	within := func(v, low, high float64) bool { return low <= v && v <= high } // false for NaN
	switch {
	case s.Tolerance != nil && s.MaxRMSE != nil:
		return nil, errors.New("give a tolerance or a greatest RMSE, not both")
	case s.RandomLabels && s.NoLabels:
		return nil, errors.New("the labels cannot be both a random sample and passed over")
	case s.Tolerance != nil && !within(*s.Tolerance, 1, model.LargestLabel):
		return nil, fmt.Errorf("the tolerance is a multiple of the baseline, at least 1 (1.2 allows 20%% more error), not %g", *s.Tolerance)
	case s.MaxRMSE != nil && !within(*s.MaxRMSE, math.SmallestNonzeroFloat64, math.MaxFloat64):
		return nil, fmt.Errorf("the greatest RMSE must be a number above 0, not %g", *s.MaxRMSE)
	case !within(s.Confidence, 0.5, 0.999999):
		return nil, fmt.Errorf("the confidence must be from 0.5 to 0.999999, such as 0.95, not %g", s.Confidence)
	}
	return s, nil
}

// limit returns the greatest ceiling that is accepted.
func (s *testSettings) limit(baseline float64) float64 {
	switch {
	case s.MaxRMSE != nil:
		return *s.MaxRMSE
	case s.Tolerance != nil:
		return *s.Tolerance * baseline
	}
	return 1.5 * baseline
}

func (s sharedSettings) reporter() progress.Reporter { return reporterOf(s.progress) }

func reporterOf(report func(Progress)) progress.Reporter {
	if report == nil {
		return progress.Bar()
	}
	return func(stage string, done, total int) { report(Progress{stage, done, total}) }
}
