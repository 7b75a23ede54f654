package sample

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
)

// Rows are encoded rows of a batch. X is nil if there are none.
type Rows struct {
	X    *mat.Dense
	Tags []Tag
}

// A Tag is what a row has besides its inputs.
type Tag struct {
	_        struct{} `cbor:",toarray"`
	Position int      // in its source, from 0
	Given    float64  // the user's prediction, if the model under test is theirs
	Site     uint64   // 0 if it names none
	Time     float64
	Timed    bool
}

// Len returns the number of rows.
func (rows Rows) Len() int { return len(rows.Tags) }

// Take copies some of the rows.
func (rows Rows) Take(positions []int) Rows {
	return Rows{dense.Take(rows.X, positions), dense.Pick(rows.Tags, positions)}
}

// Where copies the rows for which keep is true.
func (rows Rows) Where(keep func(row int) bool) Rows { return rows.Take(dense.Where(rows.Len(), keep)) }

// Head returns a view of the first n rows, or of all if there are fewer.
func (rows Rows) Head(n int) Rows { return Rows{dense.Head(rows.X, n), rows.Tags[:min(n, rows.Len())]} }

// Given returns the user's prediction for each row.
func (rows Rows) Given() []float64 {
	given := make([]float64, rows.Len())
	for i, tag := range rows.Tags {
		given[i] = tag.Given
	}
	return given
}

// Join returns the rows of several parts, one after another.
func Join(parts ...Rows) (rows Rows) {
	if len(parts) == 1 {
		return parts[0]
	}
	var values []float64
	for _, part := range parts {
		for i := range part.Len() {
			values = append(values, part.X.RawRowView(i)...)
		}
		rows.Tags = append(rows.Tags, part.Tags...)
	}
	if rows.Len() > 0 {
		rows.X = mat.NewDense(rows.Len(), len(values)/rows.Len(), values)
	}
	return rows
}

// hash is the same for rows that are equal in all but their position.
func (rows Rows) hash(row int, seed uint64) uint64 {
	tag := &rows.Tags[row]
	return dense.Hash([]float64{tag.Given, tag.Time}, dense.Hash(rows.X.RawRowView(row), seed)^tag.Site)
}
