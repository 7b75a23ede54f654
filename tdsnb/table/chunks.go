package table

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

// A chunk is some rows of a file, before they are typed.
type chunk struct {
	columns []raw.Cells
	lines   []int
}

func (c *chunk) slice(lo, hi int) chunk {
	part := chunk{make([]raw.Cells, len(c.columns)), c.lines[lo:hi:hi]}
	for i := range c.columns {
		part.columns[i] = c.columns[i].Slice(lo, hi)
	}
	return part
}

func (c *chunk) append(more chunk) {
	for i := range c.columns {
		c.columns[i].Append(more.columns[i].Parts...)
	}
	c.lines = append(c.lines, more.lines...)
}

// without returns all rows but some, which are in rising order.
func (c *chunk) without(rows []int) chunk {
	kept, from := c.slice(0, 0), 0
	for _, row := range append(rows, len(c.lines)) {
		if from < row {
			kept.append(c.slice(from, row))
		}
		from = row + 1
	}
	return kept
}

// A piece is a chunk, with its place in its file.
type piece struct {
	chunk
	file        string
	first, last bool
	own         int      // how many of the columns are the file's, and not its folders'
	notes       []string // from the piece before up to this one
}

func (p *piece) extend(next piece) {
	p.append(next.chunk)
	p.last, p.notes = next.last, append(p.notes, next.notes...)
}

// A rowReader cuts files of any format into pieces, one file after another.
type rowReader struct {
	inputs   []input
	settings *settings
	names    []string
	index    *nameIndex
	lead     *raw.Stream // of the first file

	// The rest is about the file being read.
	at      int
	stream  *raw.Stream // nil between files
	done    func() error
	places  []int // of the stream's columns among names
	pending chunk
	filled  []int // the last rows of pending that are not blank, footerWindow at most
	noted   int   // how many of the stream's notes have gone out
	started bool
	ended   bool
}

func openRows(inputs []input, s *settings) (*rowReader, error) {
	r := &rowReader{inputs: inputs, settings: s}
	if err := r.openFile(); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *rowReader) openFile() error {
	content, done, err := r.inputs[r.at].open()
	if err != nil {
		return err
	}
	r.done, r.filled, r.noted, r.started, r.ended = done, nil, 0, false, false
	if r.stream, err = openStream(content, r.settings, false); err != nil {
		return r.locate(err)
	}
	if slices.ContainsFunc(r.stream.Names, func(name string) bool { return len(name) > raw.MaxCellBytes }) {
		return r.locate(raw.ErrCell)
	}
	names, notes := nameColumns(r.stream.Names)
	r.stream.Notes = append(r.stream.Notes, notes...)
	r.pending = chunk{columns: make([]raw.Cells, len(names))}
	return r.match(names)
}

// match finds a file's columns, and those of its folders, among the first file's.
func (r *rowReader) match(names []string) error {
	own := newNameIndex()
	for _, name := range names {
		own.add(name)
	}
	for _, key := range r.inputs[r.at].keys {
		if _, inFile := own.find(key.name, false); !inFile {
			names = append(names, key.name)
			own.add(key.name)
		}
	}
	first, this := r.inputs[0].name(), r.inputs[r.at].name()
	if r.at == 0 {
		r.names, r.index, r.lead = names, own, r.stream
	}
	if r.stream.Separator != r.lead.Separator || r.stream.Unit != r.lead.Unit || r.stream.Edited != r.lead.Edited {
		return fmt.Errorf("%s differs from %s in its format or separator; name files of one kind, as with a pattern such as *.csv", this, first)
	}
	r.places = r.places[:0]
	for _, name := range names {
		place, ok := r.index.find(name, own.needsCase(name))
		if !ok {
			return fmt.Errorf("the files have different columns: %s has %s, and %w", this, quote(name), missingColumn(first, name, r.names, nil))
		}
		r.places = append(r.places, place)
	}
	for place, name := range r.names {
		if len(names) < len(r.names) && !slices.Contains(r.places, place) {
			return fmt.Errorf("the files have different columns: %w", missingColumn(this, name, names, r.stream.Notes))
		}
	}
	return nil
}

