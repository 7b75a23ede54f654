package tdsnb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/learn"
	"github.com/tds-learning/tds/tdsnb/internal/metric"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/progress"
	"github.com/tds-learning/tds/tdsnb/kernel"
	"github.com/tds-learning/tds/tdsnb/table"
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

// A Metric is a way to measure error.
type Metric = metric.Metric

// The metrics.
const (
	// RMSE is the root mean squared error. It is the default.
	RMSE = metric.RMSE
	// MAE is the mean absolute error.
	MAE = metric.MAE
	// RMSLE is the RMSE of log(1 + value). No label may be negative.
	RMSLE = metric.RMSLE
	// MAPE is the mean absolute error as a share of the label: 0.1 is 10%. No label may be 0.
	MAPE = metric.MAPE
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
		metric   Metric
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
		tolerance, limit *float64
		limitIsRMSE      bool
		sheet, late      **table.Table // the inner pointer is the user's, which may be nil
		key              string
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

// WithMetric sets how every error is measured. In [Test] it is by default the one that
// the model was learned with. It does not change what the model predicts.
func WithMetric(of Metric) Option {
	return sharedOption(func(s *sharedSettings) { s.metric = of })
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

// WithKept learns from columns even if they look like IDs or free text. Naming the
// target vouches for a label that looks like a fill value, such as -999.
func WithKept(columns ...string) LearnOption {
	return learnOption(func(s *learnSettings) { s.Keep = append(s.Keep, columns...) })
}

// WithCategories treats columns of numeric codes, or of dates, as categories.
func WithCategories(columns ...string) LearnOption {
	return learnOption(func(s *learnSettings) { s.Categories = append(s.Categories, columns...) })
}

// WithGroup names the column of sites, such as hospitals, shops or patients, from two up.
// A batch from a new site is allowed the difference that the training sites show, and
// one from known sites gets their error. The column is not an input.
func WithGroup(column string) LearnOption {
	return learnOption(func(s *learnSettings) { s.Group = column })
}

// WithTime names the clock, a column of dates or numbers. A batch from a later period is
// allowed the difference that the training periods show. A number is then not an input.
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
// not trained on. If its errors on them are too small to believe, those of a model
// that was fitted here are used instead; see [WithHeldOutPredictions].
func WithPrediction(column string) LearnOption {
	return learnOption(func(s *learnSettings) { s.Prediction = column })
}

// WithPredictor is [WithPrediction] for a model that Go can call. It is given
// chunks of rows without the target, perhaps more than once.
func WithPredictor(predict Predictor) LearnOption {
	return learnOption(func(s *learnSettings) { s.Predictor = predict })
}

// WithHeldOutPredictions vouches that your model never saw the labelled rows, so that its
// errors on them are believed however small they are.
func WithHeldOutPredictions() LearnOption {
	return learnOption(func(s *learnSettings) { s.Vouched = true })
}

// WithTolerance accepts a ceiling of up to so many times the baseline. It is 1.5 by default.
func WithTolerance(times float64) TestOption {
	return testOption(func(s *testSettings) { s.tolerance = &times })
}

// WithLimit accepts a ceiling of up to a limit in the metric's units, in place of a tolerance.
func WithLimit(limit float64) TestOption {
	return testOption(func(s *testSettings) { s.limit, s.limitIsRMSE = &limit, false })
}

// WithMaxRMSE is [WithLimit], and is refused under any other metric.
func WithMaxRMSE(limit float64) TestOption {
	return testOption(func(s *testSettings) { s.limit, s.limitIsRMSE = &limit, true })
}

// WithConfidence sets how often the ceiling is meant to hold. It is 0.95 by default.
func WithConfidence(confidence float64) TestOption {
	return testOption(func(s *testSettings) { s.Confidence = confidence })
}

// WithCoverage sets the share of labels that the intervals of [Verdict.Results] are meant
// to hold. It is 0.9 by default.
func WithCoverage(coverage float64) TestOption {
	return testOption(func(s *testSettings) { s.Coverage = coverage })
}

// WithAudit takes back the sheet of [Verdict.ToLabel], filled in and in any order. The
// ceiling then comes from those labels, whatever the shift. The model, the batch, the
// metric and the seed must be those that gave the sheet.
func WithAudit(sheet *table.Table) TestOption {
	return testOption(func(s *testSettings) { s.sheet = &sheet })
}

// WithLateLabels joins labels that came later to the batch, by a key column that both have.
// They then count as the batch's own labels do.
func WithLateLabels(labels *table.Table, key string) TestOption {
	return testOption(func(s *testSettings) { s.late, s.key = &labels, key })
}

// WithRandomLabels declares that the batch's labelled rows were chosen at random, so that 30
// or more can decide the verdict. Otherwise labels never lower the ceiling of other rows.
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
	s.Seed, s.Kernel, s.Metric = s.seed, s.kernel, cmp.Or(s.metric, RMSE)
	switch {
	case s.Vouched && s.Prediction == "" && s.Predictor == nil:
		return nil, errors.New("there are no predictions to vouch for: name their column with WithPrediction, or --prediction")
	case s.Method != Kernel && s.Method != Moments:
		return nil, fmt.Errorf("there is no method %q: choose %q or %q", s.Method, Kernel, Moments)
	case s.Method == Moments && s.kernel != nil:
		return nil, errors.New("the moments method uses no kernel: give WithMethod or WithKernel, not both")
	case s.Prediction != "" && s.Predictor != nil:
		return nil, errors.New("give WithPrediction or WithPredictor, not both")
	}
	return s, s.Metric.Validate()
}

func newTestSettings(options []TestOption) (*testSettings, error) {
	s := &testSettings{sharedSettings: sharedSettings{ctx: context.Background()}, Settings: ceiling.Settings{Confidence: ceiling.UsualConfidence, Coverage: 0.9}}
	for _, option := range options {
		if option != nil {
			option.test(s)
		}
	}
	s.Seed, s.Kernel = s.seed, s.kernel
	within := func(v, low, high float64) bool { return low <= v && v <= high } // false for NaN
	switch {
	case s.tolerance != nil && s.limit != nil:
		return nil, errors.New("give a tolerance or a limit, not both")
	case s.sheet != nil && s.late != nil:
		return nil, errors.New("give an audit's sheet or late labels, not both")
	case s.sheet != nil && *s.sheet == nil || s.late != nil && *s.late == nil:
		return nil, errors.New("the table of labels is nil")
	case s.RandomLabels && s.NoLabels && s.late == nil:
		return nil, errors.New("the labels cannot be both a random sample and passed over")
	case s.tolerance != nil && !within(*s.tolerance, 1, model.LargestLabel):
		return nil, fmt.Errorf("the tolerance is a multiple of the baseline, at least 1 (1.2 allows 20%% more error), not %g", *s.tolerance)
	case s.limit != nil && !within(*s.limit, math.SmallestNonzeroFloat64, math.MaxFloat64):
		return nil, fmt.Errorf("the limit must be a number above 0, not %g", *s.limit)
	case !within(s.Confidence, 0.5, 0.999999):
		return nil, fmt.Errorf("the confidence must be from 0.5 to 0.999999, such as 0.95, not %g", s.Confidence)
	case !within(s.Coverage, 0.5, 0.999):
		return nil, fmt.Errorf("the coverage must be from 0.5 to 0.999, such as 0.9, not %g", s.Coverage)
	}
	return s, nil
}

// settle fills in the metric and the limit, which may depend on the model.
func (s *testSettings) settle(m *model.Model) error {
	s.Metric = cmp.Or(s.metric, m.Metric)
	if err := m.CheckMetric(s.Metric); err != nil {
		return err
	}
	switch {
	case s.limitIsRMSE && s.Metric != RMSE:
		return fmt.Errorf("the metric is %s, so the limit cannot be an RMSE: give it by WithLimit, or --limit", s.Metric.Name())
	case s.limit != nil:
		s.Limit = *s.limit
	default:
		s.Limit = *cmp.Or(s.tolerance, new(1.5)) * m.Reference.Baseline(s.Metric)
	}
	return nil
}

func (s sharedSettings) reporter() progress.Reporter { return reporterOf(s.progress) }

func reporterOf(report func(Progress)) progress.Reporter {
	if report == nil {
		return progress.Bar()
	}
	return func(stage string, done, total int) { report(Progress{stage, done, total}) }
}
