package table

import (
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
	// Name returns the file, folder or pattern, or "".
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
	if err == nil {
		all.notes = used.notes
	}
	for lo := 0; lo < t.rows && err == nil; lo += ChunkRows {
		if err = ctx.Err(); err == nil {
			err = visit(all.slice(lo, min(t.rows, lo+ChunkRows)))
		}
	}
	return err
}

// A File is a [Source] that reads CSV or Parquet of any length in bounded
// memory, from one file or several. A workbook is loaded whole.
//
// A scan with no fields gives the kinds and forms that [Read] would. In a scan with
// fields, any other column gets its kind from the first chunk in which it has a value.
type File struct {
	name     string
	names    []string
	settings *settings
	inputs   []input
	spools   []string // temporary files that are still to be removed

	mutex sync.Mutex
	// These are by column, from all the rows, once a scan has needed them.
	kinds, forms []profile
}

// Open reads a file's header, and keeps the file open for scans. Standard input
// ("-") or a pipe is first copied to a private temporary file. A folder or a pattern
// is opened as by [OpenFiles].
func Open(path string, options ...Option) (*File, error) {
	return OpenFiles([]string{path}, options...)
}

// OpenFiles is [Open] for the files that [ReadFiles] would load. Each is open only while it is read.
func OpenFiles(paths []string, options ...Option) (*File, error) {
	s, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	inputs, err := list(paths)
	if err != nil {
		return nil, err
	}
	f := &File{name: sourceName(paths), settings: s, inputs: inputs}
	for i := 0; i < len(inputs) && err == nil; i++ {
		if in := &inputs[i]; in.info == nil || !in.info.Mode().IsRegular() {
			err = f.spool(in)
		} else if len(inputs) == 1 {
			in.file, err = os.Open(in.path)
		}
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

// spool copies an input that can be read only once.
func (f *File) spool(in *input) error {
	content, done, err := in.open()
	if err != nil {
		return err
	}
	if in.file, err = os.CreateTemp("", "tdsnb-input-"); err == nil {
		// Where an open file can be removed, not even a killed process leaves it behind.
		if os.Remove(in.file.Name()) != nil {
			f.spools = append(f.spools, in.file.Name())
		}
		if _, err = io.Copy(in.file, content); err == nil {
			in.info, err = in.file.Stat()
		}
	}
	if err = errors.Join(err, done()); err != nil {
		return fmt.Errorf("copying %s to a temporary file: %w", in.name(), err)
	}
	return nil
}

// Name returns the path that was opened, or "standard input".
func (f *File) Name() string { return f.name }

// Files returns the files that a scan reads, in order.
func (f *File) Files() []string { return pathsOf(f.inputs) }

// Names returns the columns' names, in order.
func (f *File) Names() []string { return slices.Clone(f.names) }

// Close releases the files, and removes any temporary copy.
func (f *File) Close() (err error) {
	for _, in := range f.inputs {
		if in.file != nil {
			err = errors.Join(err, in.file.Close())
		}
	}
	for _, spool := range f.spools {
		err = errors.Join(err, os.Remove(spool))
	}
	return err
}

func (f *File) start(fields []Field) (*typer, error) {
	return newTyper(f.name, f.inputs, f.settings, fields)
}

// Scan implements [Source].
func (f *File) Scan(ctx context.Context, fields []Field, visit func(chunk *Table) error) error {
	y, err := f.start(fields)
	if err != nil {
		return err
	}
	defer y.rows.close()
	out := chunker{ctx: ctx, visit: visit}
	surveyedKinds, surveyedForms := len(fields) > 0, false
	for y.rows.more() {
		p, err := y.rows.next(ctx, ChunkRows-out.rows)
		if err != nil {
			return err
		}
		if y.weigh(p.chunk); !surveyedKinds && y.rows.more() && slices.ContainsFunc(y.profiles, func(p profile) bool { return !p.settled }) {
			if err := f.surveyKinds(ctx, y); err != nil {
				return err
			}
		}
		surveyedKinds = true
		// In a file sorted by date, the 13th of a month may be far down.
		if y.narrow(p.chunk); !surveyedForms && y.rows.more() && y.inDoubt() {
			surveyedForms = true
			if err := f.surveyForms(ctx, fields, y); err != nil {
				return err
			}
		}
		t, err := y.data(p)
		if err != nil {
			return err
		}
		if err := out.add(t, !y.rows.more()); err != nil {
			return err
		}
	}
	return nil
}

// A chunker hands on tables of any length in chunks of ChunkRows rows.
type chunker struct {
	ctx     context.Context
	visit   func(*Table) error
	waiting []*Table
	rows    int // that are waiting
}

// add hands on the chunks that are full and, with the last table, any rest.
func (c *chunker) add(t *Table, last bool) error {
	if c.waiting, c.rows = append(c.waiting, t), c.rows+t.rows; c.rows < ChunkRows && !last {
		return nil
	}
	t, err := joinPieces(c.waiting)
	c.waiting, c.rows = nil, 0
	for lo := 0; err == nil && lo < t.rows; lo += ChunkRows {
		part := t
		if t.rows > ChunkRows {
			part = t.slice(lo, min(t.rows, lo+ChunkRows))
		}
		if part.rows < ChunkRows && !last {
			c.waiting, c.rows = []*Table{part}, part.rows
		} else if err = c.ctx.Err(); err == nil {
			err = c.visit(part)
		}
	}
	return err
}

// inDoubt reports whether some column has cells that neither an option nor its own rows so far settle.
func (y *typer) inDoubt() bool {
	return slices.ContainsFunc(y.profiles, func(p profile) bool {
		return p.doubtful != 0 && !p.forms.Single() && y.style.forms&p.kind.forms() == 0
	})
}

// survey reads all the rows for what they say, and returns the columns' profiles.
func (f *File) survey(ctx context.Context, fields []Field, kinds []profile, forms bool) ([]profile, error) {
	y, err := f.start(fields)
	if err != nil {
		return nil, err
	}
	defer y.rows.close()
	copy(y.profiles, kinds)
	err = y.rows.each(ctx, func(p piece) error {
		if y.weigh(p.chunk); forms {
			y.narrow(p.chunk)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i := range y.profiles {
		y.profiles[i].settle()
	}
	return y.profiles, nil
}

// surveyKinds gives y the kinds of the whole source, which it reads once for all scans.
func (f *File) surveyKinds(ctx context.Context, y *typer) (err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.kinds == nil {
		f.kinds, err = f.survey(ctx, nil, nil, false)
	}
	copy(y.profiles, f.kinds)
	return err
}

// surveyForms narrows y's forms by the whole source, which it reads once for all scans.
func (f *File) surveyForms(ctx context.Context, fields []Field, y *typer) (err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if !slices.EqualFunc(f.forms, y.profiles, func(all, p profile) bool { return !p.known || all.kind == p.kind }) {
		if f.forms, err = f.survey(ctx, fields, y.profiles, true); err != nil {
			return err
		}
	}
	for i, all := range f.forms {
		if p := &y.profiles[i]; p.forms&all.forms != 0 {
			p.forms, p.dots = p.forms&all.forms, all.dots
		}
	}
	y.style.learn(f.forms)
	return nil
}
