package boost

import "math"

// slopes sums the deviance's first two derivatives in the score, over some rows.
type slopes struct{ gradient, curvature, rows float64 }

// slopesAt gives those of one row, from the root of its predicted mean.
func slopesAt(root, value float64) slopes {
	return slopes{root - value/root, (root + value/root) / 2, 1}
}

func (s *slopes) add(other slopes) {
	s.gradient, s.curvature, s.rows = s.gradient+other.gradient, s.curvature+other.curvature, s.rows+other.rows
}

func (s slopes) less(other slopes) slopes {
	return slopes{s.gradient - other.gradient, s.curvature - other.curvature, s.rows - other.rows}
}

// step is Newton's, with one row's worth of ridge.
func (s slopes) step() float64 { return -s.gradient / (s.curvature + 1) }

func (s slopes) gain() float64 { return -s.gradient * s.step() }

type histogram [bins]slopes

// bestSplit returns the last bin of the left side. With no split worth making, that is every bin.
func (h *histogram) bestSplit(smallest float64) (bin uint8, gain float64) {
	var all, left slopes
	for _, s := range h {
		all.add(s)
	}
	bin = bins - 1
	for b, s := range h {
		if left.add(s); s.rows > 0 && left.rows >= smallest && all.rows-left.rows >= smallest {
			if better := left.gain() + all.less(left).gain() - all.gain(); better > gain {
				bin, gain = uint8(b), better
			}
		}
	}
	return bin, gain
}

// smallestLeaf has enough rows to show a doubled loss, and is no wider than a bin.
func smallestLeaf(rows int) float64 { return max(20, float64(rows)/100) }

// fit grows trees on some of the binned rows.
func fit(binned [][]uint8, y []float64, rows []int) []tree {
	fitted, inputs := make([]tree, trees), len(binned[0])
	roots, nodes, own := make([]float64, len(rows)), make([]int, len(rows)), make([]slopes, len(rows))
	for k := range roots {
		roots[k] = 1
	}
	histograms := make([]histogram, (leaves-1)*inputs)
	of := func(node int) []histogram { return histograms[node*inputs:][:inputs] }
	for t := range fitted {
		grown := &fitted[t]
		clear(nodes)
		clear(histograms)
		for k, row := range rows {
			own[k] = slopesAt(roots[k], y[row])
		}
		for first := 0; first < leaves-1; first = 2*first + 1 {
			for k, row := range rows {
				if node := nodes[k]; node == 0 || node%2 == 1 { // a right child is its parent less the left one
					h := of(node)
					for j, bin := range binned[row] {
						h[j][bin%bins].add(own[k])
					}
				}
			}
			for node := first; node <= 2*first; node++ {
				if node > 0 && node%2 == 0 {
					subtract(of(node), of(node/2-1), of(node-1))
				}
				grown.split(node, of(node), smallestLeaf(len(rows)))
			}
			for k, row := range rows {
				node := nodes[k]
				if nodes[k] = 2*node + 1; binned[row][grown.inputs[node]] > grown.bins[node] {
					nodes[k]++
				}
			}
		}
		var sums [leaves]slopes
		var factors [leaves]float64
		for k, node := range nodes {
			sums[node-(leaves-1)].add(own[k])
		}
		for leaf, sum := range sums {
			grown.values[leaf] = rate * sum.step()
			factors[leaf] = math.Exp(grown.values[leaf] / 2)
		}
		for k, node := range nodes {
			roots[k] *= factors[node-(leaves-1)]
		}
	}
	return fitted
}

func subtract(dst, parent, sibling []histogram) {
	for j := range dst {
		for b := range bins {
			dst[j][b] = parent[j][b].less(sibling[j][b])
		}
	}
}

func (t *tree) split(node int, histograms []histogram, smallest float64) {
	var most float64
	t.bins[node] = bins - 1
	for j := range histograms {
		if bin, gain := histograms[j].bestSplit(smallest); gain > most {
			t.inputs[node], t.bins[node], most = uint8(j), bin, gain
		}
	}
}
