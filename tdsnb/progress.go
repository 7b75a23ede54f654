package tdsnb

import (
	"fmt"
	"time"

	"github.com/tds-learning/tds/tdsnb/internal/notebook"
)

// Progress says how far a stage of the work has come.
type Progress struct {
	Stage       string // "learning", "reading", "testing" or "writing"; "" once the call is over
	Done, Total int    // Total is 0 while it is unknown
}

// A reporter passes progress on. A nil one drops it.
type reporter func(Progress)

func startProgress(report func(Progress)) reporter {
	if report != nil || !notebook.Active() {
		return report
	}
	const patience, interval = 3 * time.Second, 250 * time.Millisecond
	var bar notebook.Status
	due := time.Now().Add(patience)
	return func(p Progress) {
		switch {
		case p.Stage == "":
			bar.Clear()
		case time.Now().Before(due):
			return
		case p.Total == 0:
			bar.Set(fmt.Sprintf(`<progress></progress> %s: %d rows`, p.Stage, p.Done))
		default:
			bar.Set(fmt.Sprintf(`<progress value="%d" max="%d"></progress> %s`, p.Done, p.Total, p.Stage))
		}
		due = time.Now().Add(interval)
	}
}

func (r reporter) step(stage string, done, total int) {
	if r != nil {
		r(Progress{stage, done, total})
	}
}

func (r reporter) finish() { r.step("", 0, 0) }
