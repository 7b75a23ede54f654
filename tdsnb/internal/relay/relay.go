// Package relay runs a test whose rows lie on many machines.
//
// Each pass is a [Request]. [Test.Read] answers it for one file with a [Tally] for
// each key. A key's tallies merge in any order, and [Test.Advance] turns their sum
// into the next request, or the verdict. All that travels is plain data.
//
// Nothing is decided here. After each certificate, the code that decides on one
// machine is run from its start, and is stopped where it asks for a certificate
// that has not been made yet.
package relay

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/tds-learning/tds/tdsnb/internal/certify"
	"github.com/tds-learning/tds/tdsnb/table"
)

// MostPasses is two for the batch, and two for each part that may be salvaged.
const MostPasses = 2 * (1 + certify.MostParts)

// Package tdsnb sets these, and so lends its private parts without exporting them.
var (
	// Pack checks and serialises a *tdsnb.Model and a []tdsnb.TestOption.
	Pack func(model, options any) ([]byte, error)
	// Unpack reads what Pack wrote.
	Unpack func(data []byte) (*Test, error)
	// Decode reads the CBOR of a Request, a Tally, a State or a verdict.
	Decode func(data []byte, into any) error
)

// A Test is a model and the settings to test it by. It is safe for concurrent use.
type Test struct {
	Reference *certify.Reference
	Settings  certify.Settings
	// Scan encodes a source, chunk by chunk.
	Scan func(ctx context.Context, source table.Source, visit func(*table.Table, certify.Rows) error) error
	// EachError visits the error on each row of a chunk that has a label.
	EachError func(chunk *table.Table, rows certify.Rows, visit func(row int, residual float64)) error
	// Decide returns the *tdsnb.Verdict, given the first pass and the whole batch's certificate.
	Decide func(first *Tally, whole *certify.Certificate, parts certify.PartTest) (fmt.Stringer, error)
}

// A Request asks for one pass over the rows of a key.
type Request struct {
	Cut  *float64 // on the leverage; nil for all the rows
	Seed uint64
	// Landmarks is nil to ask for a sample. Otherwise it gives the lens of a summary.
	Landmarks *certify.Sample
}

// A State is how far the test of one key has come. The zero one awaits the first pass.
type State struct {
	First   *Tally
	Request Request         // the one that is being answered
	Sample  *certify.Sample // of the rows whose summary is asked for, if they are a part
	Done    []Judged        // the whole batch, and then each part
}

// Judged is the certificate of the rows within a cut.
type Judged struct {
	Cut         *float64
	Certificate *certify.Certificate
}

var (
	// ErrChanged reports that two passes saw different rows.
	ErrChanged = errors.New("the files changed while they were being tested: test them again once they are complete")

	errPending = errors.New("another pass is needed")
)

// Advance takes the merged answer to a state's request. It returns the verdict, or
// nil if the state now holds another request.
func (t *Test) Advance(s *State, answer *Tally) (fmt.Stringer, error) {
	if s.First == nil {
		s.First, s.Request = answer, Request{Seed: t.Settings.Seed, Landmarks: answer.Sample.Landmarks()}
		return nil, nil
	}
	if answer.Rows != s.First.Rows || answer.Sample != nil && answer.Sample.Total == 0 {
		return nil, ErrChanged
	}
	if s.Request.Landmarks == nil {
		s.Sample, s.Request.Landmarks = answer.Sample, answer.Sample.Landmarks()
		return nil, nil
	}
	sample := s.First.Sample
	if s.Request.Cut != nil {
		sample = s.Sample
	}
	lens, err := t.Reference.NewLens(sample, t.Settings.Kernel)
	if err != nil {
		return nil, err
	}
	certificate, err := lens.Judge(sample, answer.Summary, t.Settings.Confidence)
	if err != nil {
		return nil, err
	}
	certificate.Moments = nil // large, and only Explain reads them
	s.Sample, s.Done = nil, append(s.Done, Judged{s.Request.Cut, certificate})
	verdict, err := t.Decide(s.First, s.Done[0].Certificate, s.recall)
	if errors.Is(err, errPending) {
		return nil, nil
	}
	return verdict, err
}

// recall is the PartTest that knows the parts judged so far, and requests any other.
func (s *State) recall(cut float64, seed uint64) (*certify.Certificate, error) {
	const rounding = 1e-6 // processors of different kinds do not agree on a cut's last digits
	for _, part := range s.Done[1:] {
		if math.Abs(*part.Cut-cut) <= rounding*cut {
			return part.Certificate, nil
		}
	}
	s.Request = Request{Cut: &cut, Seed: seed}
	return nil, errPending
}
