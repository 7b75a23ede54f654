package parquet

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/parquet/metadata"
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/tds-learning/tds/tdsnb/table/internal/parse"
	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

// An origin is what a column was before it was written, where Parquet has no type to say so.
// The library's own package pqarrow would apply it, but that refuses a file with a duration.
type origin struct {
	zone     *time.Location // of a timestamp
	duration time.Duration  // that an integer counts
	period   string         // pandas' frequency, such as "M", if an integer counts periods
}

// readOrigins returns the origins by the columns' paths, from the notes of Arrow and of pandas.
func readOrigins(notes metadata.KeyValueMetadata) (map[string]origin, error) {
	origins := map[string]origin{}
	if text := notes.FindValue("pandas"); text != nil {
		var pandas struct {
			Columns []struct {
				Name     string `json:"field_name"`
				Metadata struct{ Timezone string }
			}
		}
		_ = json.Unmarshal([]byte(*text), &pandas) // without them, times are the same instants in UTC
		for _, c := range pandas.Columns {
			zone, _ := parse.Zone(c.Metadata.Timezone)
			origins[c.Name] = origin{zone: zone}
		}
	}
	text := notes.FindValue("ARROW:schema")
	if text == nil {
		return origins, nil
	}
	message, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(*text, "="))
	if err != nil {
		return nil, fmt.Errorf("its Arrow schema: %w", err)
	}
	// The message follows a marker, which old writers lack, and its length.
	message = bytes.TrimPrefix(message, []byte("\xff\xff\xff\xff"))[4:]
	root := node{Bytes: message, Pos: flatbuffers.GetUOffsetT(message)}
	s := schemaReader{origins, len(message)}
	s.addFields("", root.child(messageHeader), schemaFields)
	return origins, nil
}

// The places of fields in their tables, and the numbers of types, from Arrow's Message.fbs and Schema.fbs.
const (
	messageHeader, schemaFields                                   = 2, 1
	fieldName, fieldKind, fieldType, fieldChildren, fieldMetadata = 0, 2, 3, 5, 6
	durationUnit, timestampZone, pairKey, pairValue               = 0, 1, 0, 1
	timestampKind, structKind, durationKind                       = 10, 13, 18
)

// A node is a table of a flatbuffer. The library's package ipc would decode them all, but it
// believes the lengths of lists, so that one damaged byte can exhaust the memory.
type node flatbuffers.Table

func slot(field int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*field) }

func (n node) table() *flatbuffers.Table { return (*flatbuffers.Table)(&n) }

func (n node) offset(field int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(n.table().Offset(slot(field)))
}

func (n node) child(field int) node {
	return node{n.Bytes, n.table().Indirect(n.Pos + n.offset(field))}
}

func (n node) text(field int) string {
	if n.offset(field) == 0 {
		return ""
	}
	return string(n.table().ByteVector(n.Pos + n.offset(field)))
}

type schemaReader struct {
	origins map[string]origin
	room    int // for nodes, since damaged ones may lead in a circle
}

func (s *schemaReader) list(n node, field int) (items []node) {
	for i, at := 0, n.offset(field); at != 0 && i < n.table().VectorLen(at) && s.room > 0; i++ {
		items, s.room = append(items, node{n.Bytes, n.table().Indirect(n.table().Vector(at) + flatbuffers.UOffsetT(4*i))}), s.room-8
	}
	return items
}

func (s *schemaReader) addFields(parent string, n node, field int) {
	for _, f := range s.list(n, field) {
		path := parent + f.text(fieldName)
		s.room -= len(path) / 64
		switch f.table().GetByteSlot(slot(fieldKind), 0) {
		case structKind:
			s.addFields(path+".", f, fieldChildren)
		case durationKind:
			units := [...]time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond}
			s.origins[path] = origin{duration: units[f.child(fieldType).table().GetInt16Slot(slot(durationUnit), 1)]}
		case timestampKind:
			if zone, ok := parse.Zone(f.child(fieldType).text(timestampZone)); ok {
				s.origins[path] = origin{zone: zone}
			}
		}
		notes := map[string]string{}
		for _, pair := range s.list(f, fieldMetadata) {
			notes[pair.text(pairKey)] = pair.text(pairValue)
		}
		if notes["ARROW:extension:name"] == "pandas.period" {
			period := struct{ Freq string }{"?"}
			_ = json.Unmarshal([]byte(notes["ARROW:extension:metadata"]), &period) // a frequency that is not known is reported
			s.origins[path] = origin{period: period.Freq}
		}
	}
}

// periodWriter returns what writes the nth period since 1970 as pandas does in a CSV file.
func periodWriter(frequency string) (func(n int64) string, error) {
	unit, anchor, _ := strings.Cut(strings.TrimLeft(frequency, "0123456789"), "-")
	day := func(n int64) string { return raw.FormatTime(time.Unix(n*secondsPerDay, 0).UTC()) }
	switch unit {
	case "Y", "A":
		return func(n int64) string { return fmt.Sprint(1970 + n) }, nil
	case "Q":
		return func(n int64) string { return fmt.Sprintf("%dQ%d", 1970+n>>2, 1+n&3) }, nil
	case "M":
		return func(n int64) string {
			return time.Date(1970, time.Month(1+n), 1, 0, 0, 0, 0, time.UTC).Format("2006-01")
		}, nil
	case "W":
		// Week 1 ends on the anchor day that follows Saturday, 3 January 1970.
		end := int64(3 + max(0, strings.Index("SUNMONTUEWEDTHUFRISAT", anchor))/3)
		return func(n int64) string { return day(7*(n-1)+end-6) + "/" + day(7*(n-1)+end) }, nil
	case "D":
		return day, nil
	}
	tick, ok := map[string]time.Duration{
		"h": time.Hour, "H": time.Hour, "min": time.Minute, "T": time.Minute, "s": time.Second, "S": time.Second,
		"ms": time.Millisecond, "L": time.Millisecond, "us": time.Microsecond, "U": time.Microsecond, "ns": 1, "N": 1,
	}[unit]
	if !ok {
		return nil, fmt.Errorf("periods of the frequency %q cannot be read; turn them into timestamps", frequency)
	}
	return func(n int64) string { return raw.FormatTime(time.Unix(split(n, tick)).UTC()) }, nil
}

// split returns the seconds and nanoseconds in so many ticks.
func split(ticks int64, tick time.Duration) (seconds, nanoseconds int64) {
	if tick >= time.Second {
		return ticks * int64(tick/time.Second), 0
	}
	perSecond := int64(time.Second / tick)
	return ticks / perSecond, ticks % perSecond * int64(tick)
}
