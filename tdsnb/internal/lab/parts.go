package lab

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/tds-learning/tds/tdsnb/internal/notebook"
)

// readyFile is the last thing written into a folder that is set up.
const readyFile = ".tdsnb-ready"

// part is a folder that is set up as a whole or not at all.
type part struct {
	doing string
	dir   string
	build func(context.Context) error
	sound func() bool // a further check of a finished part, or nil
}

func (p part) ready() bool {
	return exists(filepath.Join(p.dir, readyFile)) && (p.sound == nil || p.sound())
}

// setUp builds the parts that are not ready. One that was interrupted starts
// again in an empty folder; its downloads are still in its installer's cache.
func setUp(ctx context.Context, home string, log io.Writer, parts []part) error {
	if !slices.ContainsFunc(parts, func(p part) bool { return !p.ready() }) {
		return nil
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return fmt.Errorf("%w; set %s to a folder that you can write to", err, notebook.HomeEnv)
	}
	lock := flock.New(filepath.Join(home, "setup.lock"))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		fmt.Fprintln(log, "Waiting for another set-up in", home)
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return err
	}
	defer lock.Close()
	for _, p := range parts {
		if p.ready() {
			continue
		}
		fmt.Fprintf(log, "%s in %s\n", p.doing, p.dir)
		if err := os.RemoveAll(p.dir); err != nil {
			return err
		}
		if err := p.build(ctx); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(p.dir, readyFile), nil, 0o600); err != nil {
			return err
		}
	}
	return nil
}
