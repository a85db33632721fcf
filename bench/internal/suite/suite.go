// Package suite holds what the benchmark commands share: their flags, their models and their report.
package suite

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// BatchSizes lists the counts of instances at which each feature is timed.
var BatchSizes = []int{1, 64, 4096, 65536}

// Run is one run of a benchmark command.
type Run struct {
	Report

	// Paths holds the models that the user gave, as absolute paths.
	Paths []string

	// Folder is for scratch files.
	Folder string

	parts []string
	only  string
}

// Has reports whether the user asked for a part.
func (r *Run) Has(part string) bool { return slices.Contains(r.parts, part) }

// Wants reports whether the user asked for the input with this name.
func (r *Run) Wants(name string) bool { return strings.Contains(name, r.only) }

// Main reads the command line and calls body. It exits with status 1 if that or any row fails.
func Main(parts []string, body func(*Run) error) {
	r := &Run{Report: Report{Tables: os.Stdout, Rows: io.Discard}}
	chosen := flag.String("parts", strings.Join(parts, ","), "run only these `parts`")
	rowsPath := flag.String("json", "", "also write each measurement to this `file`, as a line of JSON")
	flag.StringVar(&r.only, "only", "", "use only the inputs whose names contain this `text`")
	flag.StringVar(&r.Folder, "keep", "", "keep the generated files in this `folder`")
	flag.Parse()
	log.SetFlags(0)

	r.parts = strings.Split(*chosen, ",")
	for _, part := range r.parts {
		if !slices.Contains(parts, part) {
			log.Fatalf("there is no part %q; the parts are %s", part, strings.Join(parts, ", "))
		}
	}
	if err := r.call(body, *rowsPath); err != nil {
		log.Fatal(err)
	}
}

func (r *Run) call(body func(*Run) error, rowsPath string) (err error) {
	for _, path := range flag.Args() {
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("%w; flags go before the models", err)
		}
		if path, err = filepath.Abs(path); err != nil {
			return err
		}
		r.Paths = append(r.Paths, path)
	}
	if rowsPath != "" {
		rows, err := os.Create(rowsPath)
		if err != nil {
			return err
		}
		defer rows.Close()
		r.Rows = rows
	}
	if r.Folder == "" {
		r.Folder, err = os.MkdirTemp("", "meshexport-bench")
		defer os.RemoveAll(r.Folder)
	} else if r.Folder, err = filepath.Abs(r.Folder); err == nil {
		err = os.MkdirAll(r.Folder, 0o777)
	}
	if err != nil {
		return fmt.Errorf("making a folder: %w", err)
	}
	if err := body(r); err != nil {
		return err
	}
	return r.Err()
}
