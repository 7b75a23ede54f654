package lab

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	scripts         = regexp.MustCompile(`(?is)<script\b.*?</script>`)
	terminalColours = regexp.MustCompile(`\x1b\[[0-9;]*m`)
)

// GoNB reports a misspelt % command on standard error, and carries on.
const unknownCommand = "unknown or not implemented yet"

// decodeNotebook returns a notebook and its cells, keeping any field that it
// does not know.
func decodeNotebook(data []byte) (object, []object, error) {
	var nb object
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&nb); err != nil {
		return nil, nil, fmt.Errorf("not a notebook: %w", err)
	}
	if nb["nbformat"] != json.Number("4") {
		return nil, nil, errors.New("not a notebook of format 4")
	}
	return nb, objects(nb["cells"]), nil
}

// withCellIDs gives an ID to each cell that lacks one, or Jupyter would make up
// a random one.
func withCellIDs(data []byte) ([]byte, error) {
	nb, cells, err := decodeNotebook(data)
	if err != nil {
		return nil, err
	}
	if minor, _ := nb["nbformat_minor"].(json.Number); len(minor) < 2 && minor < "5" {
		nb["nbformat_minor"] = 5 // the first with IDs
	}
	for i, cell := range cells {
		if cell["id"] == nil {
			cell["id"] = digest(fmt.Sprint(i, text(cell["source"])))[:8]
		}
	}
	return encodeJSON(nb)
}

// tidy removes from an executed notebook what differs from run to run or from
// machine to machine, and every script. paths rewrites what cells printed.
// It returns an error if a cell failed.
func tidy(data []byte, paths *strings.Replacer) ([]byte, error) {
	nb, cells, err := decodeNotebook(data)
	if err != nil {
		return nil, err
	}
	metadata, ok := nb["metadata"].(object)
	if !ok {
		return nil, errors.New("the notebook has no metadata")
	}
	metadata["kernelspec"] = object{"name": kernelName, "display_name": kernelDisplayName, "language": "go"}
	metadata["language_info"] = object{"name": "go", "file_extension": ".go", "mimetype": "text/x-go"}
	for i, cell := range cells {
		if cell["cell_type"] != "code" {
			continue
		}
		if cellMetadata, ok := cell["metadata"].(object); ok {
			delete(cellMetadata, "execution")
		}
		outputs := tidyOutputs(objects(cell["outputs"]), paths)
		if said, failed := failure(outputs); failed {
			return nil, fmt.Errorf("cell %d failed:\n%s\n\n%s", i+1, text(cell["source"]), said)
		}
		cell["outputs"] = outputs
	}
	return encodeJSON(nb)
}

// failure reports whether a cell failed, and what it said if so.
func failure(outputs []object) (said string, failed bool) {
	for _, out := range outputs {
		if out["name"] == "stderr" {
			said += text(out["text"])
		}
		if out["output_type"] == "error" {
			failed = true
			frames, _ := out["traceback"].([]any)
			for _, frame := range frames {
				said += "\n" + text(frame)
			}
		}
	}
	return strings.TrimSpace(terminalColours.ReplaceAllString(said, "")), failed || strings.Contains(said, unknownCommand)
}

func tidyOutputs(outputs []object, paths *strings.Replacer) []object {
	kept := []object{}
	for i := 0; i < len(outputs); i++ {
		out := outputs[i]
		if out["output_type"] == "stream" {
			// Where one piece of a stream ends and the next begins is a matter of timing.
			var printed strings.Builder
			for printed.WriteString(text(out["text"])); i+1 < len(outputs) && outputs[i+1]["name"] == out["name"]; i++ {
				printed.WriteString(text(outputs[i+1]["text"]))
			}
			out["text"] = lines(paths.Replace(printed.String()))
		}
		if data, ok := out["data"].(object); ok {
			delete(data, "application/javascript")
			delete(data, "text/javascript")
			html := scripts.ReplaceAllString(text(data["text/html"]), "")
			if data["text/html"] = lines(html); strings.TrimSpace(html) == "" {
				delete(data, "text/html")
			}
			if len(data) == 0 {
				continue
			}
		}
		kept = append(kept, out)
	}
	return kept
}

// objects returns the objects in a JSON list.
func objects(value any) []object {
	list, _ := value.([]any)
	var found []object
	for _, item := range list {
		if o, ok := item.(object); ok {
			found = append(found, o)
		}
	}
	return found
}

// text reads a notebook's text, which is a string or a list of lines.
func text(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case []string:
		return strings.Join(value, "")
	case []any:
		var joined strings.Builder
		for _, line := range value {
			joined.WriteString(text(line))
		}
		return joined.String()
	default:
		return ""
	}
}

func lines(text string) []string { return slices.AppendSeq([]string{}, strings.Lines(text)) }
