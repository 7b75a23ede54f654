package beam

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/fileio"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/local" // plain paths always work
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/table"
	_ "github.com/tds-learning/tds/tdsnb/table/parquet" // and so does Parquet
)

func init() {
	register.Function1x2(byPath)
	register.Function2x1(firstMatch)
	register.Iter1[fileio.FileMetadata]()
}

// A Format settles what the files leave open. Each field that is set has the effect
// of the [table.Option] of its name.
type Format struct {
	Separator, Decimal           rune
	Dates, Zone, Encoding, Sheet string
	HeaderLine                   int
	Missing                      []string
}

func (f Format) options() []table.Option {
	return []table.Option{
		ifSet(table.Separator, f.Separator), ifSet(table.Decimal, f.Decimal), ifSet(table.Dates, f.Dates), ifSet(table.Encoding, f.Encoding),
		ifSet(table.Zone, f.Zone), ifSet(table.Sheet, f.Sheet), ifSet(table.HeaderLine, f.HeaderLine), table.Missing(f.Missing...),
	}
}

func ifSet[T comparable](option func(T) table.Option, value T) table.Option {
	if value == *new(T) {
		return nil
	}
	return option(value)
}

// byPath gives all spellings of a local path the same key.
func byPath(file fileio.FileMetadata) (string, fileio.FileMetadata) {
	if absolute, err := filepath.Abs(file.Path); err == nil && !strings.Contains(file.Path, "://") {
		return absolute, file
	}
	return file.Path, file
}

func firstMatch(_ string, next func(*fileio.FileMetadata) bool) (file fileio.FileMetadata) {
	next(&file)
	return file
}

// withFile lends out a file's rows, and fails if it is no longer the file that was listed.
func withFile(ctx context.Context, file fileio.FileMetadata, format Format, use func(table.Source) error) error {
	system, err := filesystem.New(ctx, file.Path)
	if err != nil {
		return err
	}
	defer system.Close()
	content, err := system.OpenRead(ctx, file.Path)
	if err != nil {
		return fmt.Errorf("%s: %w", file.Path, err)
	}
	defer content.Close()
	local, isLocal := content.(*os.File)
	if !isLocal { // Parquet is read from its end, and text may be read twice
		if local, err = os.CreateTemp("", "tdsnb-input-"); err != nil {
			return err
		}
		defer os.Remove(local.Name())
		_, err = io.Copy(local, content)
		if err = errors.Join(err, local.Close()); err != nil {
			return fmt.Errorf("copying %s to a temporary file: %w", file.Path, err)
		}
	}
	rows, err := table.Open(local.Name(), format.options()...)
	if err == nil {
		defer rows.Close()
		err = use(named{rows, file.Path})
	}
	if err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), local.Name(), file.Path))
	}
	return unchanged(ctx, system, file)
}

// named gives a copy the name of its original.
type named struct {
	table.Source
	name string
}

func (n named) Name() string { return n.name }

func unchanged(ctx context.Context, system filesystem.Interface, file fileio.FileMetadata) error {
	size, err := system.Size(ctx, file.Path)
	modified := file.LastModified
	if dated, ok := system.(filesystem.LastModifiedGetter); ok && err == nil {
		modified, err = dated.LastModified(ctx, file.Path)
	}
	if err == nil && (size != file.Size || !modified.Equal(file.LastModified)) {
		err = model.ErrChanged
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file.Path, err)
	}
	return nil
}
