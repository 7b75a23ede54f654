package table

import (
	"fmt"
	"regexp"

	"github.com/tds-learning/tds/tdsnb/table/internal/parse"
)

// A nameIndex finds columns by name: in the same letter case if it can, else by Fold.
type nameIndex struct {
	cased  map[string]int
	folded map[string]int // several, if more than one name has the Fold
}

const several = -1

func newNameIndex() *nameIndex { return &nameIndex{map[string]int{}, map[string]int{}} }

// add appends a name, unless an earlier column has taken it.
func (x *nameIndex) add(name string) (earlier int, taken bool) {
	if earlier, taken = x.cased[normalised(name)]; taken {
		return earlier, true
	}
	column := len(x.cased)
	x.cased[normalised(name)] = column
	if _, twin := x.folded[Fold(name)]; twin {
		column = several
	}
	x.folded[Fold(name)] = column
	return 0, false
}

// needsCase reports whether only letter case tells a name from another.
func (x *nameIndex) needsCase(name string) bool { return x.folded[Fold(name)] == several }

var numbered = regexp.MustCompile(`^(.*) \(\d+\)$`)

func (x *nameIndex) find(name string, exact bool) (column int, ok bool) {
	if column, ok = x.cased[normalised(name)]; ok || exact {
		return column, ok
	}
	if column, ok = x.folded[Fold(name)]; ok {
		return column, column != several
	}
	// Stored models of version 1 know t and T as "t (1)" and "T (2)".
	if parts := numbered.FindStringSubmatch(name); parts != nil && x.needsCase(parts[1]) {
		return x.find(parts[1], true)
	}
	return 0, false
}

// nameColumns makes a header's names distinct. Every column of a repeated
// name is numbered, so that asking for that name cannot pick the wrong one.
func nameColumns(header []string) (names, notes []string) {
	uses := map[string]int{}
	for i, name := range header {
		if name = unguard(parse.Trim(name)); Fold(name) == "" {
			name = fmt.Sprintf("column %d", i+1)
		}
		names = append(names, name)
		uses[normalised(name)]++
	}
	numbers := map[string]int{}
	for i, name := range names {
		key := normalised(name)
		if uses[key] == 1 {
			continue
		}
		if numbers[key] == 0 {
			notes = append(notes, fmt.Sprintf("%d columns are named %s; they were numbered in order.", uses[key], quote(name)))
		}
		for uses[normalised(names[i])] > 0 {
			numbers[key]++
			names[i] = fmt.Sprintf("%s (%d)", name, numbers[key])
		}
	}
	return names, notes
}
