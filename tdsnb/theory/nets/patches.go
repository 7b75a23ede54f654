package nets

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
)

// Patches are the set Φ of a convolutional layer: for each unit, the inputs
// that its filter meets.
type Patches struct {
	inputs    int
	positions [][]int
	axes      []Axis
	overlap   int
}

// An Axis is one dimension of an input tensor, and how a filter moves along it.
// Channels are an axis whose Window is its Size.
type Axis struct {
	Size, Window int
	Stride       int // zero means 1
}

// Slide returns the patches of a window that slides over a tensor, without
// padding: one axis for a signal, two for an image. Tensors, filters and the
// patches themselves are listed as NumPy lists them, last axis fastest.
func Slide(axes ...Axis) (*Patches, error) {
	if len(axes) == 0 {
		return nil, errors.New("patches need at least one axis")
	}
	axes = slices.Clone(axes)
	var sizes, windows, stops []int
	inputs, entries := 1.0, 1.0
	for i := range axes {
		a := &axes[i]
		if a.Window < 1 || a.Window > a.Size || a.Stride < 0 {
			return nil, fmt.Errorf("axis %d has size %d, window %d and stride %d; the window must be from 1 to the size, and the stride positive",
				i+1, a.Size, a.Window, a.Stride)
		}
		a.Stride = max(a.Stride, 1)
		sizes, windows, stops = append(sizes, a.Size), append(windows, a.Window), append(stops, (a.Size-a.Window)/a.Stride+1)
		inputs *= float64(a.Size)
		entries *= float64(a.Window) * float64(stops[i])
	}
	if most := max(inputs, entries); most > maxWeights {
		return nil, fmt.Errorf("these patches span %.3g entries; the limit is %d", most, maxWeights)
	}
	var offsets []int
	for _, within := range combin.Cartesian(windows) {
		offsets = append(offsets, combin.IdxFor(within, sizes))
	}
	var positions [][]int
	for _, corner := range combin.Cartesian(stops) {
		for i, a := range axes {
			corner[i] *= a.Stride
		}
		patch, base := slices.Clone(offsets), combin.IdxFor(corner, sizes)
		for i := range patch {
			patch[i] += base
		}
		positions = append(positions, patch)
	}
	p, err := NewPatches(int(inputs), positions)
	if err != nil {
		return nil, err
	}
	p.axes = axes
	return p, nil
}

// NewPatches returns patches of any form. Each lists the same number of
// distinct inputs, counted from 0, in the order of the filter's weights.
func NewPatches(inputs int, positions [][]int) (*Patches, error) {
	if inputs < 1 || inputs > maxWeights || len(positions) == 0 || len(positions[0]) == 0 {
		return nil, fmt.Errorf("patches need from 1 to %d inputs, and at least one patch that is not empty", maxWeights)
	}
	p := &Patches{inputs: inputs}
	uses, lastUser := make([]int, inputs), make([]int, inputs)
	for j, patch := range positions {
		if len(patch) != len(positions[0]) {
			return nil, fmt.Errorf("patch %d has %d inputs, but the first has %d; they share one filter", j+1, len(patch), len(positions[0]))
		}
		for _, at := range patch {
			if at < 0 || at >= inputs || lastUser[at] == j+1 {
				return nil, fmt.Errorf("patch %d lists input %d; it must list distinct inputs from 0 to %d", j+1, at, inputs-1)
			}
			uses[at]++
			lastUser[at] = j + 1
		}
		p.positions = append(p.positions, slices.Clone(patch))
	}
	p.overlap = slices.Max(uses)
	return p, nil
}

// Inputs returns d, the length of an input row.
func (p *Patches) Inputs() int { return p.inputs }

// Len returns n, the number of patches and so of hidden units.
func (p *Patches) Len() int { return len(p.positions) }

// Size returns the number of inputs in a patch, which is the filter's length.
func (p *Patches) Size() int { return len(p.positions[0]) }

// Patch returns the inputs of patch j.
func (p *Patches) Patch(j int) []int { return slices.Clone(p.positions[j]) }

// Axes returns what [Slide] was given, or nil for patches of another form.
func (p *Patches) Axes() []Axis { return slices.Clone(p.axes) }

// Overlap returns O_Φ, the most patches that any one input is in.
func (p *Patches) Overlap() int { return p.overlap }

// Radius returns the largest Euclidean norm of a patch of a row of x, which is
// the radius that Theorem 7 uses.
func (p *Patches) Radius(x *mat.Dense) (float64, error) {
	if err := CheckInputs(x, p.inputs); err != nil {
		return 0, err
	}
	radius, values := 0.0, make([]float64, p.Size())
	for i := range dense.Len(x) {
		for j := range p.positions {
			radius = max(radius, floats.Norm(p.gather(values, j, x.RawRowView(i)), 2))
		}
	}
	return radius, nil
}

// gather sets dst to patch j of the row, and returns it.
func (p *Patches) gather(dst []float64, j int, row []float64) []float64 {
	for k, at := range p.positions[j] {
		dst[k] = row[at]
	}
	return dst
}

// exactPatches is the most patches whose spectral norm is computed exactly.
// Their eigenvalues take about a second.
const exactPatches = 1024

// norms returns the norms of the matrix that repeats the filter on each patch.
func (p *Patches) norms(filter []float64) Norms {
	n, length := float64(p.Len()), floats.Norm(filter, 2)
	norms := Norms{Frobenius: math.Sqrt(n) * length, Row: length, Sum: n * floats.Norm(filter, 1)}
	switch {
	case !positive(norms.Frobenius):
		norms.Spectral = norms.Frobenius
	case p.Len() <= exactPatches:
		norms.Spectral = norms.Frobenius * rootOfTop(p.gram(filter, norms.Frobenius))
	default:
		// Schur's test, and Cauchy–Schwarz on each patch, are both upper bounds.
		columnSums := make([]float64, p.inputs)
		for _, patch := range p.positions {
			for k, at := range patch {
				columnSums[at] += math.Abs(filter[k])
			}
		}
		schur := math.Sqrt(floats.Norm(filter, 1) * floats.Max(columnSums))
		norms.Spectral = min(schur, math.Sqrt(float64(p.overlap))*length)
	}
	return norms
}

// gram returns WWᵀ/scale², without forming W.
func (p *Patches) gram(filter []float64, scale float64) *mat.Dense {
	type entry struct {
		patch  int
		weight float64
	}
	columns := make([][]entry, p.inputs)
	for j, patch := range p.positions {
		for k, at := range patch {
			if filter[k] != 0 {
				columns[at] = append(columns[at], entry{j, filter[k] / scale})
			}
		}
	}
	gram := mat.NewDense(p.Len(), p.Len(), nil)
	for _, column := range columns {
		for _, a := range column {
			row := gram.RawRowView(a.patch)
			for _, b := range column {
				row[b.patch] += a.weight * b.weight
			}
		}
	}
	return gram
}
