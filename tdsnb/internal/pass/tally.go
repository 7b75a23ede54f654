package pass

import (
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/audit"
	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/spectral"
)

// A Tally answers a request for some of a key's rows.
type Tally struct {
	Rows, Untested int // that were read, whether or not they are within the cut
	// A request decides which of these it needs.
	Sample  *sample.Sample
	Summary *ceiling.Summary
	Raw     []sample.Rows

	// The rest is read from the first pass alone.
	Spelling string // of the key: the least that any row has
	Labelled audit.Labelled
	Notes    []string // sorted
}

// Merge adds the tally of other rows. The order of merges changes only the rounding of sums.
func (t *Tally) Merge(other *Tally) {
	const mostNotes = 20 // a million files may each have a title
	if t.Sample != nil {
		t.Sample.Merge(other.Sample)
	}
	if t.Summary != nil {
		t.Summary.Merge(other.Summary)
	}
	t.Rows, t.Untested, t.Spelling = t.Rows+other.Rows, t.Untested+other.Untested, min(t.Spelling, other.Spelling)
	t.Raw = append(t.Raw, other.Raw...)
	t.Labelled.Merge(other.Labelled)
	t.Notes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.Notes, other.Notes))))
	t.Notes = t.Notes[:min(mostNotes, len(t.Notes))]
}

// A counter adds the rows of one key to its tally. It lets them pile up first, since a
// chunk may have few of them, and each addition has a fixed cost.
type counter struct {
	Request
	measure  *risk.Measure
	features *spectral.Features
	tally    Tally

	pile   []sample.Rows
	values int // in the pile
}

func (t *Test) newCounter(request Request) (c *counter, err error) {
	c = &counter{Request: request, measure: t.Measure()}
	if request.Raw {
		return c, nil
	} else if request.Landmarks == nil {
		c.tally.Sample = sample.First(t.Settings.Seed)
		return c, nil
	}
	if c.features, err = t.features(request.Landmarks); err != nil {
		return nil, err
	}
	if c.tally.Summary = ceiling.NewSummary(c.measure, c.features); request.Cut == nil {
		c.tally.Sample = sample.Second(t.Settings.Seed, request.Repeats)
	}
	return c, nil
}

// countRaw answers a request from rows that are at hand.
func (t *Test) countRaw(request Request, raw []sample.Rows) (*Tally, error) {
	request.Raw = false
	c, err := t.newCounter(request)
	if err != nil {
		return nil, err
	}
	c.add(sample.Join(raw...))
	return c.finish(), nil
}

func (c *counter) add(rows sample.Rows) {
	const mostValues = 1 << 15 // half the memory of a summary
	if c.pile, c.values = append(c.pile, rows), c.values+rows.Len()*dense.Width(rows.X); c.values >= mostValues {
		c.finish()
	}
}

// finish adds the pile, and returns the tally so far.
func (c *counter) finish() *Tally {
	rows := sample.Join(c.pile...)
	c.pile, c.values = nil, 0
	switch {
	case rows.Len() == 0:
	case c.Raw:
		c.tally.Raw = append(c.tally.Raw, rows)
	case c.Cut != nil:
		if rows, measured := ceiling.Part(rows, c.measure.Rows(rows), *c.Cut); rows.Len() > 0 {
			c.tally.Summary.AddMeasured(c.measure, c.features, rows, measured)
		}
	default:
		if c.tally.Sample.Add(rows); c.tally.Summary != nil {
			c.tally.Summary.Add(c.measure, c.features, rows)
		}
	}
	return &c.tally
}
