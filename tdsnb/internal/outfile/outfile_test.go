package outfile

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
)

// inFolder starts a test beside old.csv, a link to it, a link to no file, and a link to the folder.
func inFolder(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("old.csv", []byte("old"), 0o640), os.Symlink("old.csv", "link.csv"),
		os.Symlink("later.csv", "dangling.csv"), os.Symlink(".", "here"), os.Symlink("loop", "loop")); err != nil {
		t.Fatal(err)
	}
}

func content(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func TestCheckSeesThroughOtherNames(t *testing.T) {
	inFolder(t)
	for want, outputs := range map[string][][]string{
		"a file of its own":     {{"a", "./a"}, {"a", "here/a"}, {"later.csv", "dangling.csv"}, {"-"}},
		"is an input":           {{"old.csv"}, {"link.csv"}, {"here/old.csv"}},
		"folder does not exist": {{"none/a"}},
		"not an ordinary file":  {{"here"}, {os.DevNull}},
		"in a circle":           {{"loop"}},
	} {
		for _, paths := range outputs {
			if err := Check(paths, "old.csv"); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want %q", paths, err, want)
			}
		}
	}
	if err := Check([]string{"a", "", "dangling.csv"}, "old.csv", ""); err != nil {
		t.Error(err)
	}
}

func TestWriteFollowsLinksAndKeepsModes(t *testing.T) {
	inFolder(t)
	if err := Write(File{"link.csv", Bytes([]byte("new"))}, File{"dangling.csv", Bytes([]byte("first"))}, File{}); err != nil {
		t.Fatal(err)
	}
	old, _ := os.Stat("old.csv")
	later, _ := os.Stat("later.csv")
	if content("old.csv") != "new" || content("later.csv") != "first" || old.Mode() != 0o640 || later.Mode() != 0o600 {
		t.Errorf("the targets hold %q and %q, with the modes %v and %v", content("old.csv"), content("later.csv"), old.Mode(), later.Mode())
	}
}

func TestAFailureLeavesEveryFileAsItWas(t *testing.T) {
	inFolder(t)
	before, _ := os.ReadDir(".")
	err := Write(File{"old.csv", Bytes([]byte("new"))}, File{"second", func(io.Writer) error { return io.ErrShortWrite }})
	if after, _ := os.ReadDir("."); !errors.Is(err, io.ErrShortWrite) || content("old.csv") != "old" || len(after) != len(before) {
		t.Errorf("got %v, and the files %v", err, after)
	}
}
