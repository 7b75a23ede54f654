// Package parallel spreads independent pieces of work over the cores.
//
// Callers cut work into pieces whose bounds depend on the input alone, and
// combine the results in the pieces' order. The outcome is then the same, bit
// for bit, on any number of cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// helpers counts the goroutines that For has started and that are still at
// work. A nested loop finds the cores taken, and runs inline.
var helpers atomic.Int64

// For calls do(i) once for each i in [0, n), and returns when all are done.
func For(n int, do func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			do(int(i))
		}
	}
	var running sync.WaitGroup
	for range n - 1 {
		if helpers.Add(1) >= int64(runtime.GOMAXPROCS(0)) {
			helpers.Add(-1)
			break
		}
		running.Go(func() {
			defer helpers.Add(-1)
			work()
		})
	}
	work()
	running.Wait()
}

// Blocks calls do(lo, hi) for consecutive ranges of at most size that cover [0, n).
func Blocks(n, size int, do func(lo, hi int)) {
	For((n+size-1)/size, func(i int) { do(i*size, min(n, (i+1)*size)) })
}
