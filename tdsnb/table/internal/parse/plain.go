package parse

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// maxDigits is the most decimal digits that always fit in 64 bits.
const maxDigits = 19

var tens, fives = func() (tens [23]float64, fives [28]uint64) {
	for k := range tens {
		tens[k] = math.Pow10(k)
	}
	fives[0] = 1
	for k := 1; k < len(fives); k++ {
		fives[k] = 5 * fives[k-1]
	}
	return tens, fives
}()

// Plain reads a number as programs write it: a minus sign, digits, and a
// decimal mark, with nothing else but an exponent. It is the inner loop of
// reading a file, and rounds exactly as strconv does. A mark of 0 allows none.
func Plain(s string, mark byte) (float64, bool) {
	if s == "" {
		return 0, false
	}
	// Signs are as good as random, so they are handled without a branch.
	var negative uint64
	if s[0] == '-' {
		negative = 1
	}
	at, mantissa := accumulate(s, int(negative), 0)
	count, decimals := at-int(negative), 0
	if at < len(s) && s[at] == mark && mark != 0 {
		from := at + 1
		at, mantissa = accumulate(s, from, mantissa)
		decimals = at - from
	}
	var value float64
	switch count += decimals; {
	case count == 0:
		return 0, false
	case at < len(s) || count > maxDigits && (decimals >= len(fives) || significant(s) > maxDigits):
		return exponential(s, at, mark)
	case mantissa < 1<<53 && decimals < len(tens):
		value = float64(int64(mantissa)) / tens[decimals] // both are exact, so this rounds once
	default:
		value = divide(mantissa, decimals)
	}
	return math.Float64frombits(math.Float64bits(value) | negative<<63), true
}

// accumulate appends the digits from s[at:] to mantissa, and returns where they end.
func accumulate(s string, at int, mantissa uint64) (int, uint64) {
	for ; at < len(s) && isDigit(s[at]); at++ {
		mantissa = 10*mantissa + uint64(s[at]-'0')
	}
	return at, mantissa
}

// significant bounds the number of digits after any leading zeros.
func significant(s string) int {
	for s != "" && (s[0] == '0' || !isDigit(s[0])) {
		s = s[1:]
	}
	return len(s)
}

// divide returns mantissa / 10^decimals, correctly rounded. It divides by the
// power of five in integers, to 63 bits or more, and notes a remainder in the
// lowest bit, so that the conversion to 53 bits is the only rounding.
func divide(mantissa uint64, decimals int) float64 {
	if mantissa == 0 {
		return 0
	}
	up, down := bits.LeadingZeros64(mantissa), bits.LeadingZeros64(fives[decimals])
	mantissa <<= up
	quotient, remainder := bits.Div64(mantissa>>1, mantissa<<63, fives[decimals]<<down)
	quotient = quotient>>1 | quotient&1 | min(remainder, 1)
	scale := math.Float64frombits(uint64(1023-62-up+down-decimals) << 52)
	return float64(int64(quotient)) * scale
}

// exponential hands strconv a number whose digits end at s[at], once it is
// sure that the rest is an exponent: strconv also takes hexadecimal and words.
func exponential(s string, at int, mark byte) (float64, bool) {
	if at < len(s) {
		exponent := s[at+1:]
		if exponent != "" && (exponent[0] == '-' || exponent[0] == '+') {
			exponent = exponent[1:]
		}
		if s[at]|0x20 != 'e' || exponent == "" || digits(exponent) < len(exponent) {
			return 0, false
		}
	}
	if mark == ',' {
		s = strings.Replace(s, ",", ".", 1)
	}
	value, _ := strconv.ParseFloat(s, 64) // the syntax is right, and a range error comes with an infinity
	return value, true
}
