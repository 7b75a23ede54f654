package tdsnb

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/fxamacker/cbor/v2"

	"github.com/tds-learning/tds/tdsnb/internal/certify"
	"github.com/tds-learning/tds/tdsnb/internal/relay"
	"github.com/tds-learning/tds/tdsnb/table"
)

// Package beam reaches the steps of a test through these.
func init() {
	relay.Pack = func(model, options any) ([]byte, error) { return packTest(model.(*Model), options.([]TestOption)) }
	relay.Unpack, relay.Decode = unpackTest, decodeCBOR
}

// A packedTest is all that another machine needs to take part in a test.
type packedTest struct {
	Model    []byte
	Settings *testSettings
	Kernel   storedKernel
}

func packTest(model *Model, options []TestOption) ([]byte, error) {
	s, err := newTestSettings(options)
	if err != nil {
		return nil, err
	}
	k, storable := storeKernel(s.kernel)
	if !storable {
		return nil, errors.New("a kernel that is your own code cannot be sent to other machines: use a kernel of package kernel")
	}
	data, err := model.marshal()
	if err != nil {
		return nil, fmt.Errorf("the model cannot be sent to other machines: %w", err)
	}
	return cbor.Marshal(packedTest{data, s, k})
}

func unpackTest(data []byte) (*relay.Test, error) {
	var packed packedTest
	if err := decodeCBOR(data, &packed); err != nil {
		return nil, err
	}
	model, err := readModel(bytes.NewReader(packed.Model))
	if err != nil {
		return nil, err
	}
	s := packed.Settings
	s.kernel, s.ctx = packed.Kernel.kernel(), context.Background()
	return &relay.Test{
		Reference: model.ref, Settings: s.certify(), Scan: model.scan,
		EachError: func(chunk *table.Table, rows certify.Rows, visit func(int, float64)) error {
			return model.eachError(s, chunk, rows, visit)
		},
		Decide: func(first *relay.Tally, whole *certify.Certificate, parts certify.PartTest) (fmt.Stringer, error) {
			v := newVerdict(model, nil, s, findings{Certificate: whole, Sample: first.Sample}, first.Labelled)
			v.Notes = first.Notes
			return v, v.salvage(parts)
		},
	}, nil
}
