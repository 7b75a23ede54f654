package table

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold returns the key by which names and categories match. It ignores letter
// case, Unicode form, invisible characters, outer spaces, and the kind and
// number of spaces between words.
func Fold(s string) string {
	if !isASCII(s) {
		s = cases.Fold().String(normalised(s))
	}
	return strings.ToLower(normalised(s))
}

// normalised is Fold, but for letter case.
func normalised(s string) string {
	if !isASCII(s) {
		s = norm.NFKC.String(strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Cf, r) {
				return -1
			}
			return r
		}, s))
	}
	if strings.ContainsFunc(s, unicode.IsSpace) {
		s = strings.Join(strings.Fields(s), " ")
	}
	return s
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}
