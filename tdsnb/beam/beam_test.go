package beam_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/memfs"
	"github.com/parquet-go/parquet-go"

	"github.com/tds-learning/tds/tdsnb"
	tdsbeam "github.com/tds-learning/tds/tdsnb/beam"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// spread writes rows to files of unlike sizes and formats, one of them empty.
func spread(t *testing.T, rows []row) []string {
	t.Helper()
	dir, half := t.TempDir(), len(rows)/2
	write(t, dir, "empty.csv", asCSV(nil))
	write(t, dir, "one.csv", asCSV(rows[half:half+1]))
	write(t, dir, "rest.csv", asCSV(rows[half+1:]))
	if err := parquet.WriteFile(filepath.Join(dir, "half.parquet"), rows[:half]); err != nil {
		t.Fatal(err)
	}
	return []string{filepath.Join(dir, "*"), dir + "/./rest.csv"} // one is matched twice
}

func strays(i int, r *row) {
	if i%20 == 0 {
		r.A += 9
	}
}

func TestMatchesOneMachine(t *testing.T) {
	someLabels := func(i int, r *row) {
		if i%3 > 0 {
			unlabelled(i, r)
		}
	}
	for _, c := range []struct {
		name    string
		model   *tdsnb.Model
		rows    []row
		options []tdsnb.TestOption
		shows   func(*tdsnb.Verdict) bool // that the case is what its name says
	}{
		{"accepted, and larger than a chunk", kernelModel(), draw(100_000, 2, unlabelled), nil,
			func(v *tdsnb.Verdict) bool { return v.Accepted && v.Observed == nil }},
		{"salvaged", kernelModel(), draw(5000, 3, unlabelled, strays), nil,
			func(v *tdsnb.Verdict) bool { return v.Status == tdsnb.Rejected && v.TrustedRows > 0 }},
		{"no part passes", kernelModel(), draw(1000, 4, unlabelled, strays), []tdsnb.TestOption{tdsnb.WithMaxRMSE(0.1)},
			func(v *tdsnb.Verdict) bool { return v.Status == tdsnb.Rejected && v.TrustedRows == 0 }},
		{"labels refute", kernelModel(), draw(900, 5, someLabels, func(_ int, r *row) { r.Y++ }), nil,
			func(v *tdsnb.Verdict) bool { return v.Observed.Refutes && v.Observed.Rows == 300 }},
		{"every option", kernelModel(), draw(3000, 6, func(_ int, r *row) { r.Y = (r.Y + r.Guess) / 2 }),
			[]tdsnb.TestOption{tdsnb.WithRandomLabels(), tdsnb.WithSeed(7), tdsnb.WithTolerance(2), tdsnb.WithConfidence(0.99), tdsnb.WithKernel(kernel.Matern{})},
			func(v *tdsnb.Verdict) bool { return v.Observed.Lowers }},
		{"moments", learn(tdsnb.WithIgnored("guess"), tdsnb.WithMethod(tdsnb.Moments)), draw(2000, 7, unlabelled, func(_ int, r *row) { r.B += 2 }), nil,
			func(v *tdsnb.Verdict) bool { return len(v.Moments) > 0 }},
		{"prediction column", learn(tdsnb.WithPrediction("guess")), draw(2000, 8, unlabelled, func(_ int, r *row) { r.Guess += 0.7 }), nil,
			func(v *tdsnb.Verdict) bool { return v.Status == tdsnb.Rejected && v.Estimate > 2*v.Baseline }},
	} {
		t.Run(c.name, func(t *testing.T) {
			want := must(tdsnb.Test(c.model, asTable(c.rows), c.options...))
			if !c.shows(want) {
				t.Fatalf("the rows do not make this case: %v", want)
			}
			wantSame(t, runOverall(t, c.model, tdsbeam.Batch{Files: spread(t, c.rows)}, c.options...), want)
		})
	}
}

func TestByKey(t *testing.T) {
	shop := func(spellings ...string) func(int, *row) {
		return func(i int, r *row) { r.Shop = spellings[i%len(spellings)] }
	}
	// These end after different numbers of passes.
	byKey := map[string][]row{
		"North": draw(1500, 11, shop("north", "North", "north ")),
		"south": draw(1500, 12, unlabelled, strays, shop("south")),
		"":      draw(300, 13, unlabelled, shop(""), func(_ int, r *row) { r.B *= 10 }),
		"west":  draw(1, 14, shop("west")),
	}
	rows := slices.Concat(byKey["North"], byKey["south"], byKey[""], byKey["west"])
	slices.SortFunc(rows, func(a, b row) int { return int(1e9 * (a.C - b.C)) })
	results := must(run(t.Context(), kernelModel(), tdsbeam.Batch{Files: spread(t, rows), Key: "Shop"}))
	for _, result := range results {
		own, found := byKey[result.Key]
		if !found {
			t.Fatalf("an unexpected verdict on %q", result.Key)
		}
		delete(byKey, result.Key)
		wantSame(t, result, must(tdsnb.Test(kernelModel(), asTable(own))))
	}
	for key := range byKey {
		t.Errorf("no verdict on %q", key)
	}
}

func TestAnotherFileSystemAndFormat(t *testing.T) {
	rows := draw(600, 15)
	var packed strings.Builder
	if err := parquet.Write(&packed, rows[:300]); err != nil {
		t.Fatal(err)
	}
	memfs.Write("memfs://formats/a.parquet", []byte(packed.String()))
	memfs.Write("memfs://formats/b.txt", []byte("Sales in May\n"+strings.ReplaceAll(asCSV(rows[300:]), ",", "~")))
	got := runOverall(t, kernelModel(), tdsbeam.Batch{Files: []string{"memfs://formats/*"}, Format: tdsbeam.Format{Separator: '~'}})
	if notes := got.Verdict.Notes; len(notes) != 1 || !strings.HasPrefix(notes[0], "memfs://formats/b.txt: ") {
		t.Errorf("want a note on the title, got %q", notes)
	}
	got.Verdict.Notes = nil
	wantSame(t, got, must(tdsnb.Test(kernelModel(), asTable(rows))))
}
