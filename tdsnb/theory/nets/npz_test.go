package nets

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"codeberg.org/sbinet/npyio/npy"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// The file is written by NumPy, from testdata/weights.py.
func saved() *Arrays { return must(ReadNPZ("testdata/weights.npz")) }

func TestSavedNetworksAgreeWithNumPy(t *testing.T) {
	arrays := saved()
	x, want := mat.NewDense(5, 3, must(arrays.Values("x"))), must(arrays.Values("y"))
	for _, names := range [][2]string{
		{"first", "second"}, {"first_by_column", "second_by_column"}, {"first_fortran", "second_vector"}, {"first_by_column", "second_vector"},
	} {
		n := must(arrays.Network(ReLU(), Layer{names[0], "first_bias"}, Layer{names[1], "second_bias"}))
		if got := must(n.Predict(x)); !floats.EqualApprox(got, want, 1e-6) {
			t.Errorf("%v: got %v, want %v", names, got, want)
		}
		near(t, "spectral", n.Norms(0).Spectral, must(arrays.Values("spectral"))[0], 1e-6)
	}
}

func TestStridedImageAgreesWithNumPy(t *testing.T) {
	arrays := saved()
	c := must(NewPooled(Identity(), must(Slide(Axis{7, 3, 2}, Axis{6, 2, 3})), must(arrays.Values("kernel")), MaxPooling))
	got := must(c.Hidden(mat.NewDense(1, 42, must(arrays.Values("image"))))).RawRowView(0)
	if want := must(arrays.Values("convolved")); !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBadArraysSayWhy(t *testing.T) {
	arrays := saved()
	network := func(first, second string) error {
		return errorOf(arrays.Network(ReLU(), Layer{Weights: first}, Layer{Weights: second}))
	}
	refuses(t, map[string]error{
		"numpy.savez":                       errorOf(ReadNPZ("testdata/weights.py")),
		"name each layer":                   errorOf(arrays.Network(ReLU())),
		`weights.npz has no array "fc1"`:    network("fc1", "second"),
		`"holed" hold NaN at position 2`:    network("first", "holed"),
		`"counts" has type '<i8'`:           network("counts", "second"),
		`"objects" has type '|O'`:           network("objects", "second"),
		`"first_bias" has shape [4]`:        network("first_bias", "second"),
		"weights.npz: layer 2 takes 4":      network("x", "second"),
		"whether their rows or their colum": network("square", "second_vector"),
	})
}

func TestEveryCutOfAnArrayIsRefused(t *testing.T) {
	var whole, file bytes.Buffer
	if err := npy.Write(&whole, []float64{1, 2, 3}); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "cut.npz")
	for length := range whole.Len() {
		file.Reset()
		archive := zip.NewWriter(&file)
		must(must(archive.Create("w.npy")).Write(whole.Bytes()[:length]))
		if err := archive.Close(); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
		refuses(t, map[string]error{"is not a whole NumPy array": errorOf(must(ReadNPZ(path)).Values("w"))})
	}
}
