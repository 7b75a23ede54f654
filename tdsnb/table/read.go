package table

import (
	"context"
	"io"
)

// Read loads a whole file, or standard input if path is "-". The content
// decides the format, whatever the file's name. A folder or a pattern such as
// "sales-*.csv" is read as by [ReadFiles].
func Read(path string, options ...Option) (*Table, error) {
	return ReadFiles([]string{path}, options...)
}

// ReadFiles loads files, folders and patterns as one table. The files must have one
// format and the same columns, in any order. Folders named like year=2024 add a
// column. Hidden and empty files, and markers such as _SUCCESS, are passed over.
func ReadFiles(paths []string, options ...Option) (*Table, error) {
	inputs, err := list(paths)
	if err != nil {
		return nil, err
	}
	return readAll(sourceName(paths), inputs, options)
}

// ReadCSV loads a table from delimited text, plain or compressed.
func ReadCSV(r io.Reader, options ...Option) (*Table, error) {
	return readAll("", []input{{stream: r}}, options)
}

func readAll(name string, inputs []input, options []Option) (*Table, error) {
	s, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	y, err := newTyper(name, inputs, s, nil)
	if err != nil {
		return nil, err
	}
	defer y.rows.close()
	// The kinds are weighed chunk by chunk, as in a scan, so that the two agree.
	var files []piece
	err = y.rows.each(context.Background(), func(p piece) error {
		if y.weigh(p.chunk); p.first {
			files = append(files, p)
		} else {
			files[len(files)-1].extend(p)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		y.narrow(file.chunk)
	}
	tables := make([]*Table, len(files))
	for i, file := range files {
		if tables[i], err = y.data(file); err != nil {
			return nil, err
		}
	}
	return joinPieces(tables)
}

// joinPieces is Concat for consecutive runs of one source's rows.
func joinPieces(tables []*Table) (*Table, error) {
	if len(tables) == 1 {
		return tables[0], nil
	}
	return Concat(tables...)
}
