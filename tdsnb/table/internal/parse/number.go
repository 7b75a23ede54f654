package parse

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Clock is the unit of a time of day or a duration, such as 7:30, which is read as hours.
const Clock = "h:mm"

// Number reads a number with any of: thousands separators, a unit, a sign at
// either end, and an accountant's brackets. A percentage becomes a fraction.
func Number(cell string) (r Reading) {
	s := narrow(cell)
	if strings.Contains(s, ":") {
		if seconds, rest, ok := clock(strings.ToLower(s)); ok && rest == "" {
			r.Unit = Clock
			r.set(Marks, seconds/3600)
		}
		return r
	}
	sign, s, unit := affixes(s)
	if strings.EqualFold(s, "inf") || strings.EqualFold(s, "infinity") || s == "∞" {
		r.set(Marks, sign*math.Inf(1))
		return r
	}
	if s == "" || s[0] == '-' {
		return r
	}
	r.Unit = unit
	for _, form := range [...]Forms{Point, Comma} {
		mark := form.Mark()
		bare := ungroup(s, mark)
		value, ok := Plain(bare, mark)
		if ok && unit == "%" {
			// An exponent moves the mark exactly, where dividing by 100 would round twice.
			if exact, ok := Plain(bare+"e-2", mark); ok {
				value = exact
			} else {
				value /= 100
			}
		}
		if ok {
			r.set(form, sign*value)
		}
	}
	return r
}

// Mark returns the decimal mark of Point or Comma, and 0 for any other set.
func (f Forms) Mark() byte {
	switch f {
	case Point:
		return '.'
	case Comma:
		return ','
	}
	return 0
}

// affixes peels at most one sign and one unit off a number, in any order.
func affixes(s string) (sign float64, rest, unit string) {
	sign = 1
	for signed := false; len(s) > 1; s = strings.Trim(s, " ") {
		first, last := s[0], s[len(s)-1]
		switch {
		case signed:
		case first == '(' && last == ')':
			sign, signed, s = -1, true, s[1:len(s)-1]
			continue
		case first == '-':
			sign, signed, s = -1, true, s[1:]
			continue
		case last == '-':
			sign, signed, s = -1, true, s[:len(s)-1]
			continue
		case first == '+':
			signed, s = true, s[1:]
			continue
		}
		if unit != "" {
			break
		}
		if s, unit = cutUnit(s); unit == "" {
			break
		}
	}
	return sign, s, unit
}

var currencyCodes = []string{"AUD", "BRL", "CAD", "CHF", "CNY", "DKK", "EUR", "GBP", "INR", "JPY", "NOK", "PLN", "SEK", "USD"}

// IsCurrency reports whether a unit is a currency's sign or code.
func IsCurrency(unit string) bool {
	sign, size := utf8.DecodeLastRuneInString(unit)
	country := unit[:len(unit)-size] // as in R$ and US$
	return slices.Contains(currencyCodes, unit) ||
		unicode.Is(unicode.Sc, sign) && len(country) <= 2 && !strings.ContainsFunc(country, func(r rune) bool { return !unicode.IsUpper(r) })
}

// cutUnit removes a currency from the front of s, or any unit from its end. A
// unit of letters needs a space before it, so that 4B stays a code.
func cutUnit(s string) (rest, unit string) {
	if at := strings.IndexAny(s, "0123456789 (-.,"); at > 0 && IsCurrency(s[:at]) {
		return s[at:], s[:at]
	}
	at := strings.LastIndexAny(s, "0123456789 )") + 1
	if at == 0 || at == len(s) {
		return s, ""
	}
	const longestUnit = 8
	unit = s[at:]
	worded := s[at-1] == ' ' && len(unit) <= longestUnit &&
		!strings.ContainsFunc(unit, func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune("/²³", r) })
	if worded && !strings.HasPrefix(strings.ToLower(unit), "inf") || unit == "%" || IsCurrency(unit) || strings.HasPrefix(unit, "°") {
		return s[:at], unit
	}
	return s, ""
}

// ungroup removes thousands separators if they are in their places: between
// groups of three digits, or of two and then three as in India.
func ungroup(s string, mark byte) string {
	at := digits(s)
	if at == 0 || at > 3 || at == len(s) || s[0] == '0' || s[at] == mark || !strings.ContainsRune(".,' ", rune(s[at])) {
		return s
	}
	separator, last := s[at], 0
	for at < len(s) && s[at] == separator {
		if last = digits(s[at+1:]); last != 3 && (last != 2 || separator != ',') {
			return s
		}
		at += 1 + last
	}
	if last != 3 {
		return s
	}
	return strings.ReplaceAll(s[:at], string(rune(separator)), "") + s[at:]
}
