// Package beam runs [tdsnb.Test] over many files as an Apache Beam transform,
// overall or by key. It gives the verdict that one machine would, to rounding.
//
// It is a module of its own, so that programs which do not use Beam never link it.
// Import it under another name beside Beam's own package:
//
//	import tdsbeam "github.com/tds-learning/tds/tdsnb/beam"
//
// It has been tried only on Beam's prism runner.
package beam

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/fileio"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/pass"
)

// A Batch is the new rows.
type Batch struct {
	// Files are names or patterns, such as "gs://bucket/day-*.parquet", on any file
	// system that Beam has registered. Each must match a file. A file that is
	// matched twice counts once.
	Files []string
	// Key names a column whose every value gets a verdict of its own, up to 1,000.
	// Values match as text, whatever their case and spacing. If it is "", all rows get one verdict.
	Key    string
	Format Format
}

// A Result is the verdict on a batch, or on the rows of one key.
type Result struct {
	Key string `json:"key"`
	// Text is the verdict in a few sentences.
	Text string `json:"text"`
	// Verdict prints and plots, but holds neither the model nor the rows, which
	// [tdsnb.Explain] needs.
	Verdict *tdsnb.Verdict `json:"verdict"`
}

// Test adds the test of a batch to a pipeline, and returns a collection of [Result].
// The options are those of [tdsnb.Test], though a context and a progress report have
// no effect. A model or a kernel that calls your code is refused.
//
// The job fails if a cell is bad, if there are no rows, or if a file changes meanwhile.
func Test(s beam.Scope, model *tdsnb.Model, batch Batch, options ...tdsnb.TestOption) (beam.PCollection, error) {
	job, err := tdsnb.NewJob(model, options...)
	if err := cmp.Or(err, batch.check()); err != nil {
		return beam.PCollection{}, err
	}
	packed, err := job.MarshalBinary()
	if err != nil {
		return beam.PCollection{}, err
	}
	s = s.Scope("tdsnb.Test")
	matches := fileio.MatchAll(s, beam.CreateList(s, batch.Files), fileio.MatchEmptyDisallow())
	// Grouping also spreads the files over the workers.
	files := beam.ParDo(s, firstMatch, beam.GroupByKey(s, beam.ParDo(s, byPath, matches)))
	// As a side input, the model is in the job's description once.
	test, id := beam.SideInput{Input: beam.Create(s, packed)}, identify(packed)

	// A pipeline cannot loop, so it has every pass that a test may need. One that no
	// key asks for opens no file.
	states := beam.ParDo(s, noStates, beam.Impulse(s))
	requests := beam.CreateList(s, []request{})
	var proceed beam.SideInput
	var results []beam.PCollection
	for number := 1; number <= pass.MostPasses; number++ {
		s := s.Scope(fmt.Sprint("Pass", number))
		read := &readFn{Test: id, Pass: number, Key: batch.Key, Format: batch.Format}
		tallies, keys := beam.ParDo2(s, read, files, test, beam.SideInput{Input: requests})
		if number == 1 {
			proceed.Input = beam.ParDo(s, &checkKeysFn{batch.Key}, beam.Impulse(s), beam.SideInput{Input: matches}, beam.SideInput{Input: keys})
		}
		tallies = beam.CombinePerKey(s, mergeTallies, tallies)
		var finished beam.PCollection
		states, requests, finished = beam.ParDo3(s, &advanceFn{Test: id, Pass: number}, beam.CoGroupByKey(s, states, tallies), test, proceed)
		results = append(results, finished)
	}
	return beam.Flatten(s, results...), nil
}

func (b Batch) check() error {
	if len(b.Files) == 0 || slices.ContainsFunc(b.Files, func(name string) bool { return strings.TrimSpace(name) == "" }) {
		return errors.New("the batch needs files: give one or more names or patterns, none of them blank")
	}
	return nil
}
