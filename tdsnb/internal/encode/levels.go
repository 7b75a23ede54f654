package encode

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/tds-learning/tds/tdsnb/table"
)

// A levelIndex finds a category's level by its spelling or, failing that, by the number that
// it spells: programs drop a code's leading zeros, or give it decimals, groups or an exponent.
type levelIndex struct {
	bySpelling map[string]int
	byNumber   map[string]int // Unseen if several levels spell it
}

func newLevelIndex(levels []string) levelIndex {
	x := levelIndex{make(map[string]int, len(levels)), map[string]int{}}
	for level, name := range levels {
		key := table.Fold(name)
		x.bySpelling[key] = level
		for _, number := range numbersSpelled(key) {
			_, taken := x.byNumber[number]
			if x.byNumber[number] = level; taken {
				x.byNumber[number] = Unseen
			}
		}
	}
	return x
}

// find returns Unseen unless exactly one level is meant.
func (x levelIndex) find(name string) int {
	key := table.Fold(name)
	if level, ok := x.bySpelling[key]; ok {
		return level
	}
	found := Unseen
	for _, number := range numbersSpelled(key) {
		if level, ok := x.byNumber[number]; ok {
			if level == Unseen || found != Unseen && found != level {
				return Unseen
			}
			found = level
		}
	}
	return found
}

// numberForms match a sign, a whole part, decimals and an exponent, with a decimal point and with a comma.
var numberForms = [...]*regexp.Regexp{
	regexp.MustCompile(`^([+-]?)(\d*|[1-9]\d{0,2}(?:[, ']\d{3})+)(?:\.(\d*))?(?:e([+-]?\d{1,3}))?$`),
	regexp.MustCompile(`^([+-]?)(\d*|[1-9]\d{0,2}(?:[. ']\d{3})+)(?:,(\d*))?(?:e([+-]?\d{1,3}))?$`),
}

var ungroup = strings.NewReplacer(",", "", ".", "", " ", "", "'", "")

// numbersSpelled returns the numbers that a folded text can be, each as its digits and a
// power of ten. No float is involved, since a long code has more digits than that holds.
func numbersSpelled(key string) (numbers []string) {
	if strings.Trim(key, "0123456789+-.,e' ") != "" {
		return nil
	}
	for _, form := range numberForms {
		parts := form.FindStringSubmatch(key)
		if parts == nil || parts[2]+parts[3] == "" {
			continue
		}
		all := ungroup.Replace(parts[2]) + parts[3]
		digits := strings.TrimRight(all, "0")
		exponent, _ := strconv.Atoi(parts[4]) // 0 if there is none
		number := strings.TrimPrefix(parts[1], "+") + strings.TrimLeft(digits, "0") + "e" + strconv.Itoa(exponent+len(all)-len(digits)-len(parts[3]))
		if digits == "" {
			number = "0"
		}
		if len(numbers) == 0 || numbers[0] != number {
			numbers = append(numbers, number)
		}
	}
	return numbers
}
