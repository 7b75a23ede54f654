// Package pass drives a test over chunks of rows, whole or key by key, on one machine or many.
//
// Each pass is a [Request]. [Test.Read] answers it for one source with a [Tally] for each
// key. A key's tallies merge in any order, and [Test.Advance] turns their sum into the
// next request, or the [Outcome]. All that travels is plain data. [Test.Run] is that loop
// on one machine, and package beam is the same loop on many.
package pass

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fxamacker/cbor/v2"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/audit"
	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/modelfile"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/spectral"
	"github.com/tds-learning/tds/tdsnb/internal/veto"
)

// MostPasses is two for the batch, and one for each part that may be trusted.
const MostPasses = 2 + ceiling.MostCuts

// A Test is a model and the settings to test it by. It is safe for concurrent use.
type Test struct {
	Model    *model.Model
	Settings ceiling.Settings
	// Audit, if it has rows, takes the place of any labels in the batch. Earlier corrects the ceiling.
	Audit   ceiling.Labelled
	Earlier ceiling.Correction
}

// Measure returns what the model's reference shows in the test's metric.
func (t *Test) Measure() *risk.Measure { return t.Model.Reference.In(t.Settings.Metric) }

// A Request asks for one pass over the rows of a key. The zero one asks for the first.
type Request struct {
	// Landmarks ask for a summary, of the rows within the Cut if there is one.
	Landmarks *mat.Dense
	Cut       *ceiling.Cut
	// Repeats, from the first pass, make the second one's sample fair.
	Repeats sample.Repeats
	// Raw asks for the rows themselves. Where a key has few in each of many files, they
	// are smaller than a summary of each.
	Raw bool
}

// A State is how far the test of one key has come. The zero one awaits the first pass.
type State struct {
	Request  Request // the one that is being answered
	Outcome  Outcome // so far
	Labelled audit.Labelled
	Earlier  ceiling.Correction
	Cuts     []ceiling.Cut // that are still to be tried

	measured []risk.Row // of the sample
}

// An Outcome is what a test found of one key's rows.
type Outcome struct {
	Spelling       string // of the key
	Rows, Untested int    // Rows counts both kinds
	Notes          []string
	Verdict        *ceiling.Verdict
	// Sample is a fair one of the rows, and Landmarks those that gave the features.
	Sample    sample.Rows
	Landmarks *mat.Dense
	Moments   *moments.Sum // that gave ρ
}

// Advance takes the merged answer to a state's request. It returns the outcome, or nil
// if the state now holds another request. Rows that all fit in the sample take one pass.
func (t *Test) Advance(s *State, answer *Tally) (*Outcome, error) {
	const mostRaw = 1 << 19 // values: 4 MB
	o := &s.Outcome
	if s.Request.Landmarks == nil {
		if err := t.begin(s, answer); err != nil {
			return nil, err
		}
	} else if done, err := t.takeAnswer(s, answer); err != nil || done {
		return new(*o), err
	}
	for o.Sample.Len() == o.Rows-o.Untested {
		if done, err := t.step(s, nil); err != nil || done {
			return new(*o), err
		}
	}
	s.Request.Raw = o.Rows*len(t.Model.Encoder.Coordinates) <= mostRaw
	return nil, nil
}

// begin takes the first pass, and asks for the second.
func (t *Test) begin(s *State, first *Tally) error {
	if first.Untested == first.Rows {
		return errors.New(strings.TrimPrefix(first.Spelling+": ", ": ") + "no row can be tested: each is blank in every input, or has no prediction")
	}
	s.Outcome = Outcome{Spelling: first.Spelling, Rows: first.Rows, Untested: first.Untested, Notes: first.Notes, Landmarks: first.Sample.Distinct(spectral.Landmarks).X}
	if first.Sample.Whole() {
		s.Outcome.Sample = first.Sample.Rows()
	}
	s.Labelled, s.Request = first.Labelled, Request{Landmarks: s.Outcome.Landmarks, Repeats: first.Sample.Repeats()}
	return nil
}

