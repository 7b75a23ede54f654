package chart

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"os/exec"
	"strings"
)

//go:embed assets/picture.js
var pictureJS string

// addPictures has ECharts draw each figure as SVG under Node.js, from the same
// options as in the browser. Where either is absent, it adds none.
func addPictures(views []*figureView, echarts []byte) error {
	if echarts == nil {
		return nil
	}
	drawings := make([]*drawing, len(views))
	for i, view := range views {
		drawings[i] = view.drawing
	}
	input, err := json.Marshal(map[string]any{"echarts": string(echarts), "drawings": drawings})
	if err != nil {
		return err
	}
	var complaint strings.Builder
	node := exec.Command("node", "--eval", optionJS+pictureJS)
	node.Stdin, node.Stderr = bytes.NewReader(input), &complaint
	output, err := node.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil
	}
	if err != nil {
		// Node quotes the line at fault, and ECharts is all one line.
		text := complaint.String()
		return fmt.Errorf("chart: %s could not draw the still picture: %w\n%s", node.Path, err, text[max(len(text)-1000, 0):])
	}
	var pictures []string
	if err := json.Unmarshal(output, &pictures); err != nil {
		return fmt.Errorf("chart: reading the still pictures from %s: %w", node.Path, err)
	}
	for i, svg := range pictures {
		views[i].Picture = template.URL(dataURL("image/svg+xml", []byte(svg)))
	}
	return nil
}
