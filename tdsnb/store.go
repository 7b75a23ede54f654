package tdsnb

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/fxamacker/cbor/v2"

	"github.com/tds-learning/tds/tdsnb/internal/certify"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/outfile"
	"github.com/tds-learning/tds/tdsnb/internal/regress"
	"github.com/tds-learning/tds/tdsnb/kernel"
	"github.com/tds-learning/tds/tdsnb/table"
)

// A model file is the magic line, the version, a CBOR payload, and the SHA-256 of all that.
const (
	modelMagic   = "tdsnb model\n"
	modelVersion = 1
	headerSize   = len(modelMagic) + 4
	// largestModel is well above the 600 MB that the widest table could give.
	largestModel = 1 << 30
)

// storedModel is the payload. The names of its fields, and of theirs, are the format.
type storedModel struct {
	Summary    *Model
	Target     table.Field
	Prediction *table.Field
	Encoder    *encode.Encoder
	Kernel     storedKernel
	Fit        *regress.Model
	Evidence   certify.Evidence
	Cells      [][]float64
	Labels     []float64
}

// storedKernel has one field that is not nil.
type storedKernel struct {
	Gaussian    *kernel.Gaussian
	Matern      *kernel.Matern
	Multinomial *kernel.Multinomial
	Composed    *kernel.Composed
}

// storeKernel reports false for a kernel that is the user's code.
func storeKernel(k kernel.Kernel) (s storedKernel, ok bool) {
	switch k := k.(type) {
	case kernel.Gaussian:
		s.Gaussian = &k
	case kernel.Matern:
		s.Matern = &k
	case kernel.Multinomial:
		s.Multinomial = &k
	case kernel.Composed:
		s.Composed = &k
	default:
		return s, k == nil
	}
	return s, true
}

func (s storedKernel) kernel() kernel.Kernel {
	switch {
	case s.Gaussian != nil:
		return *s.Gaussian
	case s.Multinomial != nil:
		return *s.Multinomial
	case s.Composed != nil:
		return *s.Composed
	case s.Matern != nil:
		return *s.Matern
	}
	return nil
}

// decodeCBOR takes lists and texts as the encoder writes them: long, and not always UTF-8.
func decodeCBOR(data []byte, into any) error {
	mode, err := cbor.DecOptions{MaxArrayElements: largestModel, UTF8: cbor.UTF8DecodeInvalid}.DecMode()
	if err != nil {
		return err
	}
	return mode.Unmarshal(data, into)
}

// Save writes the model to a file, whole or not at all. The file holds up to 8,000
// of the training rows, so guard it as you do them: a new one is its owner's alone.
// A model that calls your code, as a predictor or a kernel, cannot be saved.
func (m *Model) Save(path string) error {
	data, err := m.marshal()
	if err != nil {
		return err
	}
	return outfile.Write(outfile.File{Path: path, Write: outfile.Bytes(data)})
}

func (m *Model) marshal() ([]byte, error) {
	if m == nil || m.ref == nil {
		return nil, errNoModel
	}
	k, storable := storeKernel(m.kernel)
	if !storable || m.predictor != nil {
		return nil, errors.New("a model that calls your own code cannot be saved: use a kernel of package kernel, and WithPrediction in place of WithPredictor")
	}
	payload, err := cbor.Marshal(storedModel{m, m.target, m.prediction, m.encoder, k, m.ref.Model, m.ref.Evidence, m.cells, m.labels})
	if err != nil {
		return nil, err
	}
	return seal(payload), nil
}

func seal(payload []byte) []byte {
	data := append(binary.BigEndian.AppendUint32([]byte(modelMagic), modelVersion), payload...)
	sum := sha256.Sum256(data)
	return append(data, sum[:]...)
}

// Load reads a model that [Model.Save] wrote. It gives the verdicts that the saved one gave.
func Load(path string) (*Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	model, err := readModel(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return model, nil
}

func readModel(r io.Reader) (*Model, error) {
	var file bytes.Buffer
	if _, err := file.ReadFrom(io.LimitReader(r, int64(headerSize))); err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(file.Bytes(), []byte(modelMagic)) {
		return nil, errors.New("not a tdsnb model: make one with Model.Save or `tdsnb learn`")
	}
	if header := file.Bytes(); len(header) == headerSize {
		if version := binary.BigEndian.Uint32(header[len(modelMagic):]); version > modelVersion {
			return nil, fmt.Errorf("the model has format version %d, and this tdsnb reads up to %d: upgrade tdsnb", version, modelVersion)
		}
	}
	if _, err := file.ReadFrom(io.LimitReader(r, largestModel)); err != nil {
		return nil, err
	}
	data := file.Bytes()
	end := len(data) - sha256.Size
	if end < headerSize || sha256.Sum256(data[:end]) != [sha256.Size]byte(data[end:]) {
		return nil, errors.New("the model is cut short or damaged, since its checksum does not match: copy or learn it again")
	}
	var stored storedModel
	err := decodeCBOR(data[headerSize:end], &stored)
	if err == nil {
		err = stored.restore()
	}
	if err != nil {
		return nil, fmt.Errorf("the model is malformed: %w", err)
	}
	stored.Summary.identity = bytes.Clone(data[end:])
	return stored.Summary, nil
}

// restore checks that the parts fit each other, and joins them in the Summary.
func (s *storedModel) restore() error {
	m := s.Summary
	if m == nil || s.Encoder == nil || s.Fit == nil || s.Kernel.kernel() == nil {
		return errors.New("a part is missing")
	}
	if err := s.Encoder.Restore(); err != nil {
		return err
	}
	if err := s.Fit.Restore(s.Encoder.Known, s.Kernel.kernel()); err != nil {
		return err
	}
	if err := s.Evidence.Check(s.Encoder, s.Prediction != nil); err != nil {
		return err
	}
	if err := s.Encoder.CheckCells(s.Cells, len(s.Labels)); err != nil || len(s.Labels) != len(s.Evidence.Errors) {
		return errors.New("the training rows do not fit the columns")
	}
	m.target, m.prediction, m.encoder, m.kernel, m.cells, m.labels = s.Target, s.Prediction, s.Encoder, s.Kernel.kernel(), s.Cells, s.Labels
	m.ref = certify.NewReference(s.Evidence, s.Encoder, s.Fit)
	return nil
}
