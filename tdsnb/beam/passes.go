package beam

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/fileio"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/pass"
	"github.com/tds-learning/tds/tdsnb/table"
)

func init() {
	register.DoFn6x1[context.Context, fileio.FileMetadata, func(*[]byte) bool, func(*request) bool, func(string, pass.Tally), func([]string), error](&readFn{})
	register.DoFn8x1[string, func(*pass.State) bool, func(*pass.Tally) bool, func(*[]byte) bool, func(*bool) bool,
		func(string, pass.State), func(request), func(Result), error](&advanceFn{})
	register.DoFn4x1[[]byte, func(*fileio.FileMetadata) bool, func(*[]string) bool, func(bool), error](&checkKeysFn{})
	register.Iter1[[]string]()
	register.Iter1[bool]()
	register.Emitter1[[]string]()
	register.Emitter1[bool]()
	register.Function2x1(mergeTallies)
	register.Function2x0(noStates)
	register.Iter1[[]byte]()
	register.Iter1[request]()
	register.Iter1[pass.State]()
	register.Iter1[pass.Tally]()
	register.Emitter1[request]()
	register.Emitter1[Result]()
	register.Emitter2[string, pass.State]()
	register.Emitter2[string, pass.Tally]()
}

// A testID stands for a packed test.
type testID string

func identify(packed []byte) testID { return testID(fmt.Sprintf("%x", sha256.Sum256(packed))) }

// latest spares a worker from fetching and preparing the model for every file.
var latest struct {
	sync.Mutex
	id   testID
	test *tdsnb.Job
}

func (id testID) load(fetch func(*[]byte) bool) (*tdsnb.Job, error) {
	latest.Lock()
	defer latest.Unlock()
	if latest.id != id {
		var packed []byte
		fetch(&packed)
		test := new(tdsnb.Job)
		if err := test.UnmarshalBinary(packed); err != nil {
			return nil, fmt.Errorf("the model did not reach this worker: %w", err)
		}
		latest.id, latest.test = id, test
	}
	return latest.test, nil
}

// A readFn makes one pass over each file.
type readFn struct {
	Test   testID
	Pass   int
	Key    string
	Format Format

	requests map[string]pass.Request // nil in the first pass
}

func (f *readFn) ProcessElement(ctx context.Context, file fileio.FileMetadata, fetch func(*[]byte) bool, requests func(*request) bool,
	emit func(string, pass.Tally), found func([]string)) error {
	if f.Pass > 1 && f.gather(requests) == 0 {
		return nil
	}
	test, err := f.Test.load(fetch)
	if err != nil {
		return err
	}
	var tallies map[string]*pass.Tally
	err = withFile(ctx, file, f.Format, func(source table.Source) (err error) {
		tallies, err = test.Read(ctx, source, division(f.Key), f.requests)
		return err
	})
	if err != nil {
		return err
	}
	for key, tally := range tallies {
		tally.Notes = dense.Map(tally.Notes, func(note string) string { return file.Path + ": " + note })
		emit(key, *tally)
	}
	found(slices.Collect(maps.Keys(tallies)))
	return nil
}

func division(key string) pass.Division {
	if key == "" {
		return pass.Division{}
	}
	return pass.Division{Unit: pass.Value, Column: key}
}

// gather reads and counts the requests, which are the same for every file.
func (f *readFn) gather(next func(*request) bool) int {
	if f.requests == nil {
		f.requests = map[string]pass.Request{}
		for r := (request{}); next(&r); r = (request{}) {
			f.requests[r.Key] = r.Request
		}
	}
	return len(f.requests)
}

// A checkKeysFn lets the test go on, unless the first pass found no keys or too many.
type checkKeysFn struct{ Key string }

func (f *checkKeysFn) ProcessElement(_ []byte, matches func(*fileio.FileMetadata) bool, found func(*[]string) bool, proceed func(bool)) error {
	paths, keys, read := map[string]bool{}, map[string]bool{}, 0
	for file := (fileio.FileMetadata{}); matches(&file); {
		path, _ := byPath(file)
		paths[path] = true
	}
	for ofFile := []string(nil); found(&ofFile); read++ {
		for _, key := range ofFile {
			keys[key] = true
		}
	}
	if read == 0 || read < len(paths) {
		return nil // prism runs later steps while a failed one ends the job, and an error here would hide that one
	}
	if len(keys) == 0 {
		return errors.New("the batch is empty: its files have no rows to test")
	}
	err := division(f.Key).CheckKeys(len(keys))
	if err == nil {
		proceed(true)
	}
	return err
}

func mergeTallies(sum, other pass.Tally) pass.Tally {
	sum.Merge(&other)
	return sum
}

// noStates gives the states before the first pass, which finds the keys.
func noStates([]byte, func(string, pass.State)) {}

// An advanceFn takes each key from the end of one pass to the next, or to its verdict.
type advanceFn struct {
	Test testID
	Pass int
}

func (f *advanceFn) ProcessElement(key string, states func(*pass.State) bool, tallies func(*pass.Tally) bool, fetch func(*[]byte) bool, proceed func(*bool) bool,
	keep func(string, pass.State), ask func(request), finish func(Result)) error {
	if !proceed(new(bool)) {
		return nil
	}
	var state pass.State
	var tally pass.Tally
	states(&state)
	tallies(&tally)
	test, err := f.Test.load(fetch)
	if err != nil {
		return err
	}
	switch outcome, err := test.Advance(&state, &tally); {
	case err != nil:
		return err
	case outcome != nil:
		verdict := test.Verdict(outcome)
		finish(Result{Key: outcome.Spelling, Text: verdict.String(), Verdict: verdict})
	case f.Pass == pass.MostPasses:
		return fmt.Errorf("key %q has no verdict after %d passes: check that all workers run the same program", key, f.Pass)
	default:
		keep(key, state)
		ask(request{key, state.Request})
	}
	return nil
}
