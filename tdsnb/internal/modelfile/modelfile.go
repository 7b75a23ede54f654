// Package modelfile reads and writes stored models.
//
// A file is the magic line, the version, a CBOR payload, and the SHA-256 of all that.
// The tags of this package's structs are the format, and no other type's names are.
package modelfile

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/fxamacker/cbor/v2"

	"github.com/tds-learning/tds/tdsnb/internal/model"
)

const (
	magic      = "tdsnb model\n"
	version    = 2
	headerSize = len(magic) + 4
	// largest is well above the 600 MB that the widest table could give.
	largest = 1 << 30
)

// Marshal returns a model's file.
func Marshal(m *model.Model) ([]byte, error) {
	k, storable := StoreKernel(m.Kernel)
	if !storable || m.Predictor != nil {
		return nil, errors.New("a model that calls your own code cannot be saved: use a kernel of package kernel, and WithPrediction in place of WithPredictor")
	}
	payload, err := cbor.Marshal(store(m, k))
	if err != nil {
		return nil, err
	}
	return seal(version, payload), nil
}

func seal(version uint32, payload []byte) []byte {
	data := append(binary.BigEndian.AppendUint32([]byte(magic), version), payload...)
	sum := sha256.Sum256(data)
	return append(data, sum[:]...)
}

// Read reads a file of any version so far.
func Read(r io.Reader) (*model.Model, error) {
	var file bytes.Buffer
	if _, err := file.ReadFrom(io.LimitReader(r, int64(headerSize))); err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(file.Bytes(), []byte(magic)) {
		return nil, errors.New("not a tdsnb model: make one with Model.Save or `tdsnb learn`")
	}
	var stored uint32
	if header := file.Bytes(); len(header) == headerSize {
		if stored = binary.BigEndian.Uint32(header[len(magic):]); stored > version {
			return nil, fmt.Errorf("the model has format version %d, and this tdsnb reads up to %d: upgrade tdsnb", stored, version)
		}
	}
	if _, err := file.ReadFrom(io.LimitReader(r, largest)); err != nil {
		return nil, err
	}
	data := file.Bytes()
	end := len(data) - sha256.Size
	if end < headerSize || sha256.Sum256(data[:end]) != [sha256.Size]byte(data[end:]) {
		return nil, errors.New("the model is cut short or damaged, since its checksum does not match: copy or learn it again")
	}
	m, err := open(stored, data[headerSize:end])
	if err != nil {
		return nil, fmt.Errorf("the model is malformed: %w", err)
	}
	m.Checksum = bytes.Clone(data[end:])
	return m, nil
}

func open(stored uint32, payload []byte) (*model.Model, error) {
	var latest version2
	if stored == version {
		if err := Unmarshal(payload, &latest); err != nil {
			return nil, err
		}
		return latest.restore()
	}
	var first version1
	if err := Unmarshal(payload, &first); err != nil {
		return nil, err
	}
	return first.migrate().restore()
}

// Unmarshal reads CBOR as the encoder writes it: with long lists, and texts that are not always UTF-8.
func Unmarshal(data []byte, into any) error {
	mode, err := cbor.DecOptions{MaxArrayElements: largest, UTF8: cbor.UTF8DecodeInvalid}.DecMode()
	if err != nil {
		return err
	}
	return mode.Unmarshal(data, into)
}
