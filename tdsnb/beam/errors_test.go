package beam_test

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/memfs"

	"github.com/tds-learning/tds/tdsnb"
	tdsbeam "github.com/tds-learning/tds/tdsnb/beam"
	"github.com/tds-learning/tds/tdsnb/kernel"
	"github.com/tds-learning/tds/tdsnb/table"
)

type ownKernel struct{ kernel.Gaussian }

// rewritten is a file system whose one file has other rows each time that it is opened.
type rewritten struct{ filesystem.Interface }

var openings atomic.Int64

func init() {
	filesystem.Register("rewritten", func(ctx context.Context) filesystem.Interface { return rewritten{memfs.New(ctx)} })
}

func (rewritten) List(_ context.Context, name string) ([]string, error) { return []string{name}, nil }

func (rewritten) Size(context.Context, string) (int64, error) { return openings.Load(), nil }

func (rewritten) OpenRead(context.Context, string) (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader(asCSV(draw(50, uint64(openings.Add(1)))))), nil
}

func TestFailures(t *testing.T) {
	dir := t.TempDir()
	good, bad := write(t, dir, "good.csv", asCSV(draw(50, 1))), asCSV(draw(40, 2))+"1,oops,1,1,1,north\n"
	memfs.Write("memfs://failures/bad.csv", []byte(bad))
	shops := func(first, n int) string {
		return write(t, dir, fmt.Sprint("shops", first, n), asCSV(draw(n, 3, func(i int, r *row) { r.Shop = fmt.Sprint("s", first+i) })))
	}
	files := func(names ...string) tdsbeam.Batch { return tdsbeam.Batch{Files: names} }
	byShop := func(names ...string) tdsbeam.Batch { return tdsbeam.Batch{Files: names, Key: "shop"} }
	calling := learn(tdsnb.WithIgnored("guess"), tdsnb.WithPredictor(func(rows *table.Table) ([]float64, error) { return make([]float64, rows.Len()), nil }))
	for _, c := range []struct {
		name    string
		model   *tdsnb.Model
		batch   tdsbeam.Batch
		options []tdsnb.TestOption
		want    string
	}{
		{"bad cell", kernelModel(), files(good, write(t, dir, "bad.csv", bad)), nil, `bad.csv, line 42, column "b": "oops" is not a number`},
		{"bad remote cell", kernelModel(), files("memfs://failures/bad.csv"), nil, `memfs://failures/bad.csv, line 42, column "b"`},
		{"missing column", kernelModel(), files(good, write(t, dir, "short.csv", "a,b\n1,2\n")), nil, `short.csv has no column "c"`},
		{"missing key", kernelModel(), tdsbeam.Batch{Files: []string{good}, Key: "shops"}, nil, `did you mean "shop"?`},
		{"too many keys in a file", kernelModel(), byShop(shops(0, 1001)), nil, "more than 1,000 values"},
		{"too many keys in all", kernelModel(), byShop(shops(0, 600), shops(600, 600)), nil, "more than 1,000 values"},
		{"no rows", kernelModel(), files(write(t, dir, "empty.csv", asCSV(nil))), nil, "the batch is empty"},
		{"no match", kernelModel(), files(good, filepath.Join(dir, "*.tsv")), nil, "no files matching"},
		{"no files", kernelModel(), files(), nil, "the batch needs files"},
		{"unknown file system", kernelModel(), files("nowhere://a.csv"), nil, "not registered"},
		{"changed file", kernelModel(), files("rewritten://a.csv"), nil, "rewritten://a.csv: the batch changed"},
		{"no model", nil, files(good), nil, "there is no model"},
		{"own predictor", calling, files(good), nil, "cannot be sent to other machines: a model that calls your own code"},
		{"own kernel", kernelModel(), files(good), []tdsnb.TestOption{tdsnb.WithKernel(ownKernel{})}, "your own code cannot be sent"},
		{"bad option", kernelModel(), files(good), []tdsnb.TestOption{tdsnb.WithTolerance(0.2)}, "at least 1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			results, err := run(t.Context(), c.model, c.batch, c.options...)
			if err == nil || !strings.Contains(err.Error(), c.want) || len(results) > 0 {
				t.Errorf("want only an error with %q, got %d results and: %v", c.want, len(results), err)
			}
		})
	}
}
