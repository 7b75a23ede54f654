// Command evidence measures how good tdsnb's verdicts are, on the project's own
// datasets and beside per-column tests. It prints the figures in docs/evidence.md, and every mistake.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
)

const (
	docPath     = "docs/evidence.md"
	beginMarker = "<!-- begin figures -->\n"
	endMarker   = "<!-- end figures -->\n"
)

func main() {
	seed := flag.Uint64("seed", 1, "the seed of the splits, the shifts and tdsnb")
	method := flag.String("method", string(tdsnb.Kernel), "kernel or moments")
	write := flag.Bool("write", false, "also replace the figures in "+docPath+"; run from the module's root")
	flag.Parse()
	if err := run(settings{*seed, tdsnb.Method(*method)}, *write); err != nil {
		fmt.Fprintln(os.Stderr, "evidence:", err)
		os.Exit(1)
	}
}

func run(s settings, write bool) error {
	var studies []study
	for _, p := range problems {
		planned, err := p.plan(s.seed)
		if err != nil {
			return err
		}
		studies = append(studies, planned...)
	}
	outcomes, errs := make([][]outcome, len(studies)), make([]error, len(studies))
	parallel.For(len(studies), func(i int) { outcomes[i], errs[i] = studies[i].measure(s) })
	if err := errors.Join(errs...); err != nil {
		return err
	}
	figures, mistakes := report(s, slices.Concat(outcomes...))
	fmt.Print(figures, mistakes)
	if write {
		return replaceFigures(docPath, figures)
	}
	return nil
}

// replaceFigures rewrites what lies between a file's markers.
func replaceFigures(path, figures string) error {
	doc, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	before, rest, _ := strings.Cut(string(doc), beginMarker)
	_, after, ok := strings.Cut(rest, endMarker)
	if !ok {
		return fmt.Errorf("%s needs the line %q, and later %q", path, beginMarker, endMarker)
	}
	return atomic.WriteFile(path, strings.NewReader(before+beginMarker+figures+endMarker+after))
}
