package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
)

// ChunkRows is the number of rows in every chunk of a scan but the last.
const ChunkRows = 16384

// A Source gives its rows in chunks, as often as it is asked. [*Table] and
// [*File] are sources.
type Source interface {
	// Name returns the file, or "".
	Name() string

	// Scan calls visit for each chunk of [ChunkRows] rows, in order, and not at
	// all if there are no rows. A chunk has all the columns, and those named in
	// fields are read as by [Table.Conform]. It stays valid after the call. Scan
	// stops at the first error from the rows, from visit or from ctx.
	Scan(ctx context.Context, fields []Field, visit func(chunk *Table) error) error
}

// Scan implements [Source].
func (t *Table) Scan(ctx context.Context, fields []Field, visit func(chunk *Table) error) error {
	used, err := t.Conform(fields)
	if err != nil {
		return err
	}
	all, err := t.With(used.columns...)
	for lo := 0; lo < t.rows && err == nil; lo += ChunkRows {
		if err = ctx.Err(); err == nil {
			err = visit(all.slice(lo, min(t.rows, lo+ChunkRows)))
		}
	}
	return err
}

// A File is a [Source] that reads CSV or Parquet of any length in bounded
// memory. A workbook is loaded whole.
//
// A column that is in no field gets its kind from the first chunk in which it
// has a value.
type File struct {
	name     string
	names    []string
	settings *settings
	file     *os.File
	info     os.FileInfo // when it was opened
	spool    string      // a temporary file that is still to be removed, or ""

	mutex    sync.Mutex
	surveyed []profile // by column, from all the rows
}

// Open reads a file's header, and keeps the file open for scans. Standard input
// ("-") or a pipe is first copied to a private temporary file.
func Open(path string, options ...Option) (*File, error) {
	s, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	f := &File{name: path, settings: s}
	if path == "-" {
		f.name = stdinName
		err = f.copyFrom(os.Stdin)
	} else if f.file, f.info, err = openFile(path); err == nil && !f.info.Mode().IsRegular() {
		pipe := f.file
		err = errors.Join(f.copyFrom(pipe), pipe.Close())
	}
	if err == nil {
		var y *typer
		if y, err = f.start(nil); err == nil {
			f.names = y.rows.names
			y.rows.close()
			return f, nil
		}
	}
	_ = f.Close() // the first error is the one to report
	return nil, err
}

func (f *File) copyFrom(r io.Reader) (err error) {
	if f.file, err = os.CreateTemp("", "tdsnb-input-"); err == nil {
		// Where an open file can be removed, not even a killed process leaves it behind.
		if os.Remove(f.file.Name()) != nil {
			f.spool = f.file.Name()
		}
		if _, err = io.Copy(f.file, r); err == nil {
			f.info, err = f.file.Stat()
		}
	}
	if err != nil {
		return fmt.Errorf("copying %s to a temporary file: %w", f.name, err)
	}
	return nil
}

// Name returns the path that was opened, or "standard input".
func (f *File) Name() string { return f.name }

// Names returns the columns' names, in order.
func (f *File) Names() []string { return slices.Clone(f.names) }

// Close releases the file, and removes any temporary copy.
func (f *File) Close() error {
	err := f.file.Close()
	if f.spool != "" {
		err = errors.Join(err, os.Remove(f.spool))
	}
	return err
}

func (f *File) start(fields []Field) (*typer, error) {
	if err := f.unchanged(); err != nil {
		return nil, err
	}
	rows, err := openRows(f.name, io.NewSectionReader(f.file, 0, f.info.Size()), f.settings)
	if err != nil {
		return nil, err
	}
	y, err := newTyper(rows, f.settings, fields)
	if err != nil {
		rows.close()
	}
	return y, err
}

// unchanged makes sure that every scan sees the same rows.
func (f *File) unchanged() error {
	info, err := f.file.Stat()
	if err == nil && (info.Size() != f.info.Size() || !info.ModTime().Equal(f.info.ModTime())) {
		err = fmt.Errorf("%s changed while it was being read; try again once it is complete", f.name)
	}
	return err
}

// each observes the file's chunks in turn.
func (f *File) each(ctx context.Context, fields []Field, do func(*typer, chunk) error) error {
	y, err := f.start(fields)
	if err != nil {
		return err
	}
	defer y.rows.close()
	for {
		c, err := y.rows.next(ctx, ChunkRows)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if len(c.lines) == 0 {
			return f.unchanged()
		}
		y.observe(c)
		if err := do(y, c); err != nil {
			return err
		}
	}
}

// Scan implements [Source].
func (f *File) Scan(ctx context.Context, fields []Field, visit func(chunk *Table) error) error {
	lookedAhead := false
	return f.each(ctx, fields, func(y *typer, c chunk) error {
		// In a file sorted by date, the 13th of a month may be far down.
		if !lookedAhead && len(y.rows.pending.lines) > 0 && y.inDoubt() {
			lookedAhead = true
			if err := f.lookAhead(ctx, fields, y); err != nil {
				return err
			}
		}
		t, err := y.table(c)
		if err != nil {
			return err
		}
		return visit(t)
	})
}

// inDoubt reports whether some column has cells that the rows so far leave ambiguous.
func (y *typer) inDoubt() bool {
	return slices.ContainsFunc(y.profiles, func(p profile) bool { return p.doubtful != 0 && !y.style.evident(p).Single() })
}

// lookAhead narrows y's forms by the whole file, which it reads once for all scans.
func (f *File) lookAhead(ctx context.Context, fields []Field, y *typer) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if !slices.EqualFunc(f.surveyed, y.profiles, func(all, p profile) bool { return !p.known || all.kind == p.kind }) {
		var profiles []profile
		err := f.each(ctx, fields, func(survey *typer, _ chunk) error {
			profiles = survey.profiles
			return nil
		})
		if err != nil {
			return err
		}
		f.surveyed = profiles
	}
	for i, all := range f.surveyed {
		if p := &y.profiles[i]; p.forms&all.forms != 0 {
			p.forms &= all.forms
		}
	}
	y.style.learn(f.surveyed)
	return nil
}
