package present

import (
	"fmt"
	"html"
	"strings"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/notebook"
)

// A card shows a result in a notebook or a report. It takes its text colour from the
// page, and has only the styles that survive in an untrusted notebook.
type card struct {
	colour, title, subtitle string
	figures                 []item // a value, and its name
	body, small             []string
	sections                []section
}

const neutralColour = "#8a8f98"

var statusColours = map[ceiling.Status]string{ceiling.Accepted: "#009e73", ceiling.Rejected: "#d55e00", ceiling.Undecided: "#c98a00"}

func (c card) html() string {
	var page strings.Builder
	// Every value goes through write, which escapes it.
	write := func(format string, texts ...string) {
		values := make([]any, len(texts))
		for i, text := range texts {
			values[i] = html.EscapeString(text)
		}
		fmt.Fprintf(&page, format, values...)
	}
	write(`<div style="max-width:720px;margin:6px 0;padding:10px 16px;line-height:1.5;font-family:system-ui,sans-serif;font-size:14px;overflow-wrap:anywhere;`+
		`border:1px solid rgba(128,128,128,0.35);border-left:6px solid %s;border-radius:6px">`, c.colour)
	if c.title != "" {
		write(`<div><b style="font-size:19px">%s</b> &nbsp;<span style="opacity:0.75">%s</span></div>`, c.title, c.subtitle)
	}
	for _, figure := range c.figures {
		write(`<div style="display:inline-block;margin:6px 28px 2px 0"><b style="font-size:17px">%s</b><br><span style="font-size:12px;opacity:0.75">%s</span></div>`,
			figure.Lead, figure.Text)
	}
	for _, paragraph := range c.body {
		if paragraph != "" {
			write(`<div style="margin-top:4px">%s</div>`, paragraph)
		}
	}
	for _, s := range c.sections {
		write(`<div style="margin-top:6px"><b>%s</b></div>`, s.Title)
		for _, entry := range s.Items {
			if entry.Lead == "" {
				write(`<div style="margin:2px 0 0 36px;text-indent:-24px">%s</div>`, entry.Text)
			} else {
				write(`<div style="margin:2px 0 0 36px;text-indent:-24px"><b>%s</b>&nbsp; %s</div>`, entry.Lead, entry.Text)
			}
		}
	}
	write(`<div style="margin-top:6px;font-size:12px;opacity:0.75">%s</div></div>`, strings.Join(c.small, " "))
	return page.String()
}

// A section is a titled list, in an explanation's text and on its card.
type section struct {
	Title string
	Items []item
}

type item struct{ Lead, Text string }

// Show draws a result's card in a notebook, and prints its text elsewhere.
func Show(result interface {
	fmt.Stringer
	card() card
}) error {
	if notebook.Active() {
		return notebook.Display(result.card().html())
	}
	_, err := fmt.Println(result)
	return err
}
