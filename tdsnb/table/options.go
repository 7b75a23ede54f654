package table

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/tds-learning/tds/tdsnb/table/internal/delimited"
	"github.com/tds-learning/tds/tdsnb/table/internal/parse"
	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

// An Option says how to read a file, where the file itself does not.
type Option func(*settings) error

type settings struct {
	raw.Settings
	encoding   encoding.Encoding
	forms      parse.Forms // those that the user named
	zone       *time.Location
	categories []string
	missing    []string // each a Fold
}

func newSettings(options []Option) (*settings, error) {
	s := &settings{}
	for _, option := range options {
		if option == nil {
			continue
		}
		if err := option(s); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Separator names the character between cells. By default it is whichever of
// comma, semicolon, tab, | and space fits the top of the file.
func Separator(separator rune) Option {
	return func(s *settings) error {
		if !delimited.Separates(separator) {
			return fmt.Errorf("table.Separator (--separator) cannot be %q; give an ASCII character other than a quote or line end", separator)
		}
		s.Separator = byte(separator)
		return nil
	}
}

// Decimal names the decimal mark, '.' or ','. The other is then a thousands separator.
func Decimal(mark rune) Option {
	return formOption(string(mark), parse.Marks, "table.Decimal (--decimal) cannot be %q; give a point or a comma")
}

// Dates names the order of day, month and year in dates such as 01/02/03:
// "dmy", "mdy" or "ymd". For dates that are counts of days, it names their start:
// "excel" for 1900, or "unix" for 1970. One of each may be given, as in "dmy,unix".
func Dates(forms string) Option {
	return func(s *settings) error {
		for form := range strings.SplitSeq(forms, ",") {
			among := parse.Orders
			if parse.Named(strings.ToLower(form))&parse.Epochs != 0 {
				among = parse.Epochs
			}
			if err := formOption(form, among, "table.Dates (--dates) cannot be %q; give dmy, mdy or ymd, or for counts of days excel or unix")(s); err != nil {
				return err
			}
		}
		return nil
	}
}

// Zone names the time zone of the file, such as "Europe/Paris", "UTC" or "+05:30".
// Times that state no offset are taken to be in it, and the others are moved to it.
func Zone(name string) Option {
	return func(s *settings) error {
		var ok bool
		if s.zone, ok = parse.Zone(name); !ok {
			return fmt.Errorf("table.Zone (--zone) does not know %q; give a name such as Europe/Paris or UTC, or an offset such as +05:30", name)
		}
		return nil
	}
}

func formOption(name string, among parse.Forms, complaint string) Option {
	return func(s *settings) error {
		form := parse.Named(strings.ToLower(name)) & among
		if form == 0 {
			return fmt.Errorf(complaint, name)
		}
		s.forms = s.forms&^among | form
		return nil
	}
}

// Encoding names the encoding of a text file, such as "windows-1252" or
// "shift_jis", by any name that web browsers know. The default is UTF-8. A
// byte-order mark overrides both.
func Encoding(name string) Option {
	return func(s *settings) error {
		found, err := htmlindex.Get(name)
		if err != nil {
			return fmt.Errorf("table.Encoding (--encoding) does not know %q; give a name such as windows-1252, utf-16le or shift_jis", name)
		}
		// The UTF-8 decoder would replace bad bytes, which must be reported.
		if canonical, _ := htmlindex.Name(found); canonical == "utf-8" {
			found = nil
		}
		s.encoding = found
		return nil
	}
}

// HeaderLine names the line or spreadsheet row that holds the columns' names,
// counted from 1. By default it is the first below any title.
func HeaderLine(line int) Option {
	return func(s *settings) error {
		if line < 1 {
			return fmt.Errorf("table.HeaderLine (--header-line) cannot be %d; lines count from 1", line)
		}
		s.HeaderLine = line
		return nil
	}
}

// Sheet names the sheet of a workbook. The default is the first that is
// visible and holds a table.
func Sheet(name string) Option {
	return func(s *settings) error {
		s.Sheet = name
		return nil
	}
}

// Categories names columns to read as text, though they look like numbers or
// dates. The file must have them.
func Categories(columns ...string) Option {
	return func(s *settings) error {
		s.categories = append(s.categories, columns...)
		return nil
	}
}

// Missing adds spellings that mean a blank in any column, such as "-999" or
// "unknown". Each [Field] remembers them, so new rows need not repeat the option.
func Missing(spellings ...string) Option {
	return func(s *settings) error {
		for _, spelling := range spellings {
			if key := Fold(spelling); key != "" && !slices.Contains(s.missing, key) {
				s.missing = append(s.missing, key)
			}
		}
		return nil
	}
}
