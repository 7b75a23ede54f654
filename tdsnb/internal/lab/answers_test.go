package lab

import (
	"strings"
	"testing"
)

func TestFoldedAnswersAreRunAndCompared(t *testing.T) {
	e := realEnvironment(t)
	path := newNotebook(t, "const six = 6")
	nb, cells, err := decodeNotebook([]byte(read(t, path)))
	check(t, err)
	block := func(code, prints string) string {
		return "```go\n%%\n" + code + "\n```\n\n```text\n" + prints + "\n```\n\n"
	}
	nb["cells"] = append(cells, object{"cell_type": "markdown", "metadata": object{}, "source": block("notFolded()", "") +
		"<details><summary>Answer</summary>\n\n" + block("fmt.Println(six)", "6") + block("fmt.Println(six * 7)", "41") + "</details>"})
	check(t, writeJSON(path, nb))
	err = e.Check(t.Context(), path)
	if err == nil || strings.Count(err.Error(), "this answer") != 1 || !strings.Contains(err.Error(), "prints:\n42\n\nbut shows:\n41") {
		t.Errorf("want only the second answer to be wrong, got %v", err)
	}
}

func TestAChangeIsRunWithTheCellsAfterItAndThenUndone(t *testing.T) {
	e := realEnvironment(t)
	try := func(answers ...string) error {
		path := newNotebook(t, "var windows = make([]int, 12)", "%%\nfmt.Println(len(windows), \"windows\", windows[6])")
		nb, cells, err := decodeNotebook([]byte(read(t, path)))
		check(t, err)
		fold := "<details>\n\n```" + strings.Join(answers, "\n```\n\n```") + "\n```\n\n</details>"
		nb["cells"] = append(cells, object{"cell_type": "markdown", "metadata": object{}, "source": fold})
		check(t, writeJSON(path, nb))
		return e.Check(t.Context(), path)
	}
	check(t, try("diff\n- int, 12\n+ int, 53", "text\n53 windows", "go\n%%\nfmt.Println(len(windows))", "text\n12"))
	for want, answers := range map[string][]string{
		"index out of range": {"diff\n- 12\n+ 4"},
		"but shows:\n52":     {"diff\n- 12\n+ 53", "text\n52 windows"},
		"4 times":            {"diff\n- windows\n+ weeks"},
		"no - line":          {"diff\n+ weeks"},
	} {
		if err := try(answers...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
