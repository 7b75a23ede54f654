package table

import (
	"github.com/tds-learning/tds/tdsnb/table/internal/parse"
)

// A style is what a whole file says about how its cells are written.
type style struct {
	*settings
	rows        int         // that have been seen
	separator   byte        // 0 if the file has none
	shown       parse.Forms // the forms that some column settled by itself
	noneIsBlank bool        // a column of numbers or times has None among them
	naIsBlank   bool        // or NA
	marksBlanks bool        // as in raw.Stream
	literal     bool        // made in Go, so that only "" is blank
}

// learn adds to the style what the columns' profiles show.
func (s *style) learn(profiles []profile) {
	for _, p := range profiles {
		if p.forms.Single() && !p.borrowed {
			s.shown |= p.forms
		}
		s.noneIsBlank = s.noneIsBlank || p.hasNone && p.kind != Text
		s.naIsBlank = s.naIsBlank || p.hasNA && p.kind != Text
	}
}

// evident returns the forms that the user's options and the file leave open for a column.
func (s *style) evident(p profile) parse.Forms {
	if named := s.forms & p.kind.forms(); named != 0 {
		return named
	}
	shown := p.forms & s.shown
	// Where commas separate cells, "1,2" may be a list, and is no proof that 1.234 is a thousand.
	if shown.Single() && (shown != parse.Comma || p.doubtful != '.' || s.separator != ',') && (!p.dotted() || shown == parse.DMY) {
		return shown
	}
	return p.forms
}

// settle returns the forms by which to read a column. If there are several,
// the cells on which they disagree are ambiguous.
func (s *style) settle(p profile, trained *Field) parse.Forms {
	forms := s.evident(p)
	if forms.Single() {
		return forms
	}
	if trained != nil {
		if form := forms & (parse.Named(trained.Decimal) | parse.Named(trained.Dates)); form != 0 {
			// The training file is no guide to one that another program wrote.
			foreign := trained.Separator != separatorName(s.separator) &&
				(s.separator == ',' && p.doubtful == '.' && form == parse.Comma ||
					s.separator == ';' && p.doubtful == ',' && form == parse.Point)
			// Who writes 01/02 for January may write 01.02 for February.
			if foreign || p.dotted() && !trained.Dotted && form != parse.DMY {
				return forms
			}
			return form
		}
	}
	switch {
	case p.dotted():
		if forms&parse.DMY != 0 && s.shown&parse.MDY == 0 {
			return parse.DMY // as nearly everywhere that dates have dots
		}
	case p.doubtful == '.' && (s.separator == ',' || s.separator == 0) && s.shown&parse.Comma == 0:
		return parse.Point
	case p.doubtful == '/' && (forms &^ parse.YMD).Single():
		return forms &^ parse.YMD // 31/01/24 is hardly ever in 2031
	}
	return forms
}

// epochs returns the starts from which a column's numbers may count days.
func (s *style) epochs(p profile, trained *Field) parse.Forms {
	switch {
	case s.forms&parse.Epochs != 0:
		return s.forms & parse.Epochs
	case p.onlyExcel:
		return parse.Excel
	case trained != nil && parse.Named(trained.Dates)&parse.Epochs != 0:
		return parse.Named(trained.Dates)
	}
	return parse.Epochs
}

func separatorName(separator byte) string {
	if separator == 0 {
		return ""
	}
	return string(rune(separator))
}
