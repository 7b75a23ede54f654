// Command tdsnb-beam tests many files against a saved model, on any of Beam's
// runners, and writes each verdict as a line of JSON.
//
//	tdsnb-beam --model model.tdsnb --output verdicts.jsonl --key region 'days/*.csv'
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/s3"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/textio"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/x/beamx"

	"github.com/tds-learning/tds/tdsnb"
	tdsbeam "github.com/tds-learning/tds/tdsnb/beam"
	"github.com/tds-learning/tds/tdsnb/internal/words"
)

func init() { register.Function1x2(toJSON) }

func toJSON(result tdsbeam.Result) (string, error) {
	line, err := json.Marshal(result)
	return string(line), err
}

func main() {
	j := declareFlags()
	flag.Parse()
	beam.Init() // on a worker, this never returns
	if err := j.run(context.Background(), flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "tdsnb-beam:", words.Printable(err.Error()))
		os.Exit(2)
	}
}

func (j *job) run(ctx context.Context, files []string) error {
	if j.model == "" || j.output == "" {
		return errors.New("give --model, --output, and then the files to test")
	}
	if err := j.checkOutput(ctx, files); err != nil {
		return err
	}
	model, err := tdsnb.Load(j.model)
	if err != nil {
		return err
	}
	j.batch.Files, j.options = files, append(j.options, tdsnb.WithSeed(j.seed))
	if j.noLabels {
		j.options = append(j.options, tdsnb.WithoutLabels())
	}
	if j.randomLabels {
		j.options = append(j.options, tdsnb.WithRandomLabels())
	}
	pipeline, s := beam.NewPipelineWithRoot()
	results, err := tdsbeam.Test(s, model, j.batch, j.options...)
	if err != nil {
		return err
	}
	return withDraft(j.output, func(path string) error {
		textio.Write(s, path, beam.ParDo(s, toJSON, results))
		return cause(beamx.Run(ctx, pipeline))
	})
}

// cause drops the plan of the failed stage, which Beam puts before a step's own error, and logs too.
func cause(err error) error {
	if err != nil {
		if _, own, found := strings.Cut(err.Error(), "] failed:\n"); found {
			return errors.New(own)
		}
	}
	return err
}
