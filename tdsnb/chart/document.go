package chart

import (
	"bytes"
	"compress/gzip"
	"embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"html/template"
	"strings"
	"sync"
)

//go:embed assets
var assets embed.FS

var templates = sync.OnceValue(func() *template.Template {
	script := func(name string) (template.JS, error) {
		code, err := assets.ReadFile("assets/" + name)
		return template.JS(code), err
	}
	css := func() template.CSS { return template.CSS(pictureCSS) }
	return template.Must(template.New("").Funcs(template.FuncMap{"script": script, "pictureCSS": css}).ParseFS(assets, "assets/*.html"))
})

func render(name string, data any) (string, error) {
	var html strings.Builder
	err := templates().ExecuteTemplate(&html, name, data)
	return html.String(), err
}

// A view is a drawing as the templates take it: with an image, or with its pictures inline.
type view struct {
	Title, Subtitle, Alt string
	Notes                []string
	Image                template.URL  // the only kind of picture that an untrusted notebook shows
	Scenes               string        // JSON, from which a script replaces the image with a live chart
	Wide, Narrow         template.HTML // of which a style sheet shows one
}

func (d *drawing) caption() view {
	return view{Title: d.title, Subtitle: d.subtitle, Alt: d.alt(), Notes: d.notes}
}

func (d *drawing) inline() view {
	v := d.caption()
	v.Wide, v.Narrow = template.HTML(d.scene(wide).picture("")), template.HTML(d.scene(narrow).picture(""))
	return v
}

func (d *drawing) image() view {
	v := d.caption()
	v.Image = template.URL(dataURL("image/svg+xml", []byte(d.scene(wide).picture(pictureCSS))))
	return v
}

// scenesJSON returns both layouts, with no more digits than can be seen.
func (d *drawing) scenesJSON() (string, error) {
	scenes := []*scene{d.scene(wide), d.scene(narrow)}
	for _, s := range scenes {
		for _, shape := range s.Shapes {
			for i, at := range shape.Spots {
				shape.Spots[i] = spot{snap(at.X), snap(at.Y), snap(at.Width), snap(at.Height), at.Tip}
			}
		}
	}
	encoded, err := json.Marshal(scenes)
	return string(encoded), err
}

func gzipURL(data []byte) (string, error) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, err := zipper.Write(data)
	err = errors.Join(err, zipper.Close())
	return dataURL("application/gzip", packed.Bytes()), err
}

func dataURL(mediaType string, data []byte) string {
	return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(data)
}
