package table

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/tds-learning/tds/tdsnb/table/internal/parse"
	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

// blankWords are the usual spellings of a missing value, each a Fold.
var blankWords = map[string]bool{
	"": true, "na": true, "n/a": true, "n.a.": true, "#n/a": true, "#na": true, "<na>": true,
	"nan": true, "-nan": true, "nat": true, "null": true, "(null)": true, "#null!": true, `\n`: true,
	"none": true, "nil": true, "missing": true, "(blank)": true,
	"-": true, "--": true, "–": true, "—": true, "?": true, ".": true,
}

// regionCodes stand beside NA where it is North America, and are no country's or state's code.
var regionCodes = []string{"eu", "oc", "emea", "apac", "apj", "latam", "anz", "mena", "row"}

// truths are the spellings of a boolean, each a Fold.
var truths = map[string]bool{
	"true": true, "yes": true, "t": true, "y": true, "1": true,
	"false": false, "no": false, "f": false, "n": false, "0": false,
}

// categories is a Text column's reading.
type categories struct {
	codes  []int32
	levels []string
	keys   []string // the Fold of each level

	words   []string // as in Field
	yes, no string   // Field.True and Field.False
}

// readText makes c a Text column, read by trained if that is not nil.
func (c *Column) readText(trained *Field) {
	c.field.Kind, c.inferred = Text, trained == nil
	c.categories = sync.OnceValue(func() *categories {
		found := spellings(&c.cells)
		missing := c.field.Missing
		if trained != nil {
			found.words, found.yes, found.no = trained.Words, trained.True, trained.False
		} else {
			found.words = found.realWords(c.style)
			found.yes, found.no = found.booleans()
		}
		return found.relabel(func(level, key string) (string, string) {
			if blankWords[key] && !slices.Contains(found.words, key) || slices.Contains(missing, key) {
				return "", ""
			}
			return found.oneSpelling(level, key)
		})
	})
}

// oneSpelling returns a boolean column's own spelling of a level.
func (g *categories) oneSpelling(level, key string) (string, string) {
	truth, ok := truths[key]
	switch {
	case !ok || g.yes == "":
		return level, key
	case truth:
		return g.yes, Fold(g.yes)
	}
	return g.no, Fold(g.no)
}

// spellings gives a level to each distinct Fold. Only an empty cell is blank.
func spellings(cells *raw.Cells) *categories {
	g := &categories{codes: make([]int32, 0, cells.Len())}
	// A spelling and its key share one map, because a key is a spelling of itself.
	index := map[string]int32{"": -1}
	for _, part := range cells.Parts {
		for i := range part.Len() {
			cell := part.At(i)
			code, known := index[cell]
			if !known {
				level := wholeNumber(unguard(parse.Trim(cell)))
				key := Fold(level)
				if code, known = index[key]; !known {
					code = int32(len(g.levels))
					g.levels, g.keys = append(g.levels, level), append(g.keys, key)
					index[key] = code
				}
				index[cell] = code
			}
			g.codes = append(g.codes, code)
		}
	}
	return g
}

// wholeNumber turns 3.0 into 3. Programs write a code that way once its column has a blank.
func wholeNumber(s string) string {
	for _, zeros := range [...]string{".0", ",0", ".00", ",00"} {
		if whole, ok := strings.CutSuffix(s, zeros); ok && whole != "" && strings.Trim(whole, "-0123456789") == "" {
			return whole
		}
	}
	return s
}

// realWords returns the levels that usually mean a blank, but not here.
func (g *categories) realWords(s *style) (words []string) {
	// A code is two letters in any case, or up to five capitals.
	isCode := func(level, key string) bool {
		return len(key) >= 2 && len(key) <= 5 && !strings.ContainsFunc(key, func(r rune) bool { return !unicode.IsLower(r) }) &&
			(len(key) == 2 || level == strings.ToUpper(level))
	}
	var suspects []string
	codes, others, regions := 0, 0, false
	for i, key := range g.keys {
		_, boolean := truths[key]
		switch regions = regions || slices.Contains(regionCodes, key); {
		case blankWords[key]:
			suspects = append(suspects, key)
		case isCode(g.levels[i], key) && (!boolean || key == "no"): // NO is Norway
			codes++
		default:
			others++
		}
	}
	for _, key := range suspects {
		meant := false
		switch key {
		case "na": // North America or Namibia, among other such codes, unless it is how this file writes a blank
			meant = codes > others && !s.naIsBlank && (regions || s.marksBlanks || slices.Contains(g.codes, -1))
		case "none": // as in "no garage", unless a number column shows that the file came from Python
			meant = !s.noneIsBlank
		case "-":
			meant = slices.Contains(g.keys, "+")
		}
		if meant || s.literal {
			// Cloned, like every string in a Field, which must not keep a file's text alive.
			words = append(words, strings.Clone(key))
		}
	}
	return words
}

// booleans returns the column's spellings of true and false, if it is boolean.
func (g *categories) booleans() (yes, no string) {
	worded := false
	for i, key := range g.keys {
		truth, ok := truths[key]
		switch {
		case blankWords[key]:
			continue
		case !ok:
			return "", ""
		case truth && yes == "":
			yes = strings.Clone(g.levels[i])
		case !truth && no == "":
			no = strings.Clone(g.levels[i])
		}
		worded = worded || len(key) > 1
	}
	// Letters and digits alone are booleans only as a pair: F and N may be far and near.
	if pair := Fold(yes + no); !worded && (pair != "tf" && pair != "yn" && pair != "10" || g.count(truths) > 2) {
		return "", ""
	}
	return cmp.Or(yes, "true"), cmp.Or(no, "false")
}

// count returns how many levels are among the keys of set.
func (g *categories) count(set map[string]bool) (n int) {
	for _, key := range g.keys {
		if _, ok := set[key]; ok {
			n++
		}
	}
	return n
}

// relabel renames each level, in place. An empty key makes it blank, and levels
// that are renamed to one key merge.
func (g *categories) relabel(rename func(level, key string) (string, string)) *categories {
	changed := false
	for i, key := range g.keys {
		g.levels[i], g.keys[i] = rename(g.levels[i], key)
		changed = changed || g.keys[i] != key
	}
	if !changed {
		return g
	}
	return merge(g)
}

// merge joins columns end to end. It keeps only the levels that occur, one for each key.
func merge(parts ...*categories) *categories {
	merged := &categories{yes: parts[0].yes, no: parts[0].no}
	index := map[string]int32{"": -1}
	for _, g := range parts {
		const unseen = -2
		recode := slices.Repeat([]int32{unseen}, len(g.levels))
		merged.codes = slices.Grow(merged.codes, len(g.codes))
		for _, code := range g.codes {
			if code >= 0 {
				if recode[code] == unseen {
					recode[code] = merged.add(index, g.levels[code], g.keys[code])
				}
				code = recode[code]
			}
			merged.codes = append(merged.codes, code)
		}
		for _, word := range g.words {
			if !slices.Contains(merged.words, word) {
				merged.words = append(merged.words, word)
			}
		}
	}
	return merged
}

func (g *categories) add(index map[string]int32, level, key string) int32 {
	code, known := index[key]
	if !known {
		code = int32(len(g.levels))
		index[key] = code
		g.levels, g.keys = append(g.levels, strings.Clone(level)), append(g.keys, strings.Clone(key))
	}
	return code
}

// with returns the same reading of other rows.
func (g *categories) with(codes []int32) *categories {
	part := *g
	part.codes = codes
	return merge(&part)
}
