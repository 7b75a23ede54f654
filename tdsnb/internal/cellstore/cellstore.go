// Package cellstore remembers the verbs' results from one notebook cell to the next.
//
// Every cell is a new process, which runs the top-level variables again. So in a notebook,
// a result is stored under all that decides it. A call that holds the user's code never
// is, since that code may have changed. Elsewhere each function here only calls the work.
package cellstore

import (
	"bytes"
	"crypto/sha256"

	"github.com/fxamacker/cbor/v2"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/learn"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/modelfile"
	"github.com/tds-learning/tds/tdsnb/internal/notebook"
	"github.com/tds-learning/tds/tdsnb/internal/pass"
	"github.com/tds-learning/tds/tdsnb/table"
)

// Model returns what learn gives, or gave for the same table and settings.
func Model(source table.Source, target string, s *learn.Settings, work func() (*model.Model, error)) (*model.Model, error) {
	k, storable := modelfile.StoreKernel(s.Kernel)
	train, isTable := source.(*table.Table)
	if !notebook.Active() || !storable || s.Predictor != nil || !isTable {
		return work()
	}
	texts, _ := train.Conform(dense.Map(s.Categories, func(name string) table.Field { return table.Field{Name: name, Kind: table.Text} }))
	data, err := remembered(key("model", s, k, target, train, texts), func() ([]byte, error) {
		m, err := work()
		if err != nil {
			return nil, err
		}
		return modelfile.Marshal(m)
	})
	if err != nil {
		return nil, err
	}
	return modelfile.Read(bytes.NewReader(data))
}

// Tested returns what a test gives, or gave for the same table and division.
func Tested[T any](t *pass.Test, batch table.Source, d pass.Division, work func() (T, error)) (result T, err error) {
	k, storable := modelfile.StoreKernel(t.Settings.Kernel)
	rows, isTable := batch.(*table.Table)
	if !notebook.Active() || !storable || !isTable || t.Model.Checksum == nil {
		return work()
	}
	read, err := rows.Conform(t.Model.Fields())
	if err != nil {
		return work() // which words the error
	}
	divider, _ := rows.Conform([]table.Field{{Name: d.Column, Kind: table.Text}})
	data, err := remembered(key("test", t.Settings, t.Audit, t.Earlier, k, t.Model.Checksum, d, rows, read, divider), func() ([]byte, error) {
		fresh, err := work()
		if err != nil {
			return nil, err
		}
		return cbor.Marshal(fresh)
	})
	if err == nil {
		err = modelfile.Unmarshal(data, &result)
	}
	return result, err
}

func remembered(key []byte, work func() ([]byte, error)) ([]byte, error) {
	if data, found := notebook.Recall(key); found && key != nil {
		return data, nil
	}
	data, err := work()
	if err == nil {
		notebook.Remember(key, data)
	}
	return data, err
}

// key hashes the values, and the cells and notes of any table among them. It is nil if one cannot be written.
func key(values ...any) []byte {
	hash := sha256.New()
	encoder := cbor.NewEncoder(hash)
	for len(values) > 0 {
		value := values[0]
		values = values[1:]
		if t, ok := value.(*table.Table); ok && t != nil {
			for _, column := range t.Columns() {
				codes, levels := column.Codes()
				values = append(values, column.Field(), column.Floats(), codes, levels, column.Err() == nil)
			}
			values = append(values, t.Notes())
		} else if encoder.Encode(value) != nil {
			return nil
		}
	}
	return hash.Sum(nil)
}
