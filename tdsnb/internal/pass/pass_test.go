package pass_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fxamacker/cbor/v2"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/modelfile"
	"github.com/tds-learning/tds/tdsnb/internal/pass"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// draw returns rows of which some repeat, and a share are far out.
func draw(rng *rand.Rand, n int, far float64) *table.Table {
	rows := mat.NewDense(n, 3, nil)
	for i := range n {
		a, b := math.Round(50*rng.NormFloat64())/50, math.Round(50*rng.NormFloat64())/50
		if rng.Float64() < far {
			a += 12
		}
		rows.SetRow(i, []float64{a, b, math.Sin(a) + b + 0.3*rng.NormFloat64()})
	}
	return must(table.FromMatrix(rows, "a", "b", "y"))
}

func newTest(rng *rand.Rand) *pass.Test {
	job, received := must(tdsnb.NewJob(must(tdsnb.Learn(draw(rng, 400, 0), "y")), tdsnb.WithSeed(3))), &pass.Test{}
	if err := received.UnmarshalBinary(must(job.MarshalBinary())); err != nil {
		panic(err)
	}
	return received
}

func sent(tally *pass.Tally) (received *pass.Tally) {
	if err := modelfile.Unmarshal(must(cbor.Marshal(tally)), &received); err != nil {
		panic(err)
	}
	return received
}

// mergeAtRandom merges any two tallies, each fresh off the wire, until one is left.
func mergeAtRandom(rng *rand.Rand, tallies []*pass.Tally) *pass.Tally {
	for tallies = slices.Clone(tallies); len(tallies) > 1; tallies = tallies[1:] {
		rng.Shuffle(len(tallies), func(i, j int) { tallies[i], tallies[j] = tallies[j], tallies[i] })
		tallies[1] = sent(tallies[1])
		tallies[1].Merge(sent(tallies[0]))
	}
	return tallies[0]
}

func TestTalliesMergeInAnyOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	test := newTest(rng)
	parts := []*table.Table{draw(rng, 5500, 0.01), draw(rng, 1, 1), draw(rng, 700, 0.05), draw(rng, 40, 0), draw(rng, 1500, 0.01)}
	whole := must(table.Concat(parts...))
	read := func(rows *table.Table, request pass.Request) *pass.Tally {
		return must(test.Read(t.Context(), rows, pass.Division{}, map[string]pass.Request{"": request}))[""]
	}
	first, cut := read(whole, pass.Request{}).Sample, ceiling.Cut{Loss: 500}
	if held := len(first.Entries); held > first.Total*2/3 || !slices.ContainsFunc(first.Entries, func(e sample.Entry) bool { return e.Count > 1 }) {
		t.Fatalf("the sample must drop some rows and repeat others, and holds %d of %d", held, first.Total)
	}
	landmarks := first.Distinct(100).X
	toRounding := cmp.Options{cmpopts.EquateApprox(1e-12, 0), cmpopts.IgnoreUnexported(sample.Sample{}), cmp.Comparer(slices.Equal[sample.Repeats]), cmp.Comparer(func(a, b *mat.Dense) bool { return mat.EqualApprox(a, b, 1e-10) })}
	// Entries are many, and are compared faster by their bytes.
	entries := func(positions bool) cmp.Option {
		return cmp.Transformer("bytes", func(all []sample.Entry) string {
			all = slices.Clone(all)
			for i := 0; i < len(all) && !positions; i++ {
				all[i].Tag.Position = 0
			}
			return string(must(cbor.Marshal(all)))
		})
	}
	for name, request := range map[string]pass.Request{
		"first":  {},
		"second": {Landmarks: landmarks, Repeats: first.Repeats()},
		"a part": {Landmarks: landmarks, Cut: &cut},
	} {
		var tallies []*pass.Tally
		for _, part := range parts {
			tallies = append(tallies, read(part, request))
		}
		rng := rand.New(rand.NewPCG(5, 6))
		merged := mergeAtRandom(rng, tallies)
		if !cmp.Equal(read(whole, request), merged, toRounding, entries(false), cmpopts.IgnoreFields(ceiling.Summary{}, "FarRows")) {
			t.Errorf("%s: the parts do not add up to the whole", name)
		}
		for range 5 {
			if !cmp.Equal(merged, mergeAtRandom(rng, tallies), toRounding, entries(true)) {
				t.Errorf("%s: the order of the merges matters", name)
			}
		}
	}
}

func TestPassesMustSeeTheSameRows(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	test, state := newTest(rng), &pass.State{}
	must(test.Advance(state, must(test.Read(t.Context(), draw(rng, 5000, 0), pass.Division{}, nil))[""]))
	second := must(test.Read(t.Context(), draw(rng, 4999, 0), pass.Division{}, map[string]pass.Request{"": state.Request}))[""]
	if _, err := test.Advance(state, second); !errors.Is(err, model.ErrChanged) {
		t.Errorf("a row went missing, and the error is %v", err)
	}
}
