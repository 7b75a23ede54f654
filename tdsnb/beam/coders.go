package beam

import (
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/fxamacker/cbor/v2"

	"github.com/tds-learning/tds/tdsnb/internal/modelfile"
	"github.com/tds-learning/tds/tdsnb/internal/pass"
)

// A request is what one key asks of the next pass.
type request struct {
	Key     string
	Request pass.Request
}

// Beam's own coders cannot write a matrix, so these types travel as CBOR.
func init() {
	beam.RegisterCoder(reflect.TypeFor[request](), encode, decode)
	beam.RegisterCoder(reflect.TypeFor[pass.Tally](), encode, decode)
	beam.RegisterCoder(reflect.TypeFor[pass.State](), encode, decode)
	beam.RegisterCoder(reflect.TypeFor[Result](), encode, decode)
}

func encode(value beam.T) ([]byte, error) { return cbor.Marshal(value) }

func decode(t reflect.Type, data []byte) (beam.T, error) {
	value := reflect.New(t)
	err := modelfile.Unmarshal(data, value.Interface())
	return value.Elem().Interface(), err
}
