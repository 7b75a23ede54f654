package parquet

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"math"
	"math/big"
	"strconv"
	"time"
	_ "time/tzdata" // so that a zone's name means the same on every machine
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

// A converter adds a value that is not null, as the cell that a CSV export would have.
type converter func(b *raw.Builder, v parquet.Value)

// types holds what the footer says about the leaves, beyond their own Type.
type types struct {
	leaves []format.SchemaElement
	zones  map[string]*time.Location
}

func newTypes(file *parquet.File) types {
	t := types{zones: map[string]*time.Location{}}
	for _, element := range file.Metadata().Schema[1:] {
		if element.Type.Valid {
			t.leaves = append(t.leaves, element)
		}
	}
	// Parquet keeps instants in UTC. The zone, and so the local hour, is in pandas' own notes.
	var pandas struct {
		Columns []struct {
			Name     string `json:"field_name"`
			Metadata struct{ Timezone string }
		}
	}
	notes, _ := file.Lookup("pandas")
	_ = json.Unmarshal([]byte(notes), &pandas) // without them, times stay in UTC
	for _, c := range pandas.Columns {
		if offset, err := time.Parse("-07:00", c.Metadata.Timezone); err == nil {
			_, seconds := offset.Zone()
			t.zones[c.Name] = time.FixedZone("", seconds)
		} else if zone, err := time.LoadLocation(c.Metadata.Timezone); err == nil {
			t.zones[c.Name] = zone
		}
	}
	return t
}

func (t types) converter(c *parquet.Column) converter {
	logical := t.leaves[c.Index()].LogicalType.Value
	if known := c.Type().LogicalType(); logical == nil && known != nil {
		logical = known.Value // an older writer's converted type
	}
	zone := time.UTC
	if local, ok := t.zones[c.Name()]; ok && len(c.Path()) == 1 {
		zone = local
	}
	addTime := func(b *raw.Builder, seconds, nanoseconds int64) {
		b.Add(raw.FormatTime(time.Unix(seconds, nanoseconds).In(zone)))
	}
	const day = 24 * 60 * 60

	switch logical := logical.(type) {
	case *format.DateType:
		return func(b *raw.Builder, v parquet.Value) { addTime(b, integer(v)*day, 0) }
	case *format.TimestampType:
		perSecond := ticksPerSecond(logical.Unit)
		return func(b *raw.Builder, v parquet.Value) {
			addTime(b, v.Int64()/perSecond, v.Int64()%perSecond*(1e9/perSecond))
		}
	case *format.TimeType:
		tick := 1e9 / ticksPerSecond(logical.Unit)
		return func(b *raw.Builder, v parquet.Value) { b.Add(raw.FormatClock(time.Duration(integer(v) * tick))) }
	case *format.DecimalType:
		return func(b *raw.Builder, v parquet.Value) { addDecimal(b, v, int(logical.Scale)) }
	case *format.IntType:
		if !logical.IsSigned {
			return addUnsigned
		}
	case *format.Float16Type:
		return func(b *raw.Builder, v parquet.Value) { b.AddNumber(half(binary.LittleEndian.Uint16(v.ByteArray()))) }
	case *format.UUIDType:
		return func(b *raw.Builder, v parquet.Value) {
			id := hex.EncodeToString(v.ByteArray())
			b.Add(id[:8] + "-" + id[8:12] + "-" + id[12:16] + "-" + id[16:20] + "-" + id[20:])
		}
	}
	return func(b *raw.Builder, v parquet.Value) {
		switch v.Kind() {
		case parquet.Double:
			b.AddNumber(v.Double())
		case parquet.Float:
			// The float32 nearest to 0.1 stands for 0.1, and must equal a CSV file's 0.1.
			var digits [32]byte
			value, _ := strconv.ParseFloat(string(strconv.AppendFloat(digits[:0], float64(v.Float()), 'g', -1, 32)), 64)
			b.AddNumber(value)
		case parquet.Int32, parquet.Int64:
			if n := integer(v); n > -exact && n < exact {
				b.AddNumber(float64(n))
			} else {
				b.Add(strconv.FormatInt(n, 10))
			}
		case parquet.Boolean:
			b.Add(strconv.FormatBool(v.Boolean()))
		case parquet.Int96:
			// The timestamp of Impala and Spark: nanoseconds of the day, then the Julian day.
			const julianEpoch = 2440588
			words := v.Int96()
			addTime(b, (int64(words[2])-julianEpoch)*day, int64(words[1])<<32|int64(words[0]))
		default:
			if text := v.ByteArray(); utf8.Valid(text) {
				b.AddBytes(text)
			} else {
				b.Add("0x" + hex.EncodeToString(text))
			}
		}
	}
}

// exact bounds the integers that a float64 holds. Larger ones, which are IDs, keep their digits as text.
const exact = 1 << 53

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func addUnsigned(b *raw.Builder, v parquet.Value) {
	switch n := v.Uint64(); {
	case v.Kind() == parquet.Int32:
		b.AddNumber(float64(v.Uint32()))
	case n < exact:
		b.AddNumber(float64(n))
	default:
		b.Add(strconv.FormatUint(n, 10))
	}
}

func ticksPerSecond(unit format.TimeUnit) int64 {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return 1e3
	case *format.MicroSeconds:
		return 1e6
	}
	return 1e9
}

// addDecimal adds an integer, or big-endian two's-complement bytes, over 10^scale.
func addDecimal(b *raw.Builder, v parquet.Value, scale int) {
	var n big.Int
	if v.Kind() < parquet.ByteArray {
		n.SetInt64(integer(v))
	} else if bytes := v.ByteArray(); len(bytes) > 128 {
		b.AddNumber(math.Inf(1)) // past any float64, and slow to convert
		return
	} else if n.SetBytes(bytes); len(bytes) > 0 && bytes[0] >= 0x80 {
		n.Sub(&n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
	}
	if scale == 0 {
		b.Add(n.String())
		return
	}
	value, _ := strconv.ParseFloat(n.String()+"e"+strconv.Itoa(-scale), 64) // out of range is infinite, and reported later
	b.AddNumber(value)
}

// half decodes an IEEE 754 number of 16 bits.
func half(bits uint16) float64 {
	sign := 1 - 2*float64(bits>>15)
	switch exponent, fraction := int(bits>>10&31), float64(bits&1023); {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}
