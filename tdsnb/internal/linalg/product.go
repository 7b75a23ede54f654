package linalg

// Every matrix product runs through the driver in this file, which follows the
// layering of Goto and van de Geijn, "Anatomy of High-Performance Matrix
// Multiplication" (2008). The inner dimension, or depth, is cut into slabs. For
// each slab, b is packed once, and the cores share out blocks of dst. Within a
// block, a few rows of a stay in the first-level cache while the packed panels
// of b stream past them from the second.
//
// All cuts depend on the shapes alone, so each sum is taken in the same order
// on any number of cores.

import "github.com/tds-learning/tds/tdsnb/internal/parallel"

const (
	// slabDepth makes eight rows of a 16 KB, half of a small first-level cache.
	slabDepth = 256
	// blockCols makes a block of packed b 384 KB, which most second-level caches hold.
	blockCols = 192
	// blockRows is enough rows to repay loading a block of b.
	blockRows = 128
	// tilePanels is how many panels the vector kernels multiply at once.
	tilePanels = 3
	// taskWork is how many multiplications are worth waking another core for.
	taskWork = 1 << 21

	// A result of at most smallResult entries has too few blocks to share out, so
	// its depth is split instead: into at most maxParts, of partDepth or more.
	smallResult = 384 * 384
	partDepth   = 4 * slabDepth
	maxParts    = 16
)

// form names a structure that lets a product skip half of its work.
type form int

const (
	general     form = iota
	gram             // a is bᵀ, and only the upper triangle of dst matters
	upperFactor      // b is upper triangular
)

// product describes dst = alpha·a·b, or dst += alpha·a·b if add is set.
type product struct {
	dst, a, b view
	alpha     float64
	add       bool
	form      form
}

func (p product) run() {
	mustMatch(p.dst.rows, p.a.rows)
	mustMatch(p.dst.cols, p.b.cols)
	mustMatch(p.a.cols, p.b.rows)
	switch depth, entries := p.b.rows, p.dst.rows*p.dst.cols; {
	case entries == 0:
	case depth == 0 && !p.add:
		for i := range p.dst.rows {
			clear(p.dst.row(i))
		}
	case depth >= 2*partDepth && entries <= smallResult && p.form != upperFactor:
		p.runInParts(max(partDepth, roundUp(ceilDiv(depth, maxParts), slabDepth)))
	default:
		p.runDepths(0, depth)
	}
}

// runInParts gives each range of depths a result of its own, and adds them in order.
func (p product) runInParts(size int) {
	rows, cols := p.dst.rows, p.dst.cols
	results := make([]*[]float64, ceilDiv(p.b.rows, size))
	parallel.Blocks(p.b.rows, size, func(lo, hi int) {
		part := p
		if lo > 0 {
			results[lo/size] = borrow(rows * cols)
			part.dst, part.add = view{*results[lo/size], rows, cols, cols, 1}, false
		}
		part.runDepths(lo, hi)
	})
	for _, result := range results[1:] {
		for i := range rows {
			first := p.firstColumn(i)
			active.axpy(p.dst.row(i)[first:], 1, (*result)[i*cols+first:(i+1)*cols])
		}
		release(result)
	}
}

// firstColumn returns the first column of dst that matters in row i.
func (p product) firstColumn(i int) int {
	if p.form == gram {
		return i
	}
	return 0
}

// runDepths takes the sum over the depths in [lo, hi) only.
func (p product) runDepths(lo, hi int) {
	packed := borrow(packedSize(min(slabDepth, hi-lo), p.b.cols))
	defer release(packed)
	for ; lo < hi; lo += slabDepth {
		end := min(lo+slabDepth, hi)
		s := slab{product: p, packed: *packed}
		left := 0
		if p.form == upperFactor {
			left = lo
		}
		s.dst = p.dst.slice(0, p.dst.rows, left, p.dst.cols)
		s.a = p.a.slice(0, p.a.rows, lo, end)
		s.b = p.b.slice(lo, end, left, p.b.cols)
		s.multiply()
		p.add = true
	}
}

