package parquet

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/google/uuid"
	"github.com/x448/float16"

	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

const secondsPerDay = 24 * 60 * 60

// A batchReader adds some rows of a column, as the cells that a CSV export would have.
type batchReader func(chunk file.ColumnChunkReader, b *raw.Builder, most int) (rows int, err error)

// batches returns the batchReader for one of the physical types. Add is for a value that is not null.
func batches[T any](leaf *schema.Column, add func(*raw.Builder, T)) batchReader {
	const size = 256 // so that little is read past a limit
	values, levels := make([]T, size), make([]int16, size)
	return func(chunk file.ColumnChunkReader, b *raw.Builder, most int) (int, error) {
		rows, filled, err := chunk.(interface {
			ReadBatchInPage(size int64, values []T, definitions, repetitions []int16) (int64, int, error)
		}).ReadBatchInPage(int64(min(most, size)), values, levels, nil)
		if err != nil {
			return 0, err
		}
		left := values[:filled:filled]
		for row, level := range levels[:rows] {
			before := b.Bytes()
			if level < leaf.MaxDefinitionLevel() {
				b.Add("")
			} else if add(b, left[0]); b.Bytes()-before > raw.MaxCellBytes {
				return row, raw.ErrCell
			} else {
				left = left[1:]
			}
		}
		return int(rows), nil
	}
}

func newBatchReader(leaf *schema.Column, from origin) (batchReader, error) {
	switch leaf.PhysicalType() {
	case parquet.Types.Boolean:
		return batches(leaf, func(b *raw.Builder, v bool) { b.Add(strconv.FormatBool(v)) }), nil
	case parquet.Types.Double:
		return batches(leaf, (*raw.Builder).AddNumber), nil
	case parquet.Types.Float:
		return batches(leaf, addFloat32), nil
	case parquet.Types.Int96: // which is UTC from Spark, and local time from Impala
		return batches(leaf, func(b *raw.Builder, v parquet.Int96) { b.Add(formatTime(v.ToTime(), from.zone)) }), nil
	case parquet.Types.ByteArray:
		add := bytesAdder(leaf)
		return batches(leaf, func(b *raw.Builder, v parquet.ByteArray) { add(b, v) }), nil
	case parquet.Types.FixedLenByteArray:
		add := bytesAdder(leaf)
		return batches(leaf, func(b *raw.Builder, v parquet.FixedLenByteArray) { add(b, v) }), nil
	}
	add, err := integerAdder(leaf, from)
	if leaf.PhysicalType() == parquet.Types.Int32 {
		return batches(leaf, func(b *raw.Builder, v int32) { add(b, int64(v)) }), err
	}
	return batches(leaf, add), err
}

// addFloat32 takes the float32 nearest to 0.1 for 0.1, which must equal a CSV file's 0.1.
func addFloat32(b *raw.Builder, v float32) {
	var digits [32]byte
	value, _ := strconv.ParseFloat(string(strconv.AppendFloat(digits[:0], float64(v), 'g', -1, 32)), 64)
	b.AddNumber(value)
}

// formatTime writes an instant with its offset in a zone, or if that is nil, as a wall clock.
func formatTime(t time.Time, zone *time.Location) string {
	if zone == nil {
		return raw.FormatTime(t.UTC())
	}
	return raw.FormatInstant(t.In(zone))
}

// exact bounds the integers that a float64 holds. Larger ones, which are IDs, keep their digits as text.
const exact = 1 << 53

var ticks = map[schema.TimeUnitType]time.Duration{
	schema.TimeUnitMillis: time.Millisecond, schema.TimeUnitMicros: time.Microsecond, schema.TimeUnitNanos: time.Nanosecond,
}

