package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// An exercise's answer is folded in a <details> element of a Markdown cell. Each go
// block in it is a new cell, and a text block after it is all that the cell prints.
// Each diff block is a change to the notebook's own cells, and a text block after it
// is a part of what they then print.
var (
	folded = regexp.MustCompile(`(?s)<details>.*?</details>`)
	fenced = regexp.MustCompile("(?ms)^```(go|diff|text)\n(.*?)^```$")
	hunk   = regexp.MustCompile(`(?m)((?:^-.*\n)+)((?:^\+.*\n)*)`)
	signs  = regexp.MustCompile(`(?m)^[-+] ?`)
)

type answer struct {
	code, prints string
	change       bool
}

func answersIn(cells []object) (answers []answer) {
	for _, cell := range cells {
		if cell["cell_type"] != "markdown" {
			continue
		}
		for _, fold := range folded.FindAllString(text(cell["source"]), -1) {
			for _, block := range fenced.FindAllStringSubmatch(fold, -1) {
				if block[1] != "text" {
					answers = append(answers, answer{code: block[2], change: block[1] == "diff"})
				} else if len(answers) > 0 {
					answers[len(answers)-1].prints += block[2]
				}
			}
		}
	}
	return answers
}

// cells returns what a reader runs for an answer, given the notebook's code, and then
// what undoes it. For a change, that is every cell from the first that it changes.
func (a answer) cells(code []string) (run, undo []string, err error) {
	if !a.change {
		return []string{a.code}, nil, nil
	}
	hunks := hunk.FindAllStringSubmatch(a.code, -1)
	if len(hunks) == 0 {
		return nil, nil, fmt.Errorf("this answer:\n%s\nhas no - line to say what it changes", a.code)
	}
	changed, first := slices.Clone(code), len(code)
	for _, h := range hunks {
		old, with := strings.TrimSpace(signs.ReplaceAllString(h[1], "")), strings.TrimSpace(signs.ReplaceAllString(h[2], ""))
		if n := strings.Count(strings.Join(code, "\x00"), old); n != 1 {
			return nil, nil, fmt.Errorf("an answer changes %q, which the cells have %d times and not once", old, n)
		}
		i := slices.IndexFunc(code, func(source string) bool { return strings.Contains(source, old) })
		changed[i], first, undo = strings.Replace(changed[i], old, with, 1), min(first, i), append(undo, code[i])
	}
	return changed[first:], undo, nil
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
	var code []string
	for _, cell := range cells {
		if cell["cell_type"] == "code" {
			code = append(code, text(cell["source"]))
		}
	}
	answers := answersIn(cells)
	spans := make([][2]int, len(answers)) // of each answer's cells
	for i, a := range answers {
		run, undo, err := a.cells(code)
		if err != nil {
			return err
		}
		spans[i] = [2]int{len(cells), len(cells) + len(run)}
		for _, source := range slices.Concat(run, undo) {
			cells = append(cells, object{"cell_type": "code", "source": source, "metadata": object{}, "outputs": []any{}, "execution_count": nil})
		}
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
		got := printedBy(cells[spans[i][0]:spans[i][1]]...)
		if a.prints != "" && got != a.prints && (!a.change || !strings.Contains(got, strings.TrimSpace(a.prints))) {
			wrong = append(wrong, fmt.Errorf("this answer:\n%s\nprints:\n%s\nbut shows:\n%s", a.code, got, a.prints))
		}
	}
	return errors.Join(wrong...)
}

func printedBy(cells ...object) string {
	var all strings.Builder
	for _, cell := range cells {
		for _, out := range objects(cell["outputs"]) {
			all.WriteString(text(out["text"]))
		}
	}
	return all.String()
}