// slab is a product of at most slabDepth, with room for its packed b.
type slab struct {
	product
	packed []float64
}

func (s *slab) multiply() {
	rows, cols, depth := s.dst.rows, s.dst.cols, s.b.rows
	parallel.Blocks(cols, roundUp(taskEntries/depth, active.lanes), func(lo, hi int) {
		pack(s.panel(lo), s.b.slice(0, depth, lo, hi))
	})
	// A shallow slab takes wider blocks, for the same room in the cache.
	width := blockCols * (slabDepth / depth)
	down := ceilDiv(rows, blockRows)
	perTask := ceilDiv(taskWork, min(blockRows, rows)*min(width, cols)*depth)
	parallel.Blocks(down*ceilDiv(cols, width), perTask, func(lo, hi int) {
		for block := lo; block < hi; block++ {
			top, left := block%down*blockRows, block/down*width
			s.multiplyBlock(top, min(top+blockRows, rows), left, min(left+width, cols))
		}
	})
}

// panel returns packed b from column j on, where j is a multiple of the lanes.
func (s *slab) panel(j int) []float64 { return s.packed[j/active.lanes*panelSize(s.b.rows):] }

func (s *slab) multiplyBlock(top, bottom, left, right int) {
	lanes, depth := active.lanes, s.b.rows
	scratch := borrow(lanes*lanes + packedSize(depth, blockRows))
	defer release(scratch)
	edge, packedA := (*scratch)[:lanes*lanes], (*scratch)[lanes*lanes:]

	// The kernel reads whole strips of a where they lie, if its rows are
	// contiguous. Rows from packFrom on need a copy.
	packFrom := top
	if s.a.colStep == 1 {
		packFrom = bottom - (bottom-top)%lanes
	}
	if s.form == gram {
		packFrom, packedA = top, s.panel(top)
	} else if packFrom < bottom {
		pack(packedA, s.a.slice(packFrom, bottom, 0, depth).transposed())
	}

	for i := top; i < bottom && s.firstColumn(i) < right; i += lanes {
		end := min(i+lanes, bottom)
		a := s.a.slice(i, end, 0, depth)
		if i >= packFrom {
			a.data, a.rowStep, a.colStep = packedA[(i-packFrom)/lanes*panelSize(depth):], 1, lanes
		}
		j := max(left, s.firstColumn(i))
		// Near the diagonal of a triangular b, each tile stops at its own depth.
		for tile := tilePanels * lanes; s.form == upperFactor && j+tile < min(depth, right); j += tile {
			s.multiplyStrip(a.slice(0, a.rows, 0, j+tile), i, j, j+tile, edge)
		}
		s.multiplyStrip(a, i, j, right, edge)
	}
}

// multiplyStrip computes columns [left, right) of the rows of dst that start at
// top. Panels that stick out of dst go by way of edge, a square of the lanes.
func (s *slab) multiplyStrip(a view, top, left, right int, edge []float64) {
	lanes, size := active.lanes, panelSize(s.b.rows)
	if whole := (right - left) / lanes; whole > 0 && a.rows == lanes {
		active.strip(s.dst.from(top, left), s.dst.rowStep, a.data, a.rowStep, a.colStep, s.panel(left), size, whole, a.cols, s.alpha, s.add)
		left += whole * lanes
	}
	for ; left < right; left += lanes {
		active.strip(edge, lanes, a.data, a.rowStep, a.colStep, s.panel(left), size, 1, a.cols, s.alpha, false)
		for i := range a.rows {
			out := s.dst.from(top+i, left)[:min(lanes, right-left)]
			if s.add {
				axpyPlain(out, 1, edge[i*lanes:][:len(out)])
			} else {
				copy(out, edge[i*lanes:])
			}
		}
	}
}
