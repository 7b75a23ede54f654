package beam_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"log/slog"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tds-learning/tds/tdsnb"
	tdsbeam "github.com/tds-learning/tds/tdsnb/beam"
	"github.com/tds-learning/tds/tdsnb/table"
)

func TestMain(m *testing.M) {
	register.Function1x0(collect)
	beam.Init()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	log.SetOutput(io.Discard)
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A row has three inputs, a label, someone's prediction of it, and a key.
type row struct {
	A     float64 `parquet:"a"`
	B     float64 `parquet:"b"`
	C     float64 `parquet:"c"`
	Y     float64 `parquet:"y"`
	Guess float64 `parquet:"guess"`
	Shop  string  `parquet:"shop"`
}

// draw passes each row through the edits after it gets its label.
func draw(n int, seed uint64, edits ...func(i int, r *row)) []row {
	rng, rows := rand.New(rand.NewPCG(seed, 1)), make([]row, n)
	for i := range rows {
		r := row{A: rng.NormFloat64(), B: rng.NormFloat64(), C: rng.NormFloat64(), Shop: "north"}
		r.Guess = math.Sin(r.A) + r.B*r.C/2
		r.Y = r.Guess + 0.3*rng.NormFloat64()
		for _, edit := range edits {
			edit(i, &r)
		}
		rows[i] = r
	}
	return rows
}

func unlabelled(_ int, r *row) { r.Y = math.NaN() }

func asCSV(rows []row) string {
	var text strings.Builder
	text.WriteString("a,b,c,y,guess,shop\n")
	for _, r := range rows {
		fmt.Fprintf(&text, "%v,%v,%v,%v,%v,%s\n", r.A, r.B, r.C, r.Y, r.Guess, r.Shop)
	}
	return strings.ReplaceAll(text.String(), "NaN", "")
}

func asTable(rows []row) *table.Table { return must(table.ReadCSV(strings.NewReader(asCSV(rows)))) }

func learn(options ...tdsnb.LearnOption) *tdsnb.Model {
	return must(tdsnb.Learn(must(asTable(draw(1200, 1)).Drop("shop")), "y", options...))
}

var kernelModel = sync.OnceValue(func() *tdsnb.Model { return learn(tdsnb.WithIgnored("guess")) })

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Prism's workers run in this process, so they can hand results to a test.
var collected struct {
	sync.Mutex
	results []tdsbeam.Result
}

func collect(result tdsbeam.Result) {
	collected.Lock()
	defer collected.Unlock()
	collected.results = append(collected.results, result)
}

func run(ctx context.Context, model *tdsnb.Model, batch tdsbeam.Batch, options ...tdsnb.TestOption) ([]tdsbeam.Result, error) {
	pipeline, s := beam.NewPipelineWithRoot()
	results, err := tdsbeam.Test(s, model, batch, options...)
	if err != nil {
		return nil, err
	}
	beam.ParDo0(s, collect, results)
	_, err = prism.Execute(ctx, pipeline)
	collected.Lock()
	defer collected.Unlock()
	found := collected.results
	collected.results = nil
	return found, err
}

func runOverall(t *testing.T, model *tdsnb.Model, batch tdsbeam.Batch, options ...tdsnb.TestOption) tdsbeam.Result {
	t.Helper()
	results, err := run(t.Context(), model, batch, options...)
	if err != nil || len(results) != 1 {
		t.Fatalf("want one result, got %d and the error %v", len(results), err)
	}
	return results[0]
}

func wantSame(t *testing.T, got tdsbeam.Result, want *tdsnb.Verdict) {
	t.Helper()
	if diff := cmp.Diff(want, got.Verdict, cmpopts.IgnoreUnexported(tdsnb.Verdict{}), cmpopts.EquateApprox(1e-6, 0)); diff != "" {
		t.Errorf("key %q (-one machine +Beam):\n%s", got.Key, diff)
	}
	if got.Text != want.String() {
		t.Errorf("key %q: Beam says\n%s\nand one machine\n%s", got.Key, got.Text, want)
	}
}
