package relay

import (
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/certify"
)

// A Tally answers a request for some of a key's rows.
type Tally struct {
	Rows int // that were read, whether or not they are within the cut
	// One of these is nil.
	Sample  *certify.Sample
	Summary *certify.Summary

	// The rest is read from the first pass alone.
	Spelling string // of the key: the least that any row has
	Labelled certify.Labelled
	Notes    []string // sorted
}

// Merge adds the tally of other rows. The order of merges changes only the rounding of sums.
func (t *Tally) Merge(other *Tally) {
	t.Rows, t.Spelling = t.Rows+other.Rows, min(t.Spelling, other.Spelling)
	if t.Sample != nil {
		t.Sample.Merge(other.Sample)
	} else {
		t.Summary.Merge(other.Summary)
	}
	t.Labelled.Merge(other.Labelled)
	t.addNotes(other.Notes)
}

func (t *Tally) addNotes(notes []string) {
	const mostNotes = 20 // a million files may each have a title
	t.Notes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.Notes, notes))))
	t.Notes = t.Notes[:min(mostNotes, len(t.Notes))]
}
