package tdsnb

import (
	"fmt"
	"os"

	"github.com/tds-learning/tds/tdsnb/internal/modelfile"
	"github.com/tds-learning/tds/tdsnb/internal/outfile"
)

// Save writes the model to a file, whole or not at all. The file holds many
// of the training rows, so guard it as you do them: a new one is its owner's alone.
// A model that calls your code, as a predictor or a kernel, cannot be saved.
func (m *Model) Save(path string) error {
	if m == nil || m.learned == nil {
		return errNoModel
	}
	data, err := modelfile.Marshal(m.learned)
	if err != nil {
		return err
	}
	return outfile.Write(outfile.File{Path: path, Write: outfile.Bytes(data)})
}

// Load reads a model that [Model.Save] wrote. It gives the verdicts that the saved one gave.
func Load(path string) (*Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	learned, err := modelfile.Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return newModel(learned), nil
}