func integerAdder(leaf *schema.Column, from origin) (func(*raw.Builder, int64), error) {
	unsigned := false
	switch logical := leaf.LogicalType().(type) {
	case schema.DateLogicalType:
		return func(b *raw.Builder, n int64) { b.Add(formatTime(time.Unix(n*secondsPerDay, 0), nil)) }, nil
	case schema.TimestampLogicalType:
		tick, zone := ticks[logical.TimeUnit()], from.zone
		if logical.IsAdjustedToUTC() {
			zone = cmp.Or(zone, time.UTC)
		}
		return func(b *raw.Builder, n int64) { b.Add(formatTime(time.Unix(split(n, tick)), zone)) }, nil
	case schema.TimeLogicalType:
		from.duration = ticks[logical.TimeUnit()]
	case schema.DecimalLogicalType:
		return func(b *raw.Builder, n int64) { addDecimal(b, big.NewInt(n), int(logical.Scale())) }, nil
	case schema.IntLogicalType:
		unsigned = !logical.IsSigned()
	}
	switch {
	case from.duration != 0:
		return func(b *raw.Builder, n int64) { b.Add(raw.FormatClock(split(n, from.duration))) }, nil
	case from.period != "":
		write, err := periodWriter(from.period)
		return func(b *raw.Builder, n int64) { b.Add(write(n)) }, err
	case unsigned && leaf.PhysicalType() == parquet.Types.Int32:
		return func(b *raw.Builder, n int64) { b.AddNumber(float64(uint32(n))) }, nil
	}
	return func(b *raw.Builder, n int64) {
		switch {
		case unsigned && uint64(n) >= exact:
			b.Add(strconv.FormatUint(uint64(n), 10))
		case n <= -exact || n >= exact:
			b.Add(strconv.FormatInt(n, 10))
		default:
			b.AddNumber(float64(n))
		}
	}, nil
}

func bytesAdder(leaf *schema.Column) func(*raw.Builder, []byte) {
	switch logical := leaf.LogicalType().(type) {
	case schema.DecimalLogicalType:
		return func(b *raw.Builder, v []byte) {
			if len(v) > 128 {
				b.AddNumber(math.Inf(1)) // past any float64, and slow to convert
				return
			}
			n := new(big.Int).SetBytes(v)
			if len(v) > 0 && v[0] >= 0x80 { // two's complement
				n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(v))))
			}
			addDecimal(b, n, int(logical.Scale()))
		}
	case schema.Float16LogicalType:
		return func(b *raw.Builder, v []byte) {
			b.AddNumber(float64(float16.Frombits(binary.LittleEndian.Uint16(v)).Float32()))
		}
	case schema.UUIDLogicalType:
		return func(b *raw.Builder, v []byte) { b.Add(uuid.UUID(v).String()) }
	case schema.IntervalLogicalType:
		return addInterval
	}
	return func(b *raw.Builder, v []byte) {
		if utf8.Valid(v) {
			b.Add(string(v))
		} else {
			b.Add("0x" + hex.EncodeToString(v))
		}
	}
}

// addDecimal adds n over 10^scale, with all its digits.
func addDecimal(b *raw.Builder, n *big.Int, scale int) {
	digits, negative := strings.CutPrefix(n.String(), "-")
	if scale > 0 {
		digits = strings.Repeat("0", max(0, min(scale, raw.MaxCellBytes)+1-len(digits))) + digits
		digits = digits[:len(digits)-scale] + "." + digits[len(digits)-scale:]
	}
	if negative {
		digits = "-" + digits
	}
	value, _ := strconv.ParseFloat(digits, 64) // out of range is infinite, and reported later
	b.AddExact(value, digits)
}

// addInterval adds months, days and milliseconds. With months it has no fixed length, and is text.
func addInterval(b *raw.Builder, v []byte) {
	part := func(i int) int64 { return int64(binary.LittleEndian.Uint32(v[4*i:])) }
	text := raw.FormatClock(split(part(1)*secondsPerDay*1000+part(2), time.Millisecond))
	if months := part(0); months > 0 {
		text = fmt.Sprintf("%d months %s", months, text)
	}
	b.Add(text)
}
