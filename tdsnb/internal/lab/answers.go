package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// An exercise's answer is folded in a <details> element of a Markdown cell. Each
// go block in it is a cell, and a text block after it is what that prints.
var (
	folded = regexp.MustCompile(`(?s)<details>.*?</details>`)
	fenced = regexp.MustCompile("(?ms)^```(go|text)\n(.*?)^```$")
)

type answer struct{ code, prints string }

func answersIn(cells []object) (answers []answer) {
	for _, cell := range cells {
		if cell["cell_type"] != "markdown" {
			continue
		}
		for _, fold := range folded.FindAllString(text(cell["source"]), -1) {
			for _, block := range fenced.FindAllStringSubmatch(fold, -1) {
				if block[1] == "go" {
					answers = append(answers, answer{code: block[2]})
				} else if len(answers) > 0 {
					answers[len(answers)-1].prints += block[2]
				}
			}
		}
	}
	return answers
}

// Check runs the notebook at path and then, on the same kernel, its folded answers.
// It fails if any cell does, or if an answer does not print what it shows.
func (e *Environment) Check(ctx context.Context, path string) error {
	original, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := e.check(ctx, filepath.Dir(path), original); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (e *Environment) check(ctx context.Context, dir string, original []byte) error {
	nb, cells, err := decodeNotebook(original)
	if err != nil {
		return err
	}
	answers, first := answersIn(cells), len(cells)
	for _, a := range answers {
		cells = append(cells, object{"cell_type": "code", "source": a.code, "metadata": object{}, "outputs": []any{}, "execution_count": nil})
	}
	nb["cells"] = cells
	extended, err := encodeJSON(nb)
	if err != nil {
		return err
	}
	executed, err := e.execute(ctx, dir, extended)
	if err != nil {
		return err
	}
	if _, cells, err = decodeNotebook(executed); err != nil {
		return err
	}
	var wrong []error
	for i, a := range answers {
		if got := printedBy(cells[first+i]); a.prints != "" && got != a.prints {
			wrong = append(wrong, fmt.Errorf("this answer:\n%s\nprints:\n%s\nbut shows:\n%s", a.code, got, a.prints))
		}
	}
	return errors.Join(wrong...)
}

func printedBy(cell object) string {
	var all strings.Builder
	for _, out := range objects(cell["outputs"]) {
		all.WriteString(text(out["text"]))
	}
	return all.String()
}
