package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/lullops/lull/bench/report"
)

// fullSize is the number of objects that the targets speak of.
const fullSize = 1000

// options are the command line.
type options struct {
	rows         []row
	rounds, size int
	out, page    string
	binDir       string
	keep         bool

	eso, esoTuned, cartographer peer
	esoCRDs, cartographerCRDs   [][]byte
}

func parseFlags(args []string, usage io.Writer) (o options, err error) {
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(usage)
	names := flags.String("rows", rowNames(), "the `rows` to run, or none to report on -out as it is")
	flags.IntVar(&o.rounds, "rounds", 0, "how often to run each row (default: each row's own number)")
	flags.IntVar(&o.size, "size", fullSize, "the number of objects that stands for 1,000; any other makes the run a trial")
	flags.StringVar(&o.out, "out", "", "a JSON `file` of results, in which the rows that are run are replaced")
	flags.StringVar(&o.page, "page", "", "a Markdown `file` whose tables and chart are rewritten from -out")
	flags.StringVar(&o.binDir, "bin", "bin", "the `directory` of the functions' binaries")
	flags.BoolVar(&o.keep, "keep", false, "keep the logs, which otherwise stay only after a failure")
	eso := flags.String("eso", "", "the `command` that starts External Secrets Operator with its defaults")
	esoTuned := flags.String("eso-tuned", "", "the `command` that starts it with 16 workers and no client rate limit to speak of")
	esoVersion := flags.String("eso-version", "unknown", "its `version`, for the record")
	esoCRDs := flags.String("eso-crds", "", "the `directory` of its CRDs, which lull is then given too")
	carto := flags.String("cartographer", "", "the `command` that starts Cartographer with its defaults")
	cartoVersion := flags.String("cartographer-version", "unknown", "its `version`, for the record")
	cartoCRDs := flags.String("cartographer-crds", "", "the `directory` of its CRDs, which lull is then given too")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	switch {
	case flags.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q: put a peer's command in quotes", flags.Arg(0))
	case o.size < 1 || o.rounds < 0:
		return o, errors.New("-size and -rounds must be at least 1")
	case o.page != "" && o.out == "":
		return o, errors.New("-page needs -out, the results that the page shows")
	case cmp.Or(*eso, *esoTuned) != "" && *esoCRDs == "":
		return o, errors.New("-eso and -eso-tuned need -eso-crds: ESO does not start without all its CRDs")
	case *carto != "" && *cartoCRDs == "":
		return o, errors.New("-cartographer needs -cartographer-crds: it does not start without all its CRDs")
	}
	o.eso = peer{name: report.ESO, version: *esoVersion, command: strings.Fields(*eso), slow: true}
	o.esoTuned = peer{name: report.ESOTuned, version: *esoVersion, command: strings.Fields(*esoTuned)}
	// Its last commit fails to watch its runs, and so retries every Runnable for ever.
	o.cartographer = peer{name: report.Cartographer, version: *cartoVersion, command: strings.Fields(*carto), slow: true, restless: true}
	if o.esoCRDs, err = readCRDs(*esoCRDs); err != nil {
		return o, fmt.Errorf("-eso-crds: %w", err)
	}
	if o.cartographerCRDs, err = readCRDs(*cartoCRDs); err != nil {
		return o, fmt.Errorf("-cartographer-crds: %w", err)
	}
	if *names != "none" {
		o.rows, err = selectRows(*names)
	}
	return o, errors.Join(err, o.eso.find(), o.esoTuned.find(), o.cartographer.find())
}
