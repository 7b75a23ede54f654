package datasets

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/table"
)

func TestArithmeticShifts(t *testing.T) {
	// x has mean 5 and standard deviation 2; y has standard deviation 10.
	rows := must(numbered(3, 7, nan, 3, 7).With(table.Numbers("y", []float64{10, 10, 30, 30, nan})))

	wantColumn(t, must(Rescale(rows, "x", 10)), "x", 30, 70, nan, 30, 70)
	wantColumn(t, must(Move(rows, "x", -1.5)), "x", 0, 4, nan, 0, 4)
	wantColumn(t, must(Spike(rows, "x", 1, 10, 1)), "x", 23, 27, nan, 23, 27)
	changed := must(ChangeTarget(rows, "y", "x", 0.5))
	wantColumn(t, changed, "y", 5, 15, 30, 25, nan)
	wantColumn(t, changed, "x", 3, 7, nan, 3, 7)
	wantColumn(t, rows, "y", 10, 10, 30, 30, nan)
}

// changedRows returns the rows in which a column differs between two tables.
func changedRows(before, after *table.Table, column string) []int {
	a, b := must(before.Column(column)), must(after.Column(column))
	rows, _ := partition(a.Len(), func(row int) bool {
		if a.Blank(row) || b.Blank(row) {
			return a.Blank(row) != b.Blank(row)
		}
		if a.Kind() == table.Text {
			return a.Text(row) != b.Text(row)
		}
		return a.Floats()[row] != b.Floats()[row]
	})
	return rows
}

func TestSharesAreExactAndNested(t *testing.T) {
	rows := numbered(append(sequence(100), slices.Repeat([]float64{nan}, 50)...)...)
	rapid.Check(t, func(t *rapid.T) {
		few, seed := rapid.IntRange(0, 100).Draw(t, "few"), rapid.Uint64().Draw(t, "seed")
		many := rapid.IntRange(few, 100).Draw(t, "many")
		for name, shift := range map[string]func(float64) (*table.Table, error){
			"Spike": func(share float64) (*table.Table, error) { return Spike(rows, "x", share, 5, seed) },
			"Blank": func(share float64) (*table.Table, error) { return Blank(rows, "x", share, seed) },
		} {
			small := changedRows(rows, must(shift(float64(few)/100)), "x")
			large := changedRows(rows, must(shift(float64(many)/100)), "x")
			if len(small) != few || len(large) != many {
				t.Fatalf("%s changed %d and %d cells", name, len(small), len(large))
			}
			if slices.ContainsFunc(small, func(row int) bool { return !slices.Contains(large, row) }) {
				t.Fatalf("%s: %v is not within %v", name, small, large)
			}
		}
	})
}

func TestShuffleKeepsTheValuesAndBreaksTheRelation(t *testing.T) {
	ids := sequence(10000)
	for _, share := range []float64{0, 0.3, 1} {
		x := floatsOf(must(Shuffle(numbered(ids...), "x", share, 1)), "x")
		if !slices.Equal(slices.Sorted(slices.Values(x)), ids) {
			t.Errorf("share %v changed the values", share)
		}
		if r := stat.Correlation(x, ids, nil); math.Abs(r-(1-share)) > 0.04 {
			t.Errorf("share %v leaves a correlation of %v, want %v", share, r, 1-share)
		}
	}
}

func TestBlankAndShuffleTouchOneColumnOfAnyKind(t *testing.T) {
	rows := Flights().Sample(200, 1)
	for _, column := range []string{"departure", "dest", "distance"} {
		blanked, shuffled := must(Blank(rows, column, 0.25, 1)), must(Shuffle(rows, column, 1, 1))
		blanks := blankRows(must(blanked.Column(column)))
		if len(blanks) != 50 || !slices.Equal(blanks, changedRows(rows, blanked, column)) {
			t.Errorf("Blank of %s emptied rows %v and changed %v", column, blanks, changedRows(rows, blanked, column))
		}
		for _, after := range []*table.Table{blanked, shuffled} {
			for i, c := range after.Columns() {
				was := rows.Columns()[i]
				if c.Name() != was.Name() || c.Kind() != was.Kind() {
					t.Errorf("column %d became %v %s", i, c.Kind(), c.Name())
				}
				if changed := len(changedRows(rows, after, c.Name())) > 0; changed != (c.Name() == column) {
					t.Errorf("after a shift of %s, %s changed: %v", column, c.Name(), changed)
				}
			}
		}
	}
}

func BenchmarkShifts(b *testing.B) {
	rows := Flights()
	for name, shift := range seededShifts {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(shift(rows, "distance", 1))
			}
		})
	}
}
