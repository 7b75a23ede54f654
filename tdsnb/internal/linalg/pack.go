package linalg

import (
	"math/bits"
	"sync"
)

// panelSize is the distance between packed panels of the given depth. The
// spare cache line keeps neighbouring panels out of each other's cache sets.
func panelSize(depth int) int { return depth*active.lanes + cacheLine }

// packedSize is the room that pack needs for a matrix of the given shape.
func packedSize(depth, cols int) int { return ceilDiv(cols, active.lanes) * panelSize(depth) }

// pack cuts src into panels that are active.lanes columns wide, and lays each
// one out row after row, in the order that the strip kernel reads. It fills the
// last panel with zeros.
func pack(dst []float64, src view) {
	lanes, size := active.lanes, panelSize(src.rows)
	if src.cols%lanes != 0 {
		clear(dst[src.cols/lanes*size:][:size])
	}
	done := 0
	if src.colStep == 1 && src.cols >= lanes {
		active.pack(dst, size, src.data, src.rowStep, src.cols/lanes, src.rows)
		done = src.cols / lanes * lanes
	}
	// Columns that lie in a row are read four at a time, so that the writes are contiguous too.
	for ; src.rowStep == 1 && lanes%4 == 0 && done+4 <= src.cols; done += 4 {
		a, b, c, d := src.from(0, done)[:src.rows], src.from(0, done+1)[:src.rows], src.from(0, done+2)[:src.rows], src.from(0, done+3)[:src.rows]
		out := dst[done/lanes*size+done%lanes:]
		for p := range a {
			four := (*[4]float64)(out[p*lanes:])
			four[0], four[1], four[2], four[3] = a[p], b[p], c[p], d[p]
		}
	}
	for j := done; j < src.cols; j++ {
		column, out := src.from(0, j), dst[j/lanes*size+j%lanes:]
		for p := range src.rows {
			out[p*lanes] = column[p*src.rowStep]
		}
	}
}

// cacheLine is the number of float64 values in a cache line.
const cacheLine = 8

// buffers[i] pools slices of 2^i values. The allocator aligns those of a cache
// line or more to a cache line, which the kernels like but do not need.
var buffers [bits.UintSize]sync.Pool

// borrow returns at least n values, n ≥ 1, with arbitrary contents.
func borrow(n int) *[]float64 {
	class := bits.Len(uint(n - 1))
	if buffer, ok := buffers[class].Get().(*[]float64); ok {
		return buffer
	}
	return new(make([]float64, 1<<class))
}

func release(buffer *[]float64) { buffers[bits.Len(uint(len(*buffer)-1))].Put(buffer) }
