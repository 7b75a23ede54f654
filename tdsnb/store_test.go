package tdsnb

import (
	"bytes"
	"crypto/sha256"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tds-learning/tds/tdsnb/kernel"
	"github.com/tds-learning/tds/tdsnb/table"
)

// storedRows has a number, a blank, a category, a large category, a date and a prediction.
func storedRows(t testing.TB) *table.Table {
	rows, err := table.Read("testdata/shop.csv")
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestALoadedModelGivesTheSameVerdict(t *testing.T) {
	rows := storedRows(t)
	for name, option := range map[string]LearnOption{
		"kernel": WithSeed(1), "moments": WithMethod(Moments), "composed": WithKernel(kernel.Composed{Degrees: []int{2}}), "own": WithPrediction("guess"),
	} {
		path := filepath.Join(t.TempDir(), "shop.tdsnb")
		learned, err := Learn(rows.Head(80), "sales", option)
		if err != nil {
			t.Fatal(err)
		}
		if err := learned.Save(path); err != nil {
			t.Fatal(err)
		}
		loaded, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		if want, got := everythingSaid(t, learned, rows), everythingSaid(t, loaded, rows); got != want {
			t.Errorf("%s: loaded:\n%s\nlearned:\n%s", name, got, want)
		}
		if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("the file holds training rows, and has the mode %v", info.Mode())
		}
	}
}

func everythingSaid(t testing.TB, model *Model, rows *table.Table) string {
	verdict, err := Test(model, rows)
	if err != nil {
		t.Fatal(err)
	}
	why, err := Explain(verdict)
	if err != nil {
		t.Fatal(err)
	}
	var results strings.Builder
	if err := verdict.WriteResults(&results); err != nil {
		t.Fatal(err)
	}
	return model.String() + verdict.String() + why.String() + results.String()
}

// The files were saved in format version 1, and must never be made again. Beside them
// are the predictions that they gave then.
func TestVersion1FilesStillOpen(t *testing.T) {
	recorded, err := table.Read("testdata/v1-predictions.csv")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range recorded.Columns() {
		model, err := Load("testdata/v1-" + want.Name() + ".tdsnb")
		if err != nil {
			t.Fatal(err)
		}
		got, err := model.Predict(storedRows(t))
		if err != nil || !slices.EqualFunc(got, want.Floats(), func(a, b float64) bool { return math.Abs(a-b) < 1e-5 }) {
			t.Errorf("%s: %v: the predictions are %v", want.Name(), err, got)
		}
		// A field that is renamed would be read as empty, and so be missing here.
		file, _ := os.ReadFile("testdata/v1-" + want.Name() + ".tdsnb")
		if again, err := model.marshal(); err != nil || !bytes.Equal(again, file) {
			t.Errorf("%s: %v: saving it again gives another file, so a part was lost", want.Name(), err)
		}
		if said := everythingSaid(t, model, storedRows(t)); !strings.Contains(said, "From 80 labelled rows") {
			t.Error(said)
		}
	}
}

func TestBadModelFilesGetClearErrors(t *testing.T) {
	good, err := os.ReadFile("testdata/v1-kernel.tdsnb")
	if err != nil {
		t.Fatal(err)
	}
	flipped, newer := slices.Clone(good), slices.Clone(good)
	flipped[len(good)/2] ^= 1
	newer[headerSize-1] = 2
	for want, files := range map[string][][]byte{
		"not a tdsnb model":    {nil, []byte("a,b\n1,2\n")},
		"cut short or damaged": {good[:len(modelMagic)], good[:headerSize+5], good[:len(good)-1], flipped},
		"upgrade tdsnb":        {newer},
		"malformed":            {seal([]byte{0xa0}), seal([]byte("text"))},
	} {
		for _, file := range files {
			if _, err := readModel(bytes.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("a file of %d bytes: got %v, want %q", len(file), err, want)
			}
		}
	}
}

func TestAModelThatHoldsCodeIsNotSaved(t *testing.T) {
	model, err := Learn(storedRows(t), "sales", WithPredictor(func(rows *table.Table) ([]float64, error) { return make([]float64, rows.Len()), nil }))
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	err = model.Save(filepath.Join(folder, "m"))
	if left, _ := os.ReadDir(folder); err == nil || !strings.Contains(err.Error(), "your own code") || len(left) > 0 {
		t.Errorf("got %v, and the files %v", err, left)
	}
}

// FuzzLoad edits a payload and seals it again, so that the checksum does not stop the edit.
// Whatever loads must then be usable, or give errors.
func FuzzLoad(f *testing.F) {
	var payloads [][]byte
	for _, name := range []string{"kernel", "moments", "own"} {
		file, err := os.ReadFile("testdata/v1-" + name + ".tdsnb")
		if err != nil {
			f.Fatal(err)
		}
		payloads = append(payloads, file[headerSize:len(file)-sha256.Size])
	}
	for i := range uint32(60) {
		f.Add(uint8(i), i*2654435761, []byte{byte(i * 37)})
	}
	rows := storedRows(f).Head(20)
	f.Fuzz(func(t *testing.T, which uint8, place uint32, edit []byte) {
		payload := slices.Clone(payloads[int(which)%len(payloads)])
		copy(payload[place%uint32(len(payload)):], edit)
		model, err := readModel(bytes.NewReader(seal(payload)))
		if err != nil {
			return
		}
		verdict, err := Test(model, rows)
		if err != nil {
			return
		}
		if verdict.Accepted && !(verdict.Ceiling <= verdict.Limit) {
			t.Errorf("accepted with no ceiling: %v", verdict)
		}
		_, _ = Explain(verdict)
		_ = verdict.WriteResults(io.Discard)
	})
}
