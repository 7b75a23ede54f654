package parallel

import (
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
)

func TestNestedBlocksVisitEachIndexOnce(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		n, size := rapid.IntRange(0, 200).Draw(t, "n"), rapid.IntRange(1, 50).Draw(t, "size")
		visits := make([]atomic.Int32, n)
		Blocks(n, size, func(lo, hi int) {
			For(hi-lo, func(i int) { visits[lo+i].Add(1) })
		})
		for i := range visits {
			if got := visits[i].Load(); got != 1 {
				t.Fatalf("index %d was visited %d times", i, got)
			}
		}
	})
}
