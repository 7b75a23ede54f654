package beam

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/fileio"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/relay"
	"github.com/tds-learning/tds/tdsnb/table"
)

func init() {
	register.DoFn5x1[context.Context, fileio.FileMetadata, func(*[]byte) bool, func(*request) bool, func(string, relay.Tally), error](&readFn{})
	register.DoFn7x1[string, func(*relay.State) bool, func(*relay.Tally) bool, func(*[]byte) bool,
		func(string, relay.State), func(request), func(Result), error](&advanceFn{})
	register.Function2x1(mergeTallies)
	register.Function2x0(noStates)
	register.Iter1[[]byte]()
	register.Iter1[request]()
	register.Iter1[relay.State]()
	register.Iter1[relay.Tally]()
	register.Emitter1[request]()
	register.Emitter1[Result]()
	register.Emitter2[string, relay.State]()
	register.Emitter2[string, relay.Tally]()
}

// A testID stands for a packed test.
type testID string

func identify(packed []byte) testID { return testID(fmt.Sprintf("%x", sha256.Sum256(packed))) }

// latest spares a worker from fetching and preparing the model for every file.
var latest struct {
	sync.Mutex
	id   testID
	test *relay.Test
}

func (id testID) load(fetch func(*[]byte) bool) (*relay.Test, error) {
	latest.Lock()
	defer latest.Unlock()
	if latest.id != id {
		var packed []byte
		fetch(&packed)
		test, err := relay.Unpack(packed)
		if err != nil {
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

	requests map[string]relay.Request // nil in the first pass
}

func (f *readFn) ProcessElement(ctx context.Context, file fileio.FileMetadata, fetch func(*[]byte) bool, requests func(*request) bool, emit func(string, relay.Tally)) error {
	if f.Pass > 1 {
		if err := f.gather(requests); err != nil || len(f.requests) == 0 {
			return err
		}
	}
	test, err := f.Test.load(fetch)
	if err != nil {
		return err
	}
	return withFile(ctx, file, f.Format, func(source table.Source) error {
		tallies, err := test.Read(ctx, source, relay.Pass{Column: f.Key, Requests: f.requests})
		for key, tally := range tallies {
			emit(key, *tally)
		}
		return err
	})
}

// gather reads the requests, which are the same for every file.
func (f *readFn) gather(next func(*request) bool) error {
	if f.requests != nil {
		return nil
	}
	requests := map[string]relay.Request{}
	for r := (request{}); next(&r); {
		requests[r.Key] = r.Request
		if err := relay.CheckKeys(f.Key, len(requests)); err != nil {
			return err
		}
	}
	if f.Pass == 2 && len(requests) == 0 { // every key asks for a second pass
		return errors.New("the batch is empty: its files have no rows to test")
	}
	f.requests = requests
	return nil
}

func mergeTallies(sum, other relay.Tally) relay.Tally {
	sum.Merge(&other)
	return sum
}

// noStates gives the states before the first pass, which finds the keys.
func noStates([]byte, func(string, relay.State)) {}

// An advanceFn takes each key from the end of one pass to the next, or to its verdict.
type advanceFn struct {
	Test testID
	Pass int
}

func (f *advanceFn) ProcessElement(key string, states func(*relay.State) bool, tallies func(*relay.Tally) bool, fetch func(*[]byte) bool,
	keep func(string, relay.State), ask func(request), finish func(Result)) error {
	var state relay.State
	var tally relay.Tally
	states(&state)
	tallies(&tally)
	test, err := f.Test.load(fetch)
	if err != nil {
		return err
	}
	switch verdict, err := test.Advance(&state, &tally); {
	case err != nil:
		return err
	case verdict != nil:
		finish(Result{Key: state.First.Spelling, Text: verdict.String(), Verdict: verdict.(*tdsnb.Verdict)})
	case f.Pass == relay.MostPasses:
		return fmt.Errorf("key %q has no verdict after %d passes: check that all workers run the same program", key, f.Pass)
	default:
		keep(key, state)
		ask(request{key, state.Request})
	}
	return nil
}
