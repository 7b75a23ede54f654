package lab

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/tds-learning/tds/tdsnb/internal/notebook"
)

const environmentFile = "environment.yml"

var (
	//go:embed scripts/go
	goScript string
	//go:embed scripts/kernel
	kernelScript string
)

// Environment is Jupyter, with a GoNB kernel that compiles against one copy of
// the module's source. Each folder is named after what it was made from, so
// clones share what they agree on and nothing else.
type Environment struct {
	source   string   // the module's root
	packages []string // from its environment.yml
	home     string   // holds the folders below
	conda    string   // JupyterLab, nbconvert, Node.js and gopls
	tools    string   // gonb, goimports and the scripts
	jupyter  string   // this source's kernel.json, and Jupyter's settings
	goRoot   string
	log      io.Writer
}

// Prepare returns the environment for the module at source, after setting up
// whatever is missing from it. Several processes may call it at once.
func Prepare(ctx context.Context, source string, log io.Writer) (*Environment, error) {
	e, err := locate(ctx, source, log)
	if err != nil {
		return nil, err
	}
	err = setUp(ctx, e.home, log, []part{
		{doing: "Creating the JupyterLab environment", dir: e.conda, build: e.createConda},
		{doing: "Building the GoNB kernel", dir: e.tools, build: e.buildTools},
		{doing: "Installing ECharts", dir: notebook.EChartsDir(e.home), build: e.installECharts, sound: func() bool {
			_, err := notebook.ECharts()
			return err == nil
		}},
	})
	if err != nil {
		return nil, err
	}
	return e, e.writeKernel()
}

// locate works out where the environment's folders are, whether or not they exist.
func locate(ctx context.Context, source string, log io.Writer) (*Environment, error) {
	if runtime.GOOS == "windows" {
		return nil, fmt.Errorf("%w: GoNB does not run on Windows itself; install WSL and run this there", ErrMissingTool)
	}
	if strings.Contains(source, ",") {
		return nil, fmt.Errorf("GoNB cannot use a path with a comma in it; move or rename %s", source)
	}
	home, err := notebook.Home()
	if err != nil {
		return nil, err
	}
	yaml, err := os.ReadFile(filepath.Join(source, environmentFile))
	if err != nil {
		return nil, err
	}
	goRoot, err := askGo(ctx, source, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	versions, err := askGo(ctx, source, "list", "-m", "github.com/janpfeifer/gonb", "golang.org/x/tools")
	if err != nil {
		return nil, err
	}
	packages := packagesIn(string(yaml))
	return &Environment{
		source: source, packages: packages, home: home, goRoot: goRoot, log: log,
		conda:   filepath.Join(home, "env-"+digest(strings.Join(packages, "\n"))),
		tools:   filepath.Join(home, "tools-"+digest(versions+runtime.Version()+goScript+kernelScript)),
		jupyter: filepath.Join(home, "jupyter-"+digest(source)),
	}, nil
}

func (e *Environment) createConda(ctx context.Context) error {
	manager, err := findManager()
	if err != nil {
		return err
	}
	// Given the file itself, the three differ over which other channels they add.
	args := []string{"create", "--yes", "--quiet", "--prefix", e.conda, "--override-channels", "--channel", "conda-forge"}
	_, err = output(command(ctx, manager, append(args, e.packages...)...))
	return err
}

// packagesIn returns the specifications under "dependencies" in environment.yml,
// which lists one to a line.
func packagesIn(yaml string) []string {
	_, list, _ := strings.Cut(yaml, "\ndependencies:")
	var packages []string
	for line := range strings.Lines(list) {
		line, _, _ = strings.Cut(line, "#")
		if item, ok := strings.CutPrefix(strings.TrimSpace(line), "- "); ok {
			packages = append(packages, item)
		}
	}
	return packages
}

// findManager returns the quickest installer of conda packages that is present.
// A shell that has one as a function names its program in a variable.
func findManager() (string, error) {
	for _, name := range []string{"micromamba", os.Getenv("MAMBA_EXE"), "mamba", "conda", os.Getenv("CONDA_EXE")} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%w: install micromamba (https://mamba.readthedocs.io), mamba or conda", ErrMissingTool)
}

func (e *Environment) buildTools(ctx context.Context) error {
	_, err := askGo(ctx, e.source, "build", "-o", e.tools+string(filepath.Separator),
		"github.com/janpfeifer/gonb", "golang.org/x/tools/cmd/goimports")
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(e.tools, "go"), []byte(goScript), 0o755),
		os.WriteFile(filepath.Join(e.tools, "kernel"), []byte(kernelScript), 0o755),
	)
}

func (e *Environment) installECharts(ctx context.Context) error {
	cmd := command(ctx, e.program("npm"), "install", "--prefix", notebook.EChartsDir(e.home),
		"--ignore-scripts", "--no-audit", "--no-fund", notebook.EChartsPackage)
	cmd.Env = append(cmd.Environ(), "PATH="+pathList(filepath.Join(e.conda, "bin"), os.Getenv("PATH")))
	if _, err := output(cmd); err != nil {
		return err
	}
	_, err := notebook.ECharts()
	return err
}

// program returns the path of a program in the conda environment.
func (e *Environment) program(name string) string { return filepath.Join(e.conda, "bin", name) }

// askGo runs the go command in dir, on that module alone, and returns its output.
func askGo(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := command(ctx, "go", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOWORK=off")
	out, err := output(cmd)
	if errors.Is(err, exec.ErrNotFound) {
		return "", fmt.Errorf("%w: install Go (https://go.dev/dl), which compiles each cell", ErrMissingTool)
	}
	return strings.TrimSpace(string(out)), err
}
