package modelfile_test

import (
	"bytes"
	"crypto/sha256"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/explain"
	"github.com/tds-learning/tds/tdsnb/internal/modelfile"
	"github.com/tds-learning/tds/tdsnb/internal/pass"
	"github.com/tds-learning/tds/tdsnb/table"
)

func TestBadModelFilesGetClearErrors(t *testing.T) {
	good, err := os.ReadFile("../../testdata/v1-kernel.tdsnb")
	if err != nil {
		t.Fatal(err)
	}
	flipped, newer := slices.Clone(good), slices.Clone(good)
	flipped[len(good)/2] ^= 1
	newer[modelfile.HeaderSize-1] = modelfile.Version + 1
	for want, files := range map[string][][]byte{
		"not a tdsnb model":    {nil, []byte("a,b\n1,2\n")},
		"cut short or damaged": {good[:modelfile.HeaderSize-4], good[:modelfile.HeaderSize+5], good[:len(good)-1], flipped},
		"upgrade tdsnb":        {newer},
		"malformed":            {modelfile.Seal(1, []byte{0xa0}), modelfile.Seal(1, []byte("text"))},
	} {
		for _, file := range files {
			if _, err := modelfile.Read(bytes.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("a file of %d bytes: got %v, want %q", len(file), err, want)
			}
		}
	}
}

// FuzzLoad edits a payload and seals it again, so that the checksum does not stop the edit.
// Whatever loads must then be usable, or give errors.
func FuzzLoad(f *testing.F) {
	var payloads [][]byte
	for _, name := range []string{"kernel", "moments", "own"} {
		file, err := os.ReadFile("../../testdata/v1-" + name + ".tdsnb")
		if err != nil {
			f.Fatal(err)
		}
		payloads = append(payloads, file[modelfile.HeaderSize:len(file)-sha256.Size])
	}
	for i := range uint32(60) {
		f.Add(uint8(i), i*2654435761, []byte{byte(i * 37)})
	}
	rows, err := table.Read("../../testdata/shop.csv")
	if err != nil {
		f.Fatal(err)
	}
	rows = rows.Head(20)
	f.Fuzz(func(t *testing.T, which uint8, place uint32, edit []byte) {
		payload := slices.Clone(payloads[int(which)%len(payloads)])
		copy(payload[place%uint32(len(payload)):], edit)
		model, err := modelfile.Read(bytes.NewReader(modelfile.Seal(1, payload)))
		if err != nil {
			return
		}
		test := &pass.Test{Model: model, Settings: ceiling.Settings{Confidence: 0.95, Limit: 1.5 * model.Baseline}}
		outcome, err := test.Run(t.Context(), rows, nil)
		if err != nil {
			return
		}
		if v := outcome.Verdict; v.Status == ceiling.Accepted && !(v.Value() <= test.Settings.Limit) {
			t.Errorf("accepted with no ceiling: %v", v)
		}
		_, _ = explain.Tested{Test: test, Outcome: outcome, Batch: rows}.Explain(t.Context())
		_ = explain.EachResult(t.Context(), test, rows, pass.Division{}, map[string]*pass.Outcome{"": outcome}, nil, table.NewWriter(io.Discard).Write)
	})
}
