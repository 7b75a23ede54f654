package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/tds-learning/tds/tdsnb"
)

// progress returns a reporter that draws a bar once a call has taken a second.
// It is nil unless standard error is a terminal.
func (s *session) progress() func(tdsnb.Progress) {
	if file, ok := s.stderr.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return nil
	}
	var bar *progressbar.ProgressBar
	var shown tdsnb.Progress
	due := time.Now().Add(time.Second)
	return func(p tdsnb.Progress) {
		if bar != nil && (p.Stage != shown.Stage || p.Done < shown.Done) {
			_ = bar.Finish() // a bar that cannot be drawn is no reason to stop
			bar = nil
		}
		if shown = p; p.Stage == "" || time.Now().Before(due) {
			return
		}
		if p.Total == 0 {
			p.Total = -1
		}
		if bar == nil {
			bar = progressbar.NewOptions(p.Total, progressbar.OptionSetWriter(s.stderr), progressbar.OptionSetDescription(p.Stage),
				progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(100*time.Millisecond),
				progressbar.OptionSetSpinnerChangeInterval(0))
		}
		_ = bar.Set(p.Done)
	}
}
