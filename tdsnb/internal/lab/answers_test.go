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