func (r *rowReader) closeFile() error {
	if r.stream != nil && r.stream.Close != nil {
		r.stream.Close()
	}
	done := r.done
	if r.stream, r.done = nil, nil; done == nil {
		return nil
	}
	return done()
}

// close is for a reader that may not have reached its end, and so has an error already.
func (r *rowReader) close() { _ = r.closeFile() }

// locate puts the file's name before an error.
func (r *rowReader) locate(err error) error {
	name := r.inputs[r.at].name()
	if name == "" {
		return err
	}
	if _, hasLine := errors.AsType[*raw.LineError](err); hasLine {
		return fmt.Errorf("%s, %w", name, err)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// more reports whether there is another piece.
func (r *rowReader) more() bool { return r.at < len(r.inputs) }

// each visits the pieces that are left.
func (r *rowReader) each(ctx context.Context, visit func(piece) error) error {
	for r.more() {
		p, err := r.next(ctx, ChunkRows)
		if err != nil {
			return err
		}
		if err := visit(p); err != nil {
			return err
		}
	}
	return nil
}

// next returns n rows, or the rest of a file. So that a footer is seen with rows above it, the
// rest includes the last footerWindow rows that are not blank, even if that makes more than n.
func (r *rowReader) next(ctx context.Context, n int) (piece, error) {
	if r.stream == nil {
		if err := r.openFile(); err != nil {
			return piece{}, err
		}
	}
	enough := func() bool { return len(r.filled) == footerWindow && r.filled[0] >= n }
	for ctx.Err() == nil && !r.ended && !enough() {
		block, err := r.stream.Next()
		if r.ended = errors.Is(err, raw.ErrEnd); err != nil && !r.ended {
			return piece{}, r.locate(err)
		}
		r.add(block)
	}
	if err := ctx.Err(); err != nil {
		return piece{}, err
	}
	p := piece{chunk: r.pending, file: r.inputs[r.at].name(), first: !r.started, last: !enough(), own: len(r.pending.columns)}
	if r.started = true; !p.last {
		p.chunk, r.pending = r.pending.slice(0, n), r.pending.slice(n, len(r.pending.lines))
		for i := range r.filled {
			r.filled[i] -= n
		}
	}
	if r.stream.Edited {
		r.stream.Notes = append(r.stream.Notes, p.trim(r.stream.Unit)...)
	}
	p.notes, r.noted = slices.Clone(r.stream.Notes[r.noted:]), len(r.stream.Notes)
	if r.arrange(&p); !p.last {
		return p, nil
	}
	r.at++
	return p, r.closeFile()
}

func (r *rowReader) add(block raw.Block) {
	start := len(r.pending.lines)
	for i, part := range block.Columns {
		r.pending.columns[i].Append(part)
	}
	r.pending.lines = append(r.pending.lines, block.Lines...)
	var last []int
	for row := len(r.pending.lines) - 1; row >= start && len(last) < footerWindow; row-- {
		if !r.stream.Edited || !r.pending.isBlank(row) {
			last = append(last, row)
		}
	}
	slices.Reverse(last)
	r.filled = append(r.filled, last...)
	r.filled = r.filled[max(0, len(r.filled)-footerWindow):]
}

// arrange adds the columns of a file's folders, and puts all in the first file's order.
func (r *rowReader) arrange(p *piece) {
	columns := make([]raw.Cells, len(r.names))
	for i, cells := range p.columns {
		columns[r.places[i]] = cells
	}
	for _, key := range r.inputs[r.at].keys {
		if place, ok := r.index.find(key.name, false); ok && slices.Contains(r.places[len(p.columns):], place) {
			columns[place] = raw.Build(len(p.lines), func(b *raw.Builder, _ int) { b.Add(key.value) })
		}
	}
	p.columns = columns
}