func (t *Test) takeAnswer(s *State, answer *Tally) (done bool, err error) {
	if answer.Rows != s.Outcome.Rows || answer.Untested != s.Outcome.Untested {
		return false, model.ErrChanged
	}
	if answer.Raw != nil {
		if answer, err = t.countRaw(s.Request, answer.Raw); err != nil {
			return false, err
		}
	}
	if s.Request.Cut == nil {
		s.Outcome.Sample = answer.Sample.Rows()
	}
	return t.step(s, answer.Summary)
}

// step judges the rows that a state asked for, and asks for the next part if need be. With
// a nil summary, the sample has all of them.
func (t *Test) step(s *State, summary *ceiling.Summary) (done bool, err error) {
	o, m, cut := &s.Outcome, t.Measure(), s.Request.Cut
	if s.measured == nil {
		s.measured = m.Rows(o.Sample)
	}
	features, err := t.features(o.Landmarks)
	if err != nil {
		return false, err
	}
	drawn, measured, settings := o.Sample, s.measured, t.Settings
	if settings.Picked = cut != nil; settings.Picked {
		drawn, measured = ceiling.Part(drawn, measured, *cut)
	}
	if summary == nil {
		summary = ceiling.NewSummary(m, features)
		summary.AddMeasured(m, features, drawn, measured)
	}
	if summary.Rows() == 0 {
		return false, model.ErrChanged
	}
	bound, err := ceiling.Bound(m, features, summary, drawn, measured, settings)
	switch {
	case err != nil:
		return false, err
	case cut == nil:
		o.Moments = summary.Compared()
		if err := t.decide(s, bound); err != nil {
			return false, err
		}
	case o.Verdict.Trust(*cut, bound, t.Settings):
		return true, nil
	}
	if len(s.Cuts) == 0 {
		return true, nil
	}
	s.Request, s.Cuts = Request{Landmarks: o.Landmarks, Cut: &s.Cuts[0]}, s.Cuts[1:]
	return false, nil
}

func (t *Test) decide(s *State, bound *ceiling.Ceiling) (err error) {
	o := &s.Outcome
	found := ceiling.Findings{Inputs: *bound, Labelled: ceiling.Labelled{Labelled: s.Labelled}, Untested: o.Untested, Earlier: s.Earlier}
	if t.Audit.Rows > 0 && s.Labelled.Rows < bound.Rows {
		found.Labelled = t.Audit
	}
	if !slices.Contains(t.Settings.Without, ceiling.Vetoes) {
		if found.Vetoes, err = veto.Find(t.Model.Reference, o.Sample); err != nil {
			return err
		}
	}
	o.Verdict = ceiling.Decide(t.Measure(), found, t.Settings)
	s.Cuts, err = o.Verdict.Cuts(t.Measure(), o.Sample, s.measured, t.Settings)
	return err
}

func (t *Test) features(landmarks *mat.Dense) (*spectral.Features, error) {
	return spectral.NewFeatures(t.Model.Reference.Spectral(), landmarks, spectral.Landmarks, t.Settings.Kernel)
}

// Compare repeats the spectral test behind an outcome.
func (t *Test) Compare(o *Outcome) (*spectral.Comparison, error) {
	features, err := t.features(o.Landmarks)
	if err != nil {
		return nil, err
	}
	return features.Compare(o.Moments, t.Settings.Seed)
}

// packed is all that another machine needs to take part in a test.
type packed struct {
	Model    []byte
	Settings ceiling.Settings
	Kernel   modelfile.Kernel
}

// MarshalBinary fails for a test that calls the user's code.
func (t *Test) MarshalBinary() ([]byte, error) {
	k, storable := modelfile.StoreKernel(t.Settings.Kernel)
	if !storable {
		return nil, errors.New("a kernel that is your own code cannot be sent to other machines: use a kernel of package kernel")
	}
	data, err := modelfile.Marshal(t.Model)
	if err != nil {
		return nil, fmt.Errorf("the model cannot be sent to other machines: %w", err)
	}
	return cbor.Marshal(packed{data, t.Settings, k})
}

// UnmarshalBinary reads what MarshalBinary wrote.
func (t *Test) UnmarshalBinary(data []byte) (err error) {
	var p packed
	if err := modelfile.Unmarshal(data, &p); err != nil {
		return err
	}
	t.Settings, t.Settings.Kernel = p.Settings, p.Kernel.Restore()
	t.Model, err = modelfile.Read(bytes.NewReader(p.Model))
	return err
}
