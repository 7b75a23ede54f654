package cell

import (
	"fmt"
	"html"
	"os"
	"runtime"
	"strings"

	"github.com/tds-learning/tds/tdsnb/internal/notebook"
)

// stop ends the program with an error's message, and the cell's line that led to it.
//
// GoNB keeps a declaration that fails, and evaluates it again in every later cell.
// Those cells have made no mistake, so they only say that they were not run.
func stop(err error) {
	message := "Error: " + err.Error()
	if !notebook.Active() {
		fmt.Fprintln(os.Stderr, message)
		os.Exit(1)
	}
	program, line, declaring := failedAt()
	if line != "" {
		message += "\nin: " + line
	}
	// The cells of a notebook share their declarations, and differ in their main.
	_, main, _ := strings.Cut(program, "\nfunc main()")
	if declaring && notebook.FailedElsewhere(message, main) {
		note := `<details><summary>Not run: mend the error in the cell that failed, and run from there.</summary><pre>`
		if notebook.Display(note+html.EscapeString(message)+`</pre></details>`) == nil {
			os.Exit(0) // or GoNB would add an error of its own
		}
	}
	fmt.Fprintln(os.Stderr, message)
	os.Exit(1)
}

// failedAt returns the cell's program, its innermost line that is running, and whether
// that is on behalf of a top-level variable.
func failedAt() (program, line string, declaring bool) {
	callers := make([]uintptr, 1000)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		declaring = declaring || frame.Function == "main.init"
		if program != "" || !strings.HasPrefix(frame.Function, "main.") {
			continue
		}
		source, _ := os.ReadFile(frame.File) // without it, the message is enough
		if lines := strings.Split(string(source), "\n"); frame.Line > 0 && frame.Line <= len(lines) {
			program, line = string(source), strings.TrimSpace(lines[frame.Line-1])
		}
	}
	return program, line, declaring
}
