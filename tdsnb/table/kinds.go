package table

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tds-learning/tds/tdsnb/table/internal/parse"
	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

// A tally counts what a column's cells could be, from a sample of each chunk.
type tally struct {
	filled, times int
	serials       int            // numbers that could stand for times
	units         map[string]int // numbers, by their unit

	hasNone, hasNA bool
	onlyExcel      bool // some number can be a spreadsheet's date, and no count of days since 1970

	// spellings counts the cells by what they say, until there are more than mostSpellings.
	spellings map[string]int
	varied    bool
}

const (
	// sampleCells of a chunk decide a column's kind. A simple majority does, so that
	// a few hundred tell as much as all.
	sampleCells = 400
	// mostSpellings leaves room for a survey's answer in years, beside a few in words.
	mostSpellings = 128
	// recurs is how often a word stands in a column before it is no slip of the pen.
	recurs = 3
)

func newTally() *tally { return &tally{units: map[string]int{}, spellings: map[string]int{}} }

// add counts some more cells. Epochs are those that the user named, if any.
func (t *tally) add(cells *raw.Cells, missing []string, epochs parse.Forms) {
	t.spell(cells)
	stride := cells.Len()/sampleCells | 1
	if t.sample(cells, stride, missing, epochs) < sampleCells/10 && stride > 1 {
		t.sample(cells, 1, missing, epochs)
	}
}

func declaredBlank(cell string, missing []string) bool {
	return len(missing) > 0 && slices.Contains(missing, Fold(wholeNumber(cell)))
}

// sample counts a cell for each stride of them, and returns how many it found filled.
func (t *tally) sample(cells *raw.Cells, stride int, missing []string, epochs parse.Forms) (found int) {
	i := 0
	for _, part := range cells.Parts {
		for ; i < part.Len() && found < 2*sampleCells; i += stride {
			if len(missing) > 0 && declaredBlank(part.At(i), missing) {
				continue
			}
			cell := part.Written(i)
			value, plain := part.Number(i)
			if !plain {
				value, plain = parse.Plain(cell, '.')
			}
			if !plain && blankCell(cell) {
				t.hasNone, t.hasNA = t.hasNone || cell == "None", t.hasNA || cell == "NA"
				continue
			}
			found++
			t.filled += stride
			if plain {
				t.units[""] += stride
				if _, ok := parse.Serial(value, epochs); ok {
					t.serials, t.onlyExcel = t.serials+stride, t.onlyExcel || parse.OnlyExcel(value)
				}
			} else if parse.Time(cell).Forms != 0 {
				t.times += stride
			} else if r := parse.Number(cell); r.Forms != 0 {
				t.units[strings.Clone(r.Unit)] += stride
			}
		}
		i = max(0, i-part.Len())
	}
	return found
}

// spell counts every cell, since a word that recurs may still be rare. After the first
// chunk it passes over the runs of cells that have no word.
func (t *tally) spell(cells *raw.Cells) {
	first := len(t.spellings) == 0
	for _, part := range cells.Parts {
		if t.varied || !first && strings.Trim(part.Text, "0123456789.-") == "" {
			continue
		}
		for i := 0; i < part.Len() && !t.varied; i++ {
			t.spellings[part.At(i)]++
			t.varied = len(t.spellings) > mostSpellings
		}
	}
}

// A date has a name such as "order_date" or "SaleDate", but not "update" or "sales to date".
var (
	dateName   = regexp.MustCompile(`(?i:^day|(^|[^a-z])(date|datetime|timestamp))$|[a-z]Date$`)
	amountName = regexp.MustCompile(`(?i:(^|[^a-z])(to|at|on|by|per|of)[^a-z]?date)$|(To|At|On|By|Per|Of)Date$`)
)

// holdsSerials reports whether a column of some name has times that are written as numbers.
func (t *tally) holdsSerials(name string) bool {
	return t.serials == t.numbers() && 2*t.serials > t.filled && dateName.MatchString(name) && !amountName.MatchString(name)
}

// kind is Number or Time if at least half of the cells are, so that stray text gets
// reported and does not turn a column into categories.
func (t *tally) kind(missing []string) Kind {
	switch {
	case 2*t.times >= t.filled:
		return Time
	case 2*t.numbers() >= t.filled && !t.mixesAnswers(missing):
		return Number
	}
	return Text
}

// conclusive reports whether so many cells are so alike that no more need be seen.
func (t *tally) conclusive() bool {
	switch values := t.times + t.numbers(); {
	case t.filled < sampleCells:
		return false
	case values == 0:
		return len(t.spellings) > recurs // or they might all be remarks on values to come
	default:
		return t.times == t.filled || t.numbers() == t.filled && t.varied
	}
}

func isWord(unit string) bool {
	return unit != "" && unit != "%" && unit != parse.Clock && !parse.IsCurrency(unit)
}

// numbers counts the cells that are numbers. "12 kg" and "15kg" are, but "6 months" beside
// "2 years" is a category, and so are a few codes such as 4B and 5B.
func (t *tally) numbers() int {
	unit := t.unit()
	numbers, worded, alike := 0, 0, 0
	for other, n := range t.units {
		if !isWord(other) {
			numbers += n
			continue
		}
		if worded += n; convertible(other, unit) {
			alike += n
		}
	}
	if 10*alike >= 9*worded && !t.lettered(unit) || !isWord(unit) && worded <= numbers {
		numbers += worded
	}
	return numbers
}

// lettered reports whether the cells are a few whole numbers, each with one capital on its end.
func (t *tally) lettered(unit string) bool {
	if len(unit) != 1 || unit[0] < 'A' || unit[0] > 'Z' || t.varied {
		return false
	}
	for spelling := range t.spellings {
		if strings.ContainsAny(spelling, " .,") && !blankCell(spelling) {
			return false
		}
	}
	return true
}

func convertible(from, to string) bool {
	_, ok := parse.Convert(1, from, to)
	return ok
}

// unit returns the commonest unit. A currency is often on some cells only, so it counts
// before no unit at all. Lengths of time in several units are read as hours.
func (t *tally) unit() string {
	best := ""
	for _, unit := range slices.Sorted(maps.Keys(t.units)) {
		if t.units[unit] > t.units[best] || best == "" && parse.IsCurrency(unit) {
			best = unit
		}
	}
	for unit := range t.units {
		if factor, ok := parse.Convert(1, best, unit); ok && factor != 1 || unit == parse.Clock && convertible(best, unit) {
			return parse.Clock
		}
	}
	return best
}

// mixesAnswers reports whether the cells are a few numbers and words that all recur, such as studio, 1, 2 and 5+.
func (t *tally) mixesAnswers(missing []string) bool {
	if t.varied {
		return false
	}
	unit := t.unit()
	var numbers, numberCells, recurring, stray int
	for spelling, count := range t.spellings {
		switch r := parse.Number(spelling); {
		case blankCell(spelling) || declaredBlank(spelling, missing):
		case r.Forms != 0 && (!isWord(r.Unit) || convertible(r.Unit, unit)):
			numbers, numberCells = numbers+1, numberCells+count
		case count >= recurs && !strings.ContainsAny(spelling[:1], "#="): // a spreadsheet's errors are no answers
			recurring += count
		default:
			stray += count
		}
	}
	return recurring > stray && numberCells >= recurs*numbers
}
