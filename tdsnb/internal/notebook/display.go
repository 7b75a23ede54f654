// Package notebook holds what differs when the library runs in a GoNB cell:
// where output goes, where the notebook environment is kept, and the store that
// carries results from cell to cell.
package notebook

import (
	"os"

	"github.com/janpfeifer/gonb/gonbui"
)

// Active reports whether this process is a notebook cell.
func Active() bool { return gonbui.IsNotebook }

// Watched reports whether someone may be looking on, so that a script is of use.
func Watched() bool { return os.Getenv(StaticEnv) == "" }

// Display shows HTML under the running cell. Outside a notebook it does nothing.
func Display(html string) error {
	// Without these classes MathJax typesets whatever lies between two dollar
	// signs, such as "price ($) against cost ($)".
	gonbui.DisplayHTML(`<div class="tex2jax_ignore mathjax_ignore">` + html + `</div>`)
	gonbui.Sync() // a cell that exits at once would lose large outputs
	return gonbui.Error()
}
