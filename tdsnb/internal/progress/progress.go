// Package progress passes on how far long work has come.
package progress

import (
	"fmt"
	"time"

	"github.com/tds-learning/tds/tdsnb/internal/notebook"
)

// A Reporter is told the stage, and how much of it is done. The total is 0 while it is
// unknown, and the stage "" once the work is over. A nil one drops all that.
type Reporter func(stage string, done, total int)

// Step reports.
func (r Reporter) Step(stage string, done, total int) {
	if r != nil {
		r(stage, done, total)
	}
}

// Finish reports that the work is over.
func (r Reporter) Finish() { r.Step("", 0, 0) }

// Bar returns a reporter that shows a bar under a notebook's cell once work has taken
// three seconds. Outside a notebook it is nil.
func Bar() Reporter {
	if !notebook.Active() {
		return nil
	}
	const patience, interval = 3 * time.Second, 250 * time.Millisecond
	var bar notebook.Status
	due := time.Now().Add(patience)
	return func(stage string, done, total int) {
		switch {
		case stage == "":
			bar.Clear()
		case time.Now().Before(due):
			return
		case total == 0:
			bar.Set(fmt.Sprintf(`<progress></progress> %s: %d rows`, stage, done))
		default:
			bar.Set(fmt.Sprintf(`<progress value="%d" max="%d"></progress> %s`, done, total, stage))
		}
		due = time.Now().Add(interval)
	}
}
