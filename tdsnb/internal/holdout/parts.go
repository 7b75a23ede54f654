package holdout

import (
	"cmp"
	"hash/fnv"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tds-learning/tds/tdsnb/internal/calendar"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/table"
)

// FewestInPart is the fewest rows whose mean loss says anything of a site or a period.
const FewestInPart = 15

// Parts divide the reference rows into sites or periods.
type Parts struct {
	Noun   string // what one is called
	Labels []string
	Rows   [][]int
	// Ends holds each period's last time. Sites holds the part of each site that has one to itself.
	Ends  []float64
	Sites map[uint64]int
}

// SiteID stands for a value of the column that names sites. It is never 0, which is no site.
func SiteID(name string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(table.Fold(name)))
	return hash.Sum64() | 1
}

// BySite gives each site a part, the largest first. Sites with too few rows share parts.
func BySite(sites []uint64, names map[uint64]string) *Parts {
	members := map[uint64][]int{}
	for row, site := range sites {
		members[site] = append(members[site], row)
	}
	p := &Parts{Noun: "group", Sites: map[uint64]int{}}
	var pooled []int
	for _, site := range slices.SortedFunc(maps.Keys(members), func(a, b uint64) int { return cmp.Or(len(members[b])-len(members[a]), cmp.Compare(a, b)) }) {
		if rows := members[site]; len(rows) >= FewestInPart && site != 0 {
			p.Sites[site], p.Labels, p.Rows = len(p.Rows), append(p.Labels, names[site]), append(p.Rows, rows)
		} else if pooled = append(pooled, rows...); len(pooled) >= FewestInPart {
			p.Labels, p.Rows, pooled = append(p.Labels, ""), append(p.Rows, pooled), nil
		}
	}
	return p
}

// ByTime parts rows into periods, the earliest first. Dates take the longest calendar unit
// that gives six, and numbers their own values if those are few. Rows with no time are in none.
func ByTime(times []float64, dated bool) *Parts {
	const enough, most, stretches = 6, 40, 12
	order := slices.DeleteFunc(stats.Order(times), func(row int) bool { return math.IsNaN(times[row]) })
	var distinct []int // the places in order where the time changes
	for place, row := range order {
		if place == 0 || times[row] != times[order[place-1]] {
			distinct = append(distinct, place)
		}
	}
	cut := func(noun string, label func(place int) string) *Parts {
		p := &Parts{Noun: noun}
		for k, place := range distinct {
			end, name := len(order), label(place)
			if k+1 < len(distinct) {
				end = distinct[k+1]
			}
			if last := len(p.Rows) - 1; last < 0 || name != p.Labels[last] {
				p.Labels, p.Rows, p.Ends = append(p.Labels, name), append(p.Rows, nil), append(p.Ends, 0)
			}
			last := len(p.Rows) - 1
			p.Rows[last], p.Ends[last] = append(p.Rows[last], order[place:end]...), times[order[place]]
		}
		return p.withoutSmall()
	}
	for i := 0; dated && i < len(calendar.Units); i++ {
		unit := calendar.Units[i]
		p := cut(string(unit), func(place int) string { return unit.Label(unit.Start(times[order[place]])) })
		if len(p.Rows) >= enough || len(p.Rows) == len(distinct) {
			return p
		}
	}
	if !dated && len(distinct) <= most {
		return cut("period", func(place int) string { return strconv.FormatFloat(times[order[place]], 'g', -1, 64) })
	}
	return cut("period", func(place int) string { return strconv.Itoa(1 + place*stretches/len(order)) })
}

// withoutSmall joins each period that has too few rows to its neighbour.
func (p *Parts) withoutSmall() *Parts {
	joined := &Parts{Noun: p.Noun}
	for i, rows := range p.Rows {
		last := len(joined.Rows) - 1
		if last < 0 || len(joined.Rows[last]) >= FewestInPart && (i+1 < len(p.Rows) || len(rows) >= FewestInPart) {
			joined.Labels, joined.Rows, joined.Ends = append(joined.Labels, p.Labels[i]), append(joined.Rows, rows), append(joined.Ends, p.Ends[i])
			continue
		}
		first, _, _ := strings.Cut(joined.Labels[last], " to ")
		joined.Noun, joined.Labels[last], joined.Rows[last], joined.Ends[last] = "period", first+" to "+p.Labels[i], append(joined.Rows[last], rows...), p.Ends[i]
	}
	return joined
}
