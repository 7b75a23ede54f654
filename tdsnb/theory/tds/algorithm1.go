package tds

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// KernelSettings replace published values of Algorithm 1. Zero keeps each.
type KernelSettings struct {
	// Reference is m and Verification is N. Each side gives m + N rows.
	Reference, Verification int
	// Threshold is the largest ρ that is accepted.
	Threshold float64
	Seed      uint64
}

// KernelResult is the result of Algorithm 1.
type KernelResult struct {
	Outcome
	// Spectrum is nil if the radius check rejected first.
	Spectrum  *Spectrum
	Threshold float64
	Published KernelSizes

	radius float64
	norms  []float64 // of the test rows that failed the radius check
}

// KernelMethod runs Algorithm 1, TDS regression by the kernel method:
//
//  1. Draw m reference rows from each side. Reject if a test row is beyond R.
//  2. Fit the training reference rows by least squares under aᵀKa ≤ B.
//  3. Draw N verification rows from each side. Reject if a test row is beyond R.
//  4. With all 2m reference rows as landmarks, find ρ on the verification rows.
//  5. Reject if ρ is above the threshold. Otherwise return the fit, clipped to ±M.
//
// It takes O(m²·(m + N)) time at most, and less for a kernel of low rank. A run
// past the package's limits returns a [TooLargeError] at once.
func KernelMethod(train, test Source, p KernelParameters, s KernelSettings) (*KernelResult, error) {
	published, err := p.Published()
	if err := cmp.Or(err, sameInputs(train, test), optional("Reference", s.Reference), optional("Verification", s.Verification),
		require(s.Threshold == 0 || s.Threshold >= 1, "Threshold", s.Threshold, "at least 1, or 0 for the default"),
	); err != nil {
		return nil, err
	}
	reference, verification := orPublished(s.Reference, published.Reference), orPublished(s.Verification, published.Verification)
	if err := cmp.Or(
		within(reference, MaxReference, "reference rows", "set a smaller KernelSettings.Reference"),
		affordable(verification, train.Inputs(), product(Number(2), reference), "set a smaller KernelSettings.Verification"),
	); err != nil {
		return nil, err
	}
	m, n := count(reference), count(verification)

	// One draw, cut in two, keeps the verification rows fresh for a finite source too.
	labelled, unlabelled, err := drawBoth(train, test, m+n, s.Seed)
	if err != nil {
		return nil, err
	}
	diagonal := largestValue(p.Kernel, labelled)
	if nullMargin*resolution*diagonal > p.Epsilon*p.Epsilon {
		return nil, fmt.Errorf("tds: the kernel reaches %.3g on the training rows, so rounding would hide errors above Epsilon: scale the inputs down, or lower the degree", diagonal)
	}
	r := &KernelResult{Threshold: cmp.Or(s.Threshold, 1+published.Slack.Float()), Published: published, radius: p.R}
	r.Conditions = append(kernelConditions(p, s, published, Number(float64(m)), Number(float64(n)), labelled, diagonal), rounding(p, published.A, 0))

	if r.beyondRadius(unlabelled.rows(0, m), "reference") {
		return r, nil
	}
	h, err := FitKernel(p.Kernel, labelled.rows(0, m), p.B.Float(), p.M)
	if err != nil {
		return nil, err
	}
	if r.beyondRadius(unlabelled.rows(m, m+n), "verification") {
		return r, nil
	}
	r.Spectrum, err = CompareSpectra(p.Kernel, labelled.rows(m, m+n), unlabelled.rows(m, m+n), labelled.rows(0, m), unlabelled.rows(0, m))
	if err != nil {
		return nil, err
	}

	if stats.Finite(r.Spectrum.Rho) {
		r.Conditions[len(r.Conditions)-1] = rounding(p, larger(published.A, Number(diagonal)), r.Spectrum.hidden)
	}

	threshold := fmt.Sprint(s.Threshold)
	if s.Threshold == 0 {
		threshold = "1 + " + published.Slack.String()
	}
	switch rho := r.Spectrum.Rho; {
	case rho <= r.Threshold:
		r.Accepted, r.Hypothesis = true, h
		r.Reason = fmt.Sprintf("ρ = %.4g is within the threshold of %s", rho, threshold)
	case math.IsInf(rho, 1):
		r.Reason = "ρ is infinite, since a function that is 0 on every training row is not 0 on the test rows"
	default:
		r.Reason = fmt.Sprintf("ρ = %.4g is above the threshold of %s", rho, threshold)
	}
	return r, nil
}

// beyondRadius is the radius check. It forgives the rounding in a row that was
// scaled to length R.
func (r *KernelResult) beyondRadius(test Sample, stage string) bool {
	norms := test.norms()
	far := floats.Count(func(norm float64) bool { return norm > r.radius*(1+1e-14) }, norms)
	if far > 0 {
		r.norms = norms
		r.Reason = fmt.Sprintf("the radius R = %g is exceeded by %d of the %d test %s rows, the farthest at %.4g",
			r.radius, far, len(norms), stage, floats.Max(norms))
	}
	return far > 0
}

// largestValue returns the largest k(x, x) on a sample.
func largestValue(k kernel.Kernel, s Sample) (largest float64) {
	for i := range s.Len() {
		x := s.X.RawRowView(i)
		largest = max(largest, k.At(x, x))
	}
	return largest
}

func kernelConditions(p KernelParameters, s KernelSettings, published KernelSizes, m, n Big, train Sample, diagonal float64) Conditions {
	slack := published.Slack
	if s.Threshold != 0 {
		slack = Number(s.Threshold - 1)
	}
	// More landmarks, or a stricter threshold, take more rows to verify.
	return Conditions{
		needAtLeast("reference rows", larger(published.Reference, p.hoeffding()), m),
		needAtLeast("verification rows", larger(p.verification(published.A, m, smaller(published.Slack, slack))), n),
		needAtMost("threshold's slack", published.Slack, slack),
		needAtMost("training radius", Number(p.R), Number(floats.Max(train.norms()))),
		needAtMost("kernel diagonal", published.A, Number(diagonal)),
		labelsWithin(p.M, train),
	}
}

// rounding is the theorem's exact arithmetic, as a condition. The fit's error has
// norm up to 2√B, and this much of its root mean square can lie in the directions
// dropped from the kernel matrix and from Φ. One of the latter can hide up to the
// margin, and several together as much as was measured.
func rounding(p KernelParameters, a Big, measured float64) Condition {
	cut := product(Number(resolution), a)
	hidden := larger(product(Number(nullMargin), cut), Number(measured))
	both := 1 + product(cut, hidden.pow(-1)).pow(0.5).Float() // √cut + √hidden, in units of the latter
	return needAtMost("rounding", Number(p.Epsilon/10), product(Number(2*both), product(p.B, hidden).pow(0.5)))
}

// Figures draws the spectrum against the threshold or, if the radius check
// rejected, the test rows' norms against R.
func (r *KernelResult) Figures() []*chart.Figure {
	if r.Spectrum == nil {
		return []*chart.Figure{chart.New("Rejected: test rows lie beyond the radius").Axes("test row", "distance from the origin").
			Points("test rows", nil, r.norms, chart.Batch).HLine("R", r.radius, chart.Bad)}
	}
	figures := r.Spectrum.Figures()
	if stats.Finite(r.Threshold) {
		figures[0].HLine("threshold", r.Threshold, chart.Bad)
	}
	return figures
}
