// Command experiment measures both published algorithms on the paper's four
// classes of networks, and prints the tables of docs/experiments.md. It exits
// with status 1 if a target is missed.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
)

func main() {
	trials := flag.Int("trials", 100, "teachers for each class and algorithm")
	seed := flag.Uint64("seed", 10_000, "seed of the first trial; the settings were chosen on lower ones")
	flag.Parse()
	if err := run(os.Stdout, *trials, *seed); err != nil {
		fmt.Fprintln(os.Stderr, "experiment:", err)
		os.Exit(1)
	}
}

func run(w io.Writer, trials int, seed uint64) error {
	if trials < 1 {
		return fmt.Errorf("-trials is %d, and must be at least 1", trials)
	}
	var studies []study
	var missed []error
	for i, d := range designs() {
		// The decisions ignore labels, so a shared seed would repeat them across classes.
		s, err := d.study(shifts(), trials, seed+uint64(i)<<32)
		if err != nil {
			return err
		}
		studies, missed = append(studies, s), append(missed, s.missed())
	}
	_, err := io.WriteString(w, report(studies))
	return errors.Join(append(missed, err)...)
}
