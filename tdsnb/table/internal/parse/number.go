package parse

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Plain reads a number as programs write it: a minus sign, digits, and a
// decimal mark, with nothing else but an exponent. A mark of 0 allows none.
func Plain(s string, mark byte) (float64, bool) {
	// strconv also takes a plus sign, words, hexadecimal and underscores.
	if s == "" || s[0] == '+' || s[0] > '9' || s[len(s)-1] > '9' || strings.IndexByte(s, '_') >= 0 ||
		len(s) > 2 && (s[1]|0x20 == 'x' || s[2]|0x20 == 'x') || mark != '.' && strings.IndexByte(s, '.') >= 0 {
		return 0, false
	}
	if mark == ',' {
		s = strings.Replace(s, ",", ".", 1)
	}
	value, err := strconv.ParseFloat(s, 64)
	return value, err == nil || math.IsInf(value, 0)
}

// Number reads a number with any of: thousands separators, a unit, a sign at
// either end, and an accountant's brackets. A percentage becomes a fraction.
func Number(cell string) (r Reading) {
	s := narrow(cell)
	if seconds, ok := duration(strings.ToLower(s)); ok {
		r.Unit = Clock
		r.set(Marks, seconds/3600)
		return r
	}
	if before, after, dashed := strings.Cut(s, "-"); dashed {
		// An accountant's zero is a dash beside the currency.
		if unit := strings.Trim(before+after, " "); IsCurrency(unit) {
			r.Unit = unit
			r.set(Marks, 0)
			return r
		}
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

// cutUnit removes a currency from the front of s, or any unit from its end.
func cutUnit(s string) (rest, unit string) {
	if at := strings.IndexAny(s, "0123456789 (-.,"); at > 0 && IsCurrency(s[:at]) {
		return s[at:], s[:at]
	}
	letters := s
	if n := len(s); n > 2 && (s[n-1] == '2' || s[n-1] == '3') && (s[n-2] == 'm' || s[n-3:n-1] == "ft") {
		letters = s[:n-1] // as in m2
	}
	at := strings.LastIndexAny(letters, "0123456789 )") + 1
	if at == 0 || at == len(s) {
		return s, ""
	}
	const longestUnit = 8
	unit = s[at:]
	worded := len(unit) <= longestUnit && !slices.Contains(ordinals, strings.ToLower(unit)) &&
		!strings.HasPrefix(strings.ToLower(unit), "inf") && startsWithLetter(strings.TrimPrefix(unit, "/")) &&
		!strings.ContainsFunc(letters[at:], func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune("/²³", r) })
	if worded || unit == "%" || IsCurrency(unit) || strings.HasPrefix(unit, "°") {
		return s[:at], unit
	}
	return s, ""
}

func startsWithLetter(s string) bool {
	first, _ := utf8.DecodeRuneInString(s)
	return unicode.IsLetter(first)
}

// Convert gives a value in another unit, if the two are one word in the singular
// and the plural, or both measure time. As a unit to convert to, m is metres.
func Convert(value float64, from, to string) (float64, bool) {
	if from == to || len(from) > 1 && from+"s" == to || len(to) > 1 && to+"s" == from {
		return value, true
	}
	a, b := unitSeconds[strings.ToLower(from)], unitSeconds[strings.ToLower(to)]
	if a == 0 || b == 0 || to == "m" || len(from) == 1 && from[0] < 'a' || len(to) == 1 && to[0] < 'a' {
		return 0, false
	}
	return value * a / b, true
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
