package chart

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"html/template"
	"slices"
	"sync"

	"github.com/tds-learning/tds/tdsnb/internal/notebook"
)

var (
	//go:embed assets/templates.html
	templatesHTML string
	//go:embed assets/option.js
	optionJS string
	//go:embed assets/live.js
	liveJS string

	templates = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("").Parse(templatesHTML))
	})
)

const publicECharts = "https://cdn.jsdelivr.net/npm/" + notebook.EChartsPackage + "/" + notebook.EChartsFile

// document is what the templates turn into a cell's output or a page.
type document struct {
	Title    string
	Sections []sectionView
	Script   *script // nil leaves the fallbacks in place
}

type sectionView struct {
	HTML    template.HTML
	Figures []*figureView
}

type figureView struct {
	Title, Subtitle string
	Notes           []string
	Width           int
	Drawing         string       // JSON for the script
	Picture         template.URL // the fallback where there is one
	Table           dataTable    // the fallback otherwise

	drawing *drawing
}

type script struct {
	Code    template.JS
	Library library
}

// library tells the script where ECharts is.
type library struct {
	URL       string `json:"url"`
	Integrity string `json:"integrity"`
	Gzipped   bool   `json:"gzipped"`
}

type dataTable struct {
	Header [3]string
	Rows   [][3]string
}

func newDocument(title string, sections []Section) (*document, error) {
	doc := &document{Title: title}
	for _, section := range sections {
		view := sectionView{HTML: section.HTML}
		for _, f := range section.Figures {
			d, err := f.draw()
			if err != nil {
				return nil, err
			}
			view.Figures = append(view.Figures, &figureView{
				Title: f.title, Subtitle: f.subtitle, Notes: d.notes, Width: d.Width, Table: f.table(d), drawing: d,
			})
		}
		doc.Sections = append(doc.Sections, view)
	}
	return doc, nil
}

func (doc *document) figures() []*figureView {
	var all []*figureView
	for _, section := range doc.Sections {
		all = append(all, section.Figures...)
	}
	return all
}

// goLive adds the script that draws interactive charts, with the given source
// of ECharts or, if that is nil, the public copy.
func (doc *document) goLive(echarts []byte) error {
	for _, view := range doc.figures() {
		encoded, err := json.Marshal(view.drawing)
		if err != nil {
			return err
		}
		view.Drawing = string(encoded)
	}
	doc.Script = &script{
		Code:    template.JS(optionJS + liveJS),
		Library: library{URL: publicECharts, Integrity: notebook.EChartsIntegrity},
	}
	if echarts == nil {
		return nil
	}
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, err := zipper.Write(echarts)
	err = errors.Join(err, zipper.Close())
	doc.Script.Library = library{URL: dataURL("application/gzip", packed.Bytes()), Gzipped: true}
	return err
}

func dataURL(mediaType string, data []byte) string {
	return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(data)
}

// table lists what d draws: every bar, and evenly spaced values of a long series.
func (f *Figure) table(d *drawing) dataTable {
	const longest = 24
	var t dataTable
	add := func(name, x, y string) {
		if f.horizontal() {
			x, y = y, x // the category comes first
		}
		t.Rows = append(t.Rows, [3]string{name, x, y})
	}
	add("", f.x.heading("x"), f.y.heading("y"))
	for n, s := range f.series {
		indices := slices.DeleteFunc(slices.Clone(d.visible[n]), func(i int) bool { return i == gap })
		rows := len(indices)
		if s.kind != bars {
			rows = min(rows, longest)
		}
		for row := range rows {
			i := indices[row*(len(indices)-1)/max(rows-1, 1)]
			add(s.name, f.x.format(s.x[i]), f.y.format(s.y[i]))
		}
		if rows < len(indices) {
			t.Rows = append(t.Rows, [3]string{s.name, "(" + count(rows) + " of " + count(len(s.y)) + " values listed)"})
		}
	}
	for _, r := range f.rules {
		if at := f.axisOf(r).format(r.at); r.vertical {
			add(r.label, at, "")
		} else {
			add(r.label, "", at)
		}
	}
	t.Header, t.Rows = t.Rows[0], t.Rows[1:]
	return t
}
