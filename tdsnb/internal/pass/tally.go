package pass

import (
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/spectral"
)

// A Tally answers a request for some of a key's rows.
type Tally struct {
	Rows int // that were read, whether or not they are within the cut
	// A request decides which of these it needs.
	Sample  *sample.Sample
	Summary *ceiling.Summary
	Raw     []sample.Rows

	// The rest is read from the first pass alone.
	Spelling string // of the key: the least that any row has
	Labelled ceiling.Labelled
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
	t.Rows, t.Spelling = t.Rows+other.Rows, min(t.Spelling, other.Spelling)
	t.Raw = append(t.Raw, other.Raw...)
	t.Labelled.Merge(other.Labelled)
	t.Notes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.Notes, other.Notes))))
	t.Notes = t.Notes[:min(mostNotes, len(t.Notes))]
}

// A counter adds the rows of one key to its tally. It lets them pile up first, since a
// chunk may have few of them, and each addition has a fixed cost.
type counter struct {
	Request
	judge    *ceiling.Judge
	features *spectral.Features
	tally    Tally

	pile   []sample.Rows
	values int // in the pile
}

func (t *Test) newCounter(request Request) (c *counter, err error) {
	c = &counter{Request: request, judge: t.Model.Judge}
	if request.Raw {
		return c, nil
	} else if request.Landmarks == nil {
		c.tally.Sample = sample.First(t.Settings.Seed)
		return c, nil
	}
	if c.features, err = t.features(request.Landmarks); err != nil {
		return nil, err
	}
	if c.tally.Summary = c.judge.NewSummary(c.features); request.Cut == nil {
		c.tally.Sample = sample.Second(t.Settings.Seed, request.Repeats)
	}
	return c, nil
}

// countRaw answers a request from rows that are at hand.
func (t *Test) countRaw(request Request, raw []sample.Rows) (*Tally, error) {
	request.Raw = false
	c, err := t.newCounter(request)
	if err == nil {
		err = c.add(sample.Join(raw...))
	}
	if err != nil {
		return nil, err
	}
	return c.finish()
}

func (c *counter) add(rows sample.Rows) error {
	const mostValues = 1 << 15 // half the memory of a summary
	c.tally.Rows, c.pile, c.values = c.tally.Rows+rows.Len(), append(c.pile, rows), c.values+rows.Len()*dense.Width(rows.X)
	if c.values < mostValues {
		return nil
	}
	_, err := c.finish()
	return err
}

// finish adds the pile, and returns the tally so far.
func (c *counter) finish() (tally *Tally, err error) {
	rows := sample.Join(c.pile...)
	if c.pile, c.values = nil, 0; c.Raw {
		c.tally.Raw = append(c.tally.Raw, rows)
	} else if c.Cut != nil && rows.Len() > 0 {
		rows, err = c.judge.Within(rows, *c.Cut)
	}
	if c.tally.Sample != nil {
		c.tally.Sample.Add(rows)
	}
	if c.tally.Summary != nil && rows.Len() > 0 {
		c.judge.Add(c.tally.Summary, c.features, rows)
	}
	return &c.tally, err
}
