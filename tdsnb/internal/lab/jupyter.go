package lab

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tds-learning/tds/tdsnb/internal/notebook"
)

// The kernel has GoNB's own names, so that the notebooks open in any GoNB.
const (
	kernelName        = "gonb"
	kernelDisplayName = "Go (gonb)"
)

// object is a JSON object.
type object = map[string]any

// writeKernel registers the kernel, for this source's Jupyter alone.
func (e *Environment) writeKernel() error {
	// Jupyter expands $NAME in a kernel's variables.
	literal := strings.NewReplacer("$", "$$").Replace
	path := pathList(e.tools, filepath.Join(e.conda, "bin"))
	return writeJSON(filepath.Join(e.jupyter, "kernels", kernelName, "kernel.json"), object{
		"argv":           []string{filepath.Join(e.tools, "kernel"), "-kernel", "{connection_file}", "-go_work=" + e.source, "-raw_error"},
		"display_name":   kernelDisplayName,
		"language":       "go",
		"interrupt_mode": "message",
		"env": map[string]string{
			"PATH":           pathList(literal(path), "${PATH}"),
			"GOFLAGS":        "'-ldflags=-s -w'", // saves a quarter of a cell's time
			"GOWORK":         "",                 // the kernel has a go.work of its own
			"TDSNB_GO":       literal(filepath.Join(e.goRoot, "bin", "go")),
			notebook.HomeEnv: literal(e.home),
		},
	})
}

// session is one run of a Jupyter program. Its kernels keep their files, the cell
// store among them, in a private folder, so that closing the session clears up
// after even a kernel that was killed.
type session struct {
	*exec.Cmd
	scratch string
}

// newSession prepares a program of the conda environment to run apart from any
// other Jupyter or Python that the user has.
func (e *Environment) newSession(ctx context.Context, program string, args ...string) (*session, error) {
	scratch, err := os.MkdirTemp("", "tdsnb-")
	if err != nil {
		return nil, err
	}
	// Through python, because a script's #! line cannot hold every path.
	cmd := command(ctx, e.program("python"), append([]string{"-I", e.program(program)}, args...)...)
	cmd.Env = append(
		slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "JUPYTER") }),
		"JUPYTER_DATA_DIR="+e.jupyter, "JUPYTER_CONFIG_DIR="+e.jupyter,
		"JUPYTER_CONFIG_PATH="+scratch, "JUPYTER_RUNTIME_DIR="+scratch, "TMPDIR="+scratch,
	)
	return &session{Cmd: cmd, scratch: scratch}, nil
}

func (s *session) close() { _ = os.RemoveAll(s.scratch) }
