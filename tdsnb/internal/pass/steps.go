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

	"github.com/fxamacker/cbor/v2"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/modelfile"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/spectral"
)

// MostPasses is two for the batch, and one for each part that may be trusted.
const MostPasses = 2 + ceiling.MostCuts

// A Test is a model and the settings to test it by. It is safe for concurrent use.
type Test struct {
	Model    *model.Model
	Settings ceiling.Settings
}

// A Request asks for one pass over the rows of a key. The zero one asks for the first.
type Request struct {
	// Landmarks ask for a summary, of the rows within the Cut if there is one.
	Landmarks *mat.Dense
	Cut       *float64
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
	Labelled ceiling.Labelled
	Cuts     []float64 // that are still to be tried
}

// An Outcome is what a test found of one key's rows.
type Outcome struct {
	Spelling string // of the key
	Rows     int
	Notes    []string
	Verdict  *ceiling.Verdict
	// Sample is a fair one of the rows, and Landmarks those that gave the features.
	Sample    sample.Rows
	Landmarks *mat.Dense
	Moments   *moments.Sum // of all the rows
}

// Advance takes the merged answer to a state's request. It returns the outcome, or nil
// if the state now holds another request. Rows that all fit in the sample take one pass.
func (t *Test) Advance(s *State, answer *Tally) (*Outcome, error) {
	const mostRaw = 1 << 19 // values: 4 MB
	for o := &s.Outcome; ; answer = (&Tally{Raw: []sample.Rows{o.Sample}}) {
		var err error
		if answer.Raw != nil {
			if answer, err = t.countRaw(s.Request, answer.Raw); err != nil {
				return nil, err
			}
		}
		if done, err := t.step(s, answer); err != nil {
			return nil, err
		} else if done {
			return new(*o), nil
		}
		if o.Sample.Len() < o.Rows {
			s.Request.Raw = o.Rows*len(t.Model.Encoder.Coordinates) <= mostRaw
			return nil, nil
		}
	}
}

func (t *Test) step(s *State, answer *Tally) (done bool, err error) {
	o, judge, cut := &s.Outcome, t.Model.Judge, s.Request.Cut
	if s.Request.Landmarks == nil {
		*o = Outcome{Spelling: answer.Spelling, Rows: answer.Rows, Notes: answer.Notes, Landmarks: answer.Sample.Distinct(spectral.Landmarks).X}
		if answer.Sample.Whole() {
			o.Sample = answer.Sample.Rows()
		}
		s.Labelled, s.Request = answer.Labelled, Request{Landmarks: o.Landmarks, Repeats: answer.Sample.Repeats()}
		return false, nil
	}
	if answer.Rows != o.Rows {
		return false, model.ErrChanged
	}
	if o.Sample.Len() == 0 {
		o.Sample = answer.Sample.Rows()
	}
	bound, err := t.bound(s, answer.Summary)
	switch {
	case err != nil:
		return false, err
	case cut == nil:
		o.Verdict, o.Moments = ceiling.Decide(bound, s.Labelled, judge.Clustering, t.Settings), answer.Summary.Moments
		if s.Cuts, err = judge.Cuts(o.Verdict, o.Sample, t.Settings.Seed); err != nil {
			return false, err
		}
	case o.Verdict.Trust(*cut, bound, t.Settings.Limit):
		return true, nil
	}
	if len(s.Cuts) == 0 {
		return true, nil
	}
	s.Request, s.Cuts = Request{Landmarks: o.Landmarks, Cut: &s.Cuts[0]}, s.Cuts[1:]
	return false, nil
}

// bound judges the rows that a state's request asked for.
func (t *Test) bound(s *State, summary *ceiling.Summary) (*ceiling.Ceiling, error) {
	judge, drawn := t.Model.Judge, s.Outcome.Sample
	features, err := t.features(s.Request.Landmarks)
	if err == nil && s.Request.Cut != nil {
		drawn, err = judge.Within(drawn, *s.Request.Cut)
	}
	if err != nil {
		return nil, err
	}
	if summary.Moments.Rows == 0 {
		return nil, model.ErrChanged
	}
	return judge.Bound(features, summary, drawn, t.Settings)
}

func (t *Test) features(landmarks *mat.Dense) (*spectral.Features, error) {
	return spectral.NewFeatures(t.Model.Judge.Reference, landmarks, t.Settings.Kernel)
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
