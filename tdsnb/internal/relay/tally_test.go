package relay_test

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
	"github.com/tds-learning/tds/tdsnb/internal/certify"
	"github.com/tds-learning/tds/tdsnb/internal/relay"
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

func newTest(rng *rand.Rand) *relay.Test {
	return must(relay.Unpack(must(relay.Pack(must(tdsnb.Learn(draw(rng, 400, 0), "y")), []tdsnb.TestOption{tdsnb.WithSeed(3)}))))
}

func sent(tally *relay.Tally) (received *relay.Tally) {
	if err := relay.Decode(must(cbor.Marshal(tally)), &received); err != nil {
		panic(err)
	}
	return received
}

// mergeAtRandom merges any two tallies, each fresh off the wire, until one is left.
func mergeAtRandom(rng *rand.Rand, tallies []*relay.Tally) *relay.Tally {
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
	read := func(rows *table.Table, pass relay.Pass) *relay.Tally {
		return must(test.Read(t.Context(), rows, pass))[""]
	}
	asking := func(r relay.Request) relay.Pass { return relay.Pass{Requests: map[string]relay.Request{"": r}} }

	sample, cut := read(whole, relay.Pass{}).Sample, must(test.Reference.UsualCut())
	if held := len(sample.Entries); held > sample.Total*2/3 || !slices.ContainsFunc(sample.Entries, func(e certify.Entry) bool { return e.Count > 1 }) {
		t.Fatalf("the sample must drop some rows and repeat others, and holds %d of %d", held, sample.Total)
	}
	toRounding := cmp.Options{cmpopts.EquateApprox(1e-12, 0), cmp.Comparer(func(a, b *mat.Dense) bool { return mat.EqualApprox(a, b, 1e-10) })}
	// Entries are many, and are compared faster by their bytes.
	entries := func(positions bool) cmp.Option {
		return cmp.Transformer("bytes", func(all []certify.Entry) string {
			all = slices.Clone(all)
			for i := 0; i < len(all) && !positions; i++ {
				all[i].First = 0
			}
			return string(must(cbor.Marshal(all)))
		})
	}
	for name, pass := range map[string]relay.Pass{
		"sample":            {},
		"summary":           asking(relay.Request{Landmarks: sample.Landmarks()}),
		"sample of a part":  asking(relay.Request{Cut: &cut, Seed: 4}),
		"summary of a part": asking(relay.Request{Cut: &cut, Landmarks: sample.Landmarks()}),
	} {
		var tallies []*relay.Tally
		for _, part := range parts {
			tallies = append(tallies, read(part, pass))
		}
		rng := rand.New(rand.NewPCG(5, 6))
		merged := mergeAtRandom(rng, tallies)
		if !cmp.Equal(read(whole, pass), merged, toRounding, entries(false), cmpopts.IgnoreFields(certify.Summary{}, "FarRows")) {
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
	test, state := newTest(rng), &relay.State{}
	must(test.Advance(state, must(test.Read(t.Context(), draw(rng, 100, 0), relay.Pass{}))[""]))
	second := must(test.Read(t.Context(), draw(rng, 99, 0), relay.Pass{Requests: map[string]relay.Request{"": state.Request}}))[""]
	if _, err := test.Advance(state, second); !errors.Is(err, relay.ErrChanged) {
		t.Errorf("a row went missing, and the error is %v", err)
	}
}
