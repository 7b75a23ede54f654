package main

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/tds-learning/tds/tdsnb/internal/browsertest"
)

const (
	installModule = "github.com/tds-learning/tds"
	// No release may have this version: go notes a tagged build in the module cache.
	installVersion = "v0.0.1-installtest"
)

// installImporter is a program in a module of its own.
const installImporter = `package main

import (
	"fmt"

	"github.com/tds-learning/tds/datasets"
	"github.com/tds-learning/tds/tdsnb"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	train, rest := datasets.Deliveries().Sample(1200, 1).Split(0.5, 1)
	model := must(tdsnb.Learn(train, "delivery_time"))
	batch := must(rest.Drop("delivery_time"))
	metres := must(datasets.Rescale(batch, "distance", 1609))
	fmt.Println(must(tdsnb.Test(model, batch)).Status, must(tdsnb.Test(model, metres)).Status)
}
`

func TestInstallFromAClone(t *testing.T) {
	origin := installCopy(t)
	bin := installIsolate(t)
	installRun(t, origin, "git", "init")
	installRun(t, origin, "git", "add", "--force", ".")
	installRun(t, origin, "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "--message=Copy")
	installRun(t, origin, "git", "tag", installVersion)
	clone := filepath.Join(t.TempDir(), "tds")
	installRun(t, origin, "git", "clone", installURL(origin), clone)

	installRun(t, clone, "go", "install", "./tdsnb/cmd/tdsnb")
	installCheckLab(t, bin)
	installCheckImport(t, []string{"mod", "edit", "-replace", installModule + "=" + clone}, []string{"mod", "tidy"})

	// Only lab may need the source.
	installMust(t, os.RemoveAll(clone))
	installCheckCommand(t, bin)
	if exit, _, stderr := installTry(t, t.TempDir(), bin, "lab", "absent"); exit != exitError || !strings.Contains(stderr, "--source") {
		t.Errorf("lab without its source: exit %d: %s", exit, stderr)
	}
}

func TestInstallFromAModuleZip(t *testing.T) {
	source, proxy := installCopy(t), t.TempDir()
	bin := installIsolate(t)
	var archive bytes.Buffer
	installMust(t, zip.CreateFromDir(&archive, module.Version{Path: installModule, Version: installVersion}, source))
	mod, err := os.ReadFile(filepath.Join(source, "go.mod"))
	installMust(t, err)
	for name, content := range map[string][]byte{
		"list":                   []byte(installVersion + "\n"),
		installVersion + ".info": []byte(`{"Version": "` + installVersion + `"}`),
		installVersion + ".mod":  mod,
		installVersion + ".zip":  archive.Bytes(),
	} {
		installWrite(t, filepath.Join(proxy, installModule, "@v", name), content)
	}

	// The made-up version stays out of the real module cache, which serves the
	// dependencies. With -trimpath their builds are reused wherever they are unpacked.
	downloads := filepath.Join(installRun(t, proxy, "go", "env", "GOMODCACHE"), "cache", "download")
	t.Setenv("GOPROXY", installURL(proxy)+","+installURL(downloads)+","+os.Getenv("GOPROXY"))
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOFLAGS", "-trimpath -modcacherw")

	installRun(t, t.TempDir(), "go", "install", installModule+"/tdsnb/cmd/tdsnb@"+installVersion)
	installCheckCommand(t, bin)
	installCheckLab(t, bin)
	installCheckImport(t, []string{"get", installModule + "@" + installVersion}, []string{"mod", "tidy"})
}

func TestPackageLinksNothingHeavy(t *testing.T) {
	linked := strings.Fields(installRun(t, ".", "go", "list", "-deps", installModule+"/tdsnb"))
	if !slices.Contains(linked, installModule+"/tdsnb/table") {
		t.Fatalf("not a list of its dependencies: %v", linked)
	}
	for _, path := range linked {
		for _, heavy := range []string{"parquet-go", "excelize", "apache/beam", "tdsnb/beam", "tdsnb/theory"} {
			if strings.Contains(path, heavy) {
				t.Errorf("package tdsnb links %s", path)
			}
		}
	}
}

// installCheckCommand uses an installed command in a folder that has only data.
func installCheckCommand(t *testing.T, bin string) {
	t.Helper()
	dir := t.TempDir()
	if got := installRun(t, dir, bin, "--version"); got != "tdsnb "+installVersion {
		t.Errorf("--version: got %q, want %s", got, installVersion)
	}
	if got := installRun(t, dir, bin, "demo"); !strings.Contains(got, "Accepted.") || !strings.Contains(got, "Rejected.") {
		t.Errorf("demo: %s", got)
	}
	installWrite(t, filepath.Join(dir, "train.csv"), []byte(homesCSV(homes(400, 1, 1), true)))
	for _, c := range []struct {
		unit float64
		exit int
		says string
	}{{1, exitAccepted, "Accepted."}, {10.76, exitNotAccepted, "Rejected."}} {
		installWrite(t, filepath.Join(dir, "new.csv"), []byte(homesCSV(homes(300, 2, c.unit), false)))
		exit, stdout, stderr := installTry(t, dir, bin, "check", "--train", "train.csv", "--new", "new.csv", "--target", "price")
		if exit != c.exit || !strings.Contains(stdout, c.says) {
			t.Errorf("check, with areas times %g: exit %d: %s%s", c.unit, exit, stdout, stderr)
		}
	}
	for _, windows := range []string{"", "--by 100"} {
		t.Run("a report with Go alone "+windows, func(t *testing.T) {
			check := exec.CommandContext(t.Context(), bin, strings.Fields("check --train train.csv --new new.csv --target price --html report.html "+windows)...)
			check.Dir, check.Env = dir, []string{"HOME=" + t.TempDir()} // no Node, no lab, and no program at all
			if said, _ := check.CombinedOutput(); check.ProcessState.ExitCode() != exitNotAccepted {
				t.Fatalf("%s", said)
			}
			page := browsertest.Open(t, installURL(filepath.Join(dir, "report.html")))
			if urls := page.Requests(); len(urls) != 1 || !strings.HasSuffix(urls[0], "/report.html") {
				t.Errorf("the report asks for %q", urls)
			}
			page.Wait(`!document.scripts.length && document.querySelectorAll(".tdsnb-figure").length >= 5 &&
				[...document.querySelectorAll(".tdsnb-figure")].every(f => f.querySelector("svg path").getTotalLength() > 0)`)
		})
	}
}

// installCheckLab asks for a notebook that does not exist, so that lab stops after
// it has found its source and copied the course, and before it sets anything up.
func installCheckLab(t *testing.T, bin string) {
	t.Helper()
	dir := t.TempDir()
	_, _, stderr := installTry(t, dir, bin, "lab", "absent")
	if _, err := os.Stat(filepath.Join(dir, "tdsnb-course", "01-quickstart.ipynb")); err != nil || !strings.Contains(stderr, "no notebook absent") {
		t.Errorf("lab: %v: %s", err, stderr)
	}
}

// installCheckImport runs installImporter, after the go commands that give it the module.
func installCheckImport(t *testing.T, steps ...[]string) {
	t.Helper()
	dir := t.TempDir()
	installWrite(t, filepath.Join(dir, "main.go"), []byte(installImporter))
	installRun(t, dir, "go", "mod", "init", "example.invalid/importer")
	for _, step := range steps {
		installRun(t, dir, "go", step...)
	}
	if got := installRun(t, dir, "go", "run", "."); got != "accepted rejected" {
		t.Errorf("another module got %q", got)
	}
}

// installCopy copies the working tree, as a commit of all of it would hold it, to a new folder.
func installCopy(t *testing.T) string {
	t.Helper()
	const root = "../../.."
	if testing.Short() {
		t.Skip("builds and installs the command")
	}
	if _, err := os.Stat(filepath.Join(root, ".git")); err != nil {
		t.Skip("needs a git clone")
	}
	dir := t.TempDir()
	for name := range strings.SplitSeq(strings.TrimSuffix(installRun(t, root, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"), "\x00"), "\x00") {
		content, err := os.ReadFile(filepath.Join(root, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue // deleted, and not yet committed
		}
		installMust(t, err)
		installWrite(t, filepath.Join(dir, name), content)
	}
	return dir
}

// installIsolate gives go and git a new user's settings, and no network but the
// configured module proxies. It returns the path at which tdsnb will be installed.
func installIsolate(t *testing.T) string {
	t.Helper()
	bin := t.TempDir()
	for name, value := range map[string]string{
		"GOBIN": bin, "GOFLAGS": "-buildvcs=auto", "GOWORK": "off", "TDSNB_HOME": t.TempDir(),
		"GOPROXY": strings.ReplaceAll(installRun(t, bin, "go", "env", "GOPROXY"), "direct", "off"), "GOSUMDB": "off", "GONOPROXY": "none",
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1",
	} {
		t.Setenv(name, value)
	}
	return filepath.Join(bin, "tdsnb")
}

func installURL(dir string) string {
	return "file:///" + strings.TrimPrefix(filepath.ToSlash(dir), "/")
}

func installTry(t *testing.T, dir, program string, args ...string) (exit int, stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), strings.TrimSpace(out.String()), errs.String()
}

func installRun(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	exit, stdout, stderr := installTry(t, dir, program, args...)
	if exit != 0 {
		t.Fatalf("%s %s: exit %d: %s%s", program, strings.Join(args, " "), exit, stdout, stderr)
	}
	return stdout
}

func installWrite(t *testing.T, path string, content []byte) {
	t.Helper()
	installMust(t, os.MkdirAll(filepath.Dir(path), 0o700))
	installMust(t, os.WriteFile(path, content, 0o600))
}

func installMust(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
