package tdsnb

import (
	"bytes"
	"crypto/sha256"

	"github.com/fxamacker/cbor/v2"

	"github.com/tds-learning/tds/tdsnb/internal/notebook"
	"github.com/tds-learning/tds/tdsnb/table"
)

// Every notebook cell is a new process, which runs the top-level variables again.
// So in a notebook, results are remembered under all that decides them. A call that
// holds the user's code never is, since that code may have changed.

// contentKey hashes the values, and the columns of any table among them.
func contentKey(values ...any) []byte {
	hash := sha256.New()
	encoder := cbor.NewEncoder(hash)
	for len(values) > 0 {
		value := values[0]
		values = values[1:]
		if t, ok := value.(*table.Table); ok {
			for _, column := range t.Columns() {
				codes, levels := column.Codes()
				values = append(values, column.Field(), column.Floats(), codes, levels, column.Err() == nil)
			}
		} else if encoder.Encode(value) != nil {
			return nil
		}
	}
	return hash.Sum(nil)
}

func rememberedModel(tr *training, rows int, s *learnSettings, learn func() (*Model, error)) (*Model, error) {
	k, storable := storeKernel(s.kernel)
	if !notebook.Active() || !storable || s.predictor != nil {
		return learn()
	}
	key := contentKey("model", s, k, tr.target.Name(), rows, tr.labelled, tr.low, tr.high, tr.notes, tr.rows)
	data, found := notebook.Recall(key)
	if !found || key == nil {
		model, err := learn()
		if err != nil {
			return nil, err
		}
		if data, err = model.marshal(); err != nil {
			return nil, err
		}
		notebook.Remember(key, data)
	}
	return readModel(bytes.NewReader(data))
}

func testRemembered(model *Model, batch table.Source, s *testSettings) (*Verdict, error) {
	k, storable := storeKernel(s.kernel)
	rows, isTable := batch.(*table.Table)
	if !notebook.Active() || !storable || !isTable || model.identity == nil {
		return test(model, batch, s)
	}
	fields := model.fields()
	if _, err := rows.Column(model.Target); err == nil && !s.NoLabels {
		fields = append(fields, model.target)
	}
	read, err := rows.Conform(fields)
	if err != nil {
		return nil, err
	}
	key := contentKey("verdict", s, k, model.identity, rows.Notes(), read)
	var stored struct {
		Verdict *Verdict
		Found   findings
	}
	if data, found := notebook.Recall(key); found && key != nil && decodeCBOR(data, &stored) == nil {
		v := stored.Verdict
		v.model, v.batch, v.settings, v.found = model, batch, s, stored.Found
		return v, nil
	}
	if stored.Verdict, err = test(model, batch, s); err != nil {
		return nil, err
	}
	stored.Found = stored.Verdict.found
	data, err := cbor.Marshal(stored)
	if err == nil {
		notebook.Remember(key, data)
	}
	return stored.Verdict, err
}
