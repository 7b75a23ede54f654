package lab

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// JupyterLab's Run All sends every cell, and GoNB runs each whether or not one before has failed.
func TestAMistakeIsOneMessageAndGoneOnceMended(t *testing.T) {
	runAll := func(file string) []string {
		return []string{
			"%reset\n%goworkfix\nimport (\n\"" + modulePath + "/tdsnb/cell\"\n\"" + modulePath + "/tdsnb/table\"\n)",
			"%%\ncell.Show(\"before\")",
			"var train = cell.Must(table.Read(\"" + file + "\"))\n%%\ncell.Show(train.Head(1))",
			"var rows = train.Len()",
			"%%\ncell.Show(rows, \"<rows>\", train)",
		}
	}
	const inMain = "%%\ncell.Show(train.Select(\"prize\"))"
	path := newNotebook(t, slices.Concat(runAll("sales.cvs"), runAll("sales.cvs"), runAll("sales.csv"), []string{inMain, inMain + "\nprintln()"})...)
	write(t, filepath.Dir(path), "sales.csv", "size,price\n1,2\n3,4\n")
	_, cells, err := decodeNotebook(nbconvert(t, realEnvironment(t), path, "--execute", "--allow-errors", "--to=notebook"))
	check(t, err)

	const message, notRun = `sales.cvs`, "<summary>Not run"
	for i, want := range []struct {
		failed bool
		says   string
	}{
		{false, ""}, {false, "before"}, {true, "\nin: train = cell.Must(table.Read(\"" + message}, {false, notRun}, {false, notRun},
		{false, ""}, {false, "before"}, {true, message}, {false, notRun}, {false, notRun},
		{false, ""}, {false, "before"}, {false, "<table"}, {false, ""}, {false, "&lt;rows&gt;</pre></div><div"},
		{true, `did you mean "price"`}, {true, `did you mean "price"`},
	} {
		outputs := objects(cells[i]["outputs"])
		_, failed := failure(outputs)
		said := printedBy(cells[i])
		for _, out := range outputs {
			if data, ok := out["data"].(object); ok {
				said += text(data["text/html"])
			}
		}
		stale := !want.failed && want.says != notRun && strings.Contains(said, message)
		if failed != want.failed || !strings.Contains(said, want.says) || stale || strings.Contains(said, "goroutine") {
			t.Errorf("cell %d: want %+v, got failed %v and:\n%s", i+1, want, failed, said)
		}
	}
}
