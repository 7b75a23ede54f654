package beam

import (
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/fxamacker/cbor/v2"

	"github.com/tds-learning/tds/tdsnb/internal/relay"
)

// A request is what one key asks of the next pass.
type request struct {
	Key     string
	Request relay.Request
}

// Beam's own coders cannot write a matrix, so these types travel as CBOR.
func init() {
	beam.RegisterCoder(reflect.TypeFor[request](), encode, decode)
	beam.RegisterCoder(reflect.TypeFor[relay.Tally](), encode, decode)
	beam.RegisterCoder(reflect.TypeFor[relay.State](), encode, decode)
	beam.RegisterCoder(reflect.TypeFor[Result](), encode, decode)
}

func encode(value beam.T) ([]byte, error) { return cbor.Marshal(value) }

func decode(t reflect.Type, data []byte) (beam.T, error) {
	value := reflect.New(t)
	err := relay.Decode(data, value.Interface())
	return value.Elem().Interface(), err
}
