// Package table holds named, typed columns, and reads them from the files that
// analysts have.
//
// A column holds numbers, texts or times, and any cell may be blank. Tables and
// columns never change: each operation returns a new one. Names and categories
// match whatever their case and spacing (see [Fold]), though an exact name comes first. Rows are counted from 0
// in calls, and by the file's own lines in messages.
//
// [Read] loads a file or a folder, and [Open] streams one of any length. Both take CSV
// and TSV, plain or compressed. Parquet and Excel each need an import:
//
//	import _ "github.com/tds-learning/tds/tdsnb/table/parquet"
//	import _ "github.com/tds-learning/tds/tdsnb/table/xlsx"
//
// A form that can be read in two ways, such as 1,234 or 01/02/2024, is settled
// by the rest of the file or by an [Option]. Otherwise [Column.Err] reports it,
// as it does stray text among numbers. [Table.Conform] reads new rows by the
// kinds that the training rows had.
package table
