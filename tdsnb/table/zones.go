package table

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tds-learning/tds/tdsnb/table/internal/parse"
)

// This file puts new times on the clock that the training times were on, so that an
// hour of the day means the same in both.
//
// An offset does not name a clock: -05:00 in January may be -04:00 in July, or not. So a
// field keeps every clock that fits its times, and a time on which they differ is ambiguous.

// unstated is the offset of a time that has none.
const unstated = math.MinInt32

// changingZones has one zone of the IANA database for each set of rules by which many
// people have changed their clocks since 2000.
var changingZones = strings.Fields(`
	America/Anchorage America/Los_Angeles America/Denver America/Chicago America/Mexico_City America/New_York
	America/Halifax America/St_Johns America/Santiago America/Asuncion America/Sao_Paulo Atlantic/Azores
	Europe/London Europe/Paris Europe/Athens Europe/Istanbul Europe/Moscow Africa/Casablanca Africa/Cairo
	Asia/Jerusalem Asia/Beirut Asia/Tehran Australia/Adelaide Australia/Sydney Pacific/Auckland`)

// commonZone returns the zone of some Go times, if they share one that has a name.
func commonZone(times []time.Time) *time.Location {
	var first time.Time
	for _, t := range times {
		if first.IsZero() {
			first = t
		} else if !t.IsZero() && t.Location().String() != first.Location().String() {
			return nil
		}
	}
	// A fixed zone may bear any name, such as CET.
	zone, ok := parse.Zone(first.Location().String())
	if !ok || slices.ContainsFunc(times, func(t time.Time) bool {
		_, offset := t.Zone()
		return !t.IsZero() && offset != parse.OffsetAt(float64(t.Unix()), zone)
	}) {
		return nil
	}
	return zone
}

func (c *Column) offset(row int) int {
	if c.offsets == nil {
		return unstated
	}
	return int(c.offsets[row])
}

func atMidnight(wall float64) bool { return math.IsNaN(wall) || math.Mod(wall, 24*60*60) == 0 }

// clocks returns [Field.Zones] and [Field.Unzoned].
func (c *Column) clocks() (zones []string, unzoned bool) {
	stated := map[int]bool{}
	unzoned = c.style.literal
	for row, wall := range c.floats {
		switch offset := c.offset(row); {
		case math.IsNaN(wall):
		case offset == unstated:
			unzoned = true
		default:
			stated[offset] = true
		}
	}
	if c.zone != nil && c.fits(c.zone.String()) {
		return []string{c.zone.String()}, unzoned
	}
	if len(stated) == 0 {
		return nil, unzoned
	}
	var fixed []string
	for _, offset := range slices.Sorted(maps.Keys(stated)) {
		fixed = append(fixed, parse.OffsetName(offset))
	}
	zones = slices.DeleteFunc(slices.Clone(changingZones), func(name string) bool { return !c.fits(name) })
	switch {
	case len(stated) == 1 && stated[0]:
		return append([]string{"UTC"}, zones...), unzoned
	case len(stated) == 1 || len(zones) == 0: // one place, or the local times of several
		return append(fixed, zones...), unzoned
	}
	return zones, unzoned
}

// fits reports whether every stated offset is the one that a zone had at the time.
func (c *Column) fits(name string) bool {
	zone, ok := parse.Zone(name)
	for row := 0; ok && row < len(c.floats); row++ {
		wall, offset := c.floats[row], c.offset(row)
		ok = math.IsNaN(wall) || offset == unstated || offset == parse.OffsetAt(wall-float64(offset), zone)
	}
	return ok
}

// A clock is the one that times are to be put on.
type clock struct {
	zones   []*time.Location
	unzoned bool           // as in Field
	given   *time.Location // by the option, for the times that are being read
}

// onClock returns a Time column on the clock of the training rows, or if there are none, of the
// option. It returns any other column, and one that is on that clock already, as it is.
func (c *Column) onClock(trained *Field) *Column {
	if c.Kind() != Time {
		return c
	}
	k := clock{given: c.style.zone}
	if trained != nil {
		k.unzoned = trained.Unzoned
		for _, name := range trained.Zones {
			zone, _ := parse.Zone(name) // Field.check has seen to it
			k.zones = append(k.zones, zone)
		}
	}
	if len(k.zones) == 0 && (c.offsets == nil || c.style.literal) {
		return c
	}
	daysAlone := !slices.ContainsFunc(c.floats, func(wall float64) bool { return !atMidnight(wall) })
	moved := c
	for row, wall := range c.floats {
		from := c.offset(row)
		if math.IsNaN(wall) || daysAlone && (from == unstated || len(k.zones) == 0 && k.given == nil) {
			continue // a day has no zone
		}
		if from == unstated && k.given != nil && len(k.zones) > 0 {
			from = parse.OffsetOfWall(wall, k.given)
		}
		to, f := k.offsetFor(wall, from)
		if to == from && f == sound {
			continue
		}
		if moved == c {
			moved = c.movable()
		}
		if moved.floats[row], moved.offsets[row] = wall+float64(to-from), int32(to); f != sound {
			moved.floats[row] = math.NaN()
			moved.flag(row, f)
		}
	}
	return moved
}

// zoneNotes says if times with no offset were taken to be in UTC, as the training times were.
// That is how most programs drop a zone, so it is no error, as it is for any other clock.
func (c *Column) zoneNotes(trained *Field) []string {
	if c.Kind() != Time || trained.Unzoned || len(trained.Zones) == 0 || c.style.zone != nil {
		return nil
	}
	for row, wall := range c.floats {
		if c.offset(row) == unstated && !atMidnight(wall) {
			return []string{fmt.Sprintf("The times in %s state no zone, and were taken to be in UTC like the training times; "+
				"if they are not, name it with table.Zone (--new-zone).", quote(c.Name()))}
		}
	}
	return nil
}

// movable returns a copy whose times can be changed.
func (c *Column) movable() *Column {
	copied := *c
	copied.floats, copied.offsets, copied.flaws = slices.Clone(c.floats), slices.Clone(c.offsets), slices.Clone(c.flaws)
	if c.offsets == nil {
		copied.offsets = slices.Repeat([]int32{unstated}, c.Len())
	}
	return &copied
}

// offsetFor returns the clock's offset at a time that is written with some offset.
func (k *clock) offsetFor(wall float64, offset int) (int, flaw) {
	if offset == unstated {
		if len(k.zones) > 0 && !k.unzoned && k.zones[0] != time.UTC { // see zoneNotes
			return offset, zoneUnstated
		}
		return offset, sound
	}
	instant := wall - float64(offset)
	if k.given != nil {
		offset = parse.OffsetAt(instant, k.given)
	}
	if len(k.zones) == 0 {
		if k.unzoned && k.given == nil {
			return offset, zoneStated
		}
		return offset, sound
	}
	first, agreed := parse.OffsetAt(instant, k.zones[0]), true
	inUTC := k.zones[0] == time.UTC
	for _, zone := range k.zones {
		own := parse.OffsetAt(instant, zone)
		// A time that has the offset of one of the clocks was written by it. But programs write UTC
		// wherever they are, so UTC in one file and London's time in the other may be two clocks.
		if own == offset && (k.given != nil || own == first || zone.String() == parse.OffsetName(own) || !inUTC && own != 0) {
			return offset, sound
		}
		agreed = agreed && (own == first || inUTC && own != offset)
	}
	if !agreed {
		return offset, zoneUnknown
	}
	return first, sound
}
