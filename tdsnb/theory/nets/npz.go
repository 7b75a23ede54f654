package nets

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
	"codeberg.org/sbinet/npyio/npz"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"
)

// Arrays are the contents of a file from NumPy's savez or savez_compressed.
type Arrays struct {
	path   string
	names  []string
	arrays map[string]array
}

type array struct {
	shape  []int
	values []float64 // last axis fastest
	texts  []string  // in place of values
	err    error     // why it holds no weights; reported only if it is asked for
}

// ReadNPZ reads a .npz file of up to 1 GB, unpacked. Weights must be float32 or
// float64. Arrays of objects are never decoded, so no pickle is opened.
func ReadNPZ(path string) (*Arrays, error) {
	file, err := npz.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; save weights with numpy.savez", err)
	}
	defer file.Close()
	a := &Arrays{path: path, arrays: map[string]array{}}
	room := int64(8 * maxWeights)
	for _, key := range file.Keys() {
		data, err := readEntry(file, key, room)
		if err != nil {
			return nil, fmt.Errorf("%s: cannot read %q: %w", path, key, err)
		}
		room -= int64(len(data))
		name := strings.TrimSuffix(key, ".npy")
		a.names, a.arrays[name] = append(a.names, name), decode(data)
	}
	return a, nil
}

func readEntry(file *npz.Reader, key string, room int64) ([]byte, error) {
	entry, err := file.Open(key)
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	data, err := io.ReadAll(io.LimitReader(entry, room+1))
	if int64(len(data)) > room {
		return nil, errors.New("the file unpacks to more than the limit of 1 GB")
	}
	return data, err
}

func decode(data []byte) (a array) {
	damaged := array{err: errors.New("is not a whole NumPy array")}
	// npyio slices the header without checking its length.
	defer func() {
		if recover() != nil {
			a = damaged
		}
	}()
	// Version 3 differs from 2 only in allowing UTF-8 in the header, and npyio stops at 2.
	if major := &data[len(npy.Magic)]; *major >= 2 {
		if *major == 3 {
			*major = 2
		}
		if header := binary.LittleEndian.Uint32(data[len(npy.Magic)+2:]); int64(header) > int64(len(data)) {
			return damaged // before npyio allocates that much
		}
	}
	rest := bytes.NewReader(data)
	reader, err := npy.NewReader(rest)
	if err != nil {
		return damaged
	}
	about := reader.Header.Descr
	kind := strings.Trim(about.Type, "'<>=")
	width, isFloat := map[string]int{"f4": 4, "f8": 8}[kind]
	if !isFloat {
		a.err = fmt.Errorf("has type %s; save it as float32 or float64", about.Type)
		if _, err := fmt.Sscanf(kind, "U%d", &width); err != nil {
			return a
		}
		width *= 4 // UTF-32
	}
	// npyio takes data that ends early for complete.
	length := float64(width)
	for _, size := range about.Shape {
		length *= float64(size)
	}
	if length == 0 || length != float64(rest.Len()) {
		return damaged
	}
	a.shape = about.Shape
	switch {
	case !isFloat:
		a.texts = make([]string, rest.Len()/width)
		for i := 0; i < len(a.texts) && err == nil; i++ {
			err = reader.Read(&a.texts[i])
		}
	case width == 8:
		err = reader.Read(&a.values)
	default:
		var narrow []float32
		err = reader.Read(&narrow)
		for _, v := range narrow {
			a.values = append(a.values, float64(v))
		}
	}
	if err != nil {
		return damaged
	}
	if about.Fortran && isFloat && len(a.shape) > 1 {
		a.values = lastAxisFastest(a.values, a.shape)
	}
	return a
}

// lastAxisFastest reorders values that are listed with the first axis fastest.
func lastAxisFastest(values []float64, shape []int) []float64 {
	reversed, at, ordered := slices.Clone(shape), make([]int, len(shape)), make([]float64, len(values))
	slices.Reverse(reversed)
	for i, v := range values {
		slices.Reverse(combin.SubFor(at, i, reversed))
		ordered[combin.IdxFor(at, shape)] = v
	}
	return ordered
}

// Values returns an array's entries, last axis fastest, as a filter takes them.
func (a *Arrays) Values(name string) ([]float64, error) {
	found, err := a.find(name)
	return slices.Clone(found.values), err
}

func (a *Arrays) find(name string) (array, error) {
	found, ok := a.arrays[name]
	if !ok {
		return array{}, fmt.Errorf("%s has no array %q; it has %q", a.path, name, a.names)
	}
	if found.err != nil {
		return array{}, fmt.Errorf("%s: array %q %w", a.path, name, found.err)
	}
	return found, checkVector(fmt.Sprintf("%s: the values of %q", a.path, name), found.values)
}

// A Layer names the arrays of one layer. Bias may be empty.
type Layer struct{ Weights, Bias string }

// Network builds a network from the named layers, first layer first. Matrices
// may have a row for each unit, as PyTorch keeps them, or a column, as
// scikit-learn and Keras do: only one of the two readings can end in a single
// output. The last layer's weights may be a plain vector.
func (a *Arrays) Network(activation Activation, layers ...Layer) (*Network, error) {
	return a.network(layers, func(byRow, byColumn []mat.Matrix) (*Network, error) { return eitherWay(activation, byRow, byColumn) })
}

// network reads the layers' matrices both ways, for build to choose from.
func (a *Arrays) network(layers []Layer, build func(byRow, byColumn []mat.Matrix) (*Network, error)) (*Network, error) {
	if len(layers) == 0 {
		return nil, fmt.Errorf("name each layer's arrays; %s has %q", a.path, a.names)
	}
	byRow, byColumn := make([]mat.Matrix, len(layers)), make([]mat.Matrix, len(layers))
	biases := make([][]float64, len(layers))
	for i, layer := range layers {
		w, err := a.find(layer.Weights)
		switch {
		case err != nil:
			return nil, err
		case len(w.shape) == 2:
			byRow[i] = mat.NewDense(w.shape[0], w.shape[1], w.values)
			byColumn[i] = byRow[i].T()
		case len(w.shape) == 1 && i == len(layers)-1:
			byRow[i] = mat.NewDense(1, w.shape[0], w.values)
			byColumn[i] = byRow[i]
		default:
			return nil, fmt.Errorf("%s: array %q has shape %v, but a layer's weights are a matrix", a.path, layer.Weights, w.shape)
		}
		if layer.Bias != "" {
			if biases[i], err = a.Values(layer.Bias); err != nil {
				return nil, err
			}
		}
	}
	n, err := build(byRow, byColumn)
	if err == nil {
		n, err = n.WithBiases(biases...)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a.path, err)
	}
	return n, nil
}

// eitherWay returns the network of whichever reading fits.
func eitherWay(activation Activation, byRow, byColumn []mat.Matrix) (*Network, error) {
	n, err := New(activation, byRow...)
	other, otherErr := New(activation, byColumn...)
	switch {
	case n == nil && otherErr == nil:
		return other, nil
	case n != nil && otherErr == nil && !slices.EqualFunc(byRow, byColumn, mat.Equal):
		return nil, errors.New("the matrices fit whether their rows or their columns are the units; save the last layer as a matrix, 1×n for rows or n×1 for columns")
	}
	return n, err
}
