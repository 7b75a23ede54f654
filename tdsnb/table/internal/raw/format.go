package raw

import (
	"errors"
	"fmt"
	"io"
	"time"
)

// The limits on what is read. docs/data.md states them.
const (
	MaxColumns   = 20_000
	MaxCellBytes = 1 << 20
	MaxRowBytes  = 16 << 20

	// A compressed file may expand to FreeExpansion bytes, or to MaxExpansion
	// times its size if that is more. Real tables expand 3 to 30 times.
	FreeExpansion = 64 << 20
	MaxExpansion  = 200
)

// Errors for input past the limits.
var (
	ErrColumns   = fmt.Errorf("more than the limit of %d columns; keep only those that the model needs", MaxColumns)
	ErrCell      = fmt.Errorf("a cell is longer than the limit of %d MiB; shorten it or remove its column", MaxCellBytes>>20)
	ErrExpansion = fmt.Errorf("the file expands past the limit of %d times its size; if that is intended, save it as plain CSV", MaxExpansion)
	ErrEmpty     = errors.New("the file is empty; it needs a header with the columns' names")
)

// ErrEnd ends a stream. It is not io.EOF, which the error for a file that was cut short may wrap.
var ErrEnd = errors.New("no more rows")

// ExpansionLimit returns how many bytes a compressed file of this size may yield.
func ExpansionLimit(size int64) int64 { return max(FreeExpansion, size*MaxExpansion) }

// TextLimit is the same for the cells of a format that stores each distinct text
// once, which packs honest columns far tighter than compression does.
func TextLimit(size int64) int64 { return 10 * ExpansionLimit(size) }

// A Block is a run of rows.
type Block struct {
	Columns []Part
	Lines   []int // where each row is in the file, from 1
}

// Settings are the user's options that concern a file's layout.
type Settings struct {
	Separator  byte
	HeaderLine int
	Sheet      string
}

// A Stream gives a file's rows, once.
type Stream struct {
	Names     []string
	Unit      string   // what Block.Lines counts: "line" or "row"
	Separator byte     // 0 for a file that has none
	Edited    bool     // people edit this format, so units may precede the data, and totals or notes follow it
	Notes     []string // what was left out or renamed, in sentences
	// MarksBlanks says that the file has its own mark for a blank, so that NA may well be text.
	MarksBlanks bool
	// Zones holds the zone that the file names for a column of times, by its place in Names.
	Zones map[int]*time.Location

	// Next returns some more rows, or ErrEnd. A block may be empty.
	Next func() (Block, error)
	// Close releases what the stream holds. It may be nil.
	Close func()
}

// An Opener starts a stream on a file of one format.
type Opener func(file *io.SectionReader, settings Settings) (*Stream, error)

// The optional formats, each set when its package is imported.
var (
	OpenParquet Opener
	OpenXLSX    Opener
)

// A LineError is a fault at a known place in a file.
type LineError struct {
	Unit string
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("%s %d: %v", e.Unit, e.Line, e.Err) }

func (e *LineError) Unwrap() error { return e.Err }
