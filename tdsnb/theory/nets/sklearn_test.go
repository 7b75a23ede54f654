package nets

import (
	"errors"
	"slices"
	"testing"

	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/table"
)

// The files are written by scikit-learn, from write.py beside them.
func trained(name string) string { return "testdata/sklearn/" + name + ".npz" }

func TestModelsPredictWhatScikitLearnDid(t *testing.T) {
	for name, shape := range map[string]string{
		"relu": "2 → 6 → 1, ReLU", "version3": "2 → 6 → 1, ReLU", "deep": "2 → 8 → 4 → 1, ReLU",
		"tanh": "2 → 2 → 2 → 1, tanh", "logistic": "2 → 1 → 1, sigmoid", "unscaled": "2 → 2 → 1, identity",
	} {
		m, arrays := must(ReadModel(trained(name))), must(ReadNPZ(trained(name)))
		x := mat.NewDense(5, 2, must(arrays.Values("rows")))
		// Columns match by name, in any order and among others.
		rows := must(table.New(table.Numbers("Rooms", mat.Col(nil, 1, x)), table.Texts("street", make([]string, 5)), table.Numbers("área", mat.Col(nil, 0, x))))
		got, want := must(m.Predict(rows)), must(arrays.Values("predictions"))
		if !floats.EqualApprox(got, want, 1e-12) || m.Network.String() != shape || !slices.Equal(m.Columns(), []string{"área", "rooms"}) {
			t.Errorf("%s: %v on %q gives %v, want %v", name, m.Network, m.Columns(), got, want)
		}
	}
}

// renamed reads a copy of the ReLU network whose arrays have other names, or are
// left out for an empty one.
func renamed(t *testing.T, names map[string]string) error {
	original := must(zip.OpenReader(trained("relu")))
	defer original.Close()
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, entry := range original.File {
		name := entry.Name[:len(entry.Name)-len(".npy")]
		if other, ok := names[name]; ok {
			name = other
		}
		if name != "" {
			must(io.Copy(must(archive.Create(name+".npy")), must(entry.Open())))
		}
	}
	path := filepath.Join(t.TempDir(), "net.npz")
	if err := errors.Join(archive.Close(), os.WriteFile(path, file.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	return errorOf(ReadModel(path))
}

func TestBadModelFilesSayWhy(t *testing.T) {
	if err := renamed(t, map[string]string{"rows": "", "predictions": ""}); err != nil {
		t.Errorf("the check is optional, yet: %v", err)
	}
	refuses(t, map[string]error{
		"poisson.npz: the network gives":   errorOf(ReadModel(trained("poisson"))),
		"uncentred.npz: the network gives": errorOf(ReadModel(trained("uncentred"))),
		"and Python gave":                  renamed(t, map[string]string{"mean": "", "scale": ""}),
		`has an array "std"`:               renamed(t, map[string]string{"scale": "std"}),
		"3 unnamed arrays":                 renamed(t, map[string]string{"arr_3": ""}),
		"columns=list(X.columns)":          renamed(t, map[string]string{"columns": ""}),
		`the activation ["área" "rooms"]`:  renamed(t, map[string]string{"columns": "activation", "activation": "columns"}),
		"must come together":               renamed(t, map[string]string{"rows": ""}),
		"one number each":                  renamed(t, map[string]string{"mean": "target_mean", "target_mean": "mean"}),
		"net.npz: the network takes 2":     renamed(t, map[string]string{"mean": "", "target_mean": "mean"}),
		`"columns" has type '<U5'`:         errorOf(must(ReadNPZ(trained("relu"))).Values("columns")),
	})
}
