package suite

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// Row is one measurement. Rows with one part and model are of methods that do the same work, and
// the peers' come after ours.
type Row struct {
	Device    string `json:"device"`
	Part      string `json:"part"`
	Model     string `json:"model"`
	Method    string `json:"method"`
	Ours      bool   `json:"ours,omitempty"`
	Instances int    `json:"instances,omitempty"`

	// Seconds is the time of the work, and Ceiling that of only writing as much output.
	Seconds float64 `json:"seconds"`
	Ceiling float64 `json:"ceiling,omitempty"`
}

// Report prints Markdown tables a line at a time, and keeps their measurements as JSON.
type Report struct {
	Device       string
	Tables, Rows io.Writer

	Failures int
	err      error
}

// Table starts a table.
func (r *Report) Table(title string, columns ...string) {
	fmt.Fprintf(r.Tables, "\n%s, on %s:\n\n", title, r.Device)
	r.Line(columns...)
	fmt.Fprintf(r.Tables, "|---|%s\n", strings.Repeat("--:|", len(columns)-1))
}

// Line prints a line of the table.
func (r *Report) Line(cells ...string) { fmt.Fprintf(r.Tables, "| %s |\n", strings.Join(cells, " | ")) }

// Fail prints why a line has no figures.
func (r *Report) Fail(label string, err error) {
	r.Failures++
	r.Line(label, "FAILED: "+strings.Join(strings.Fields(err.Error()), " "))
}

// Record keeps a measurement.
func (r *Report) Record(row Row) {
	row.Device = r.Device
	r.err = cmp.Or(r.err, json.NewEncoder(r.Rows).Encode(row))
}

// Err returns an error if any line failed or any measurement was lost.
func (r *Report) Err() error {
	if r.Failures > 0 {
		return fmt.Errorf("failed lines: %d", r.Failures)
	}
	return r.err
}
