package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Work is timed for at least briefTime, and at least fewestRuns times unless that takes longTime.
const (
	fewestRuns          = 5
	briefTime, longTime = 500 * time.Millisecond, 1500 * time.Millisecond
)

// timings holds the times of one piece of work.
type timings struct {
	times []time.Duration
	spent time.Duration
}

func (t *timings) needsMore() bool {
	return t.spent < briefTime || len(t.times) < fewestRuns && t.spent < longTime
}

func (t *timings) add(work func() error) error {
	start := time.Now()
	err := work()
	took := time.Since(start)
	t.times, t.spent = append(t.times, took), t.spent+took
	return err
}

// median takes the lower of two in the middle.
func (t *timings) median() time.Duration {
	return slices.Sorted(slices.Values(t.times))[(len(t.times)-1)/2]
}

// timeOften returns the median time of work.
func timeOften(work func() error) (time.Duration, error) {
	var t timings
	for t.needsMore() {
		if err := t.add(work); err != nil {
			return 0, err
		}
	}
	return t.median(), nil
}

// process is a command that makes a new file or, if out ends in a slash, fills an empty folder.
type process struct {
	command []string
	out     string
	timings
	peak int64 // bytes
}

// warm runs the process once, for its peak memory. That comes from GNU time, because Linux would
// count this program's own peak into its child's.
func (p *process) warm() error {
	var report []byte
	timed, err := p.prepare(append([]string{"time", "-f", "\n%M"}, p.command...))
	if err == nil {
		err = p.add(func() (err error) {
			report, err = timed.CombinedOutput()
			return err
		})
	}
	if err != nil {
		return fmt.Errorf("time %s: %w: %s", p.command, err, report)
	}
	if p.spent < longTime { // or else it is too slow for warming to matter
		p.timings = timings{}
	}
	fields := strings.Fields(string(report))
	kibibytes, err := strconv.ParseInt(fields[len(fields)-1], 10, 64)
	p.peak = kibibytes << 10
	return err
}

// prepare clears the output. The command runs beside it, where there is no config file.
func (p *process) prepare(command []string) (*exec.Cmd, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = filepath.Dir(filepath.Clean(p.out))
	if err := os.RemoveAll(p.out); err != nil || !isFolder(p.out) {
		return cmd, err
	}
	return cmd, os.Mkdir(p.out, 0o777)
}

func isFolder(path string) bool { return strings.HasSuffix(path, "/") }

// takeTurns times warm processes. They take turns, so that a busy spell slows them alike.
func takeTurns(processes ...*process) error {
	for slices.ContainsFunc(processes, (*process).needsMore) {
		for _, p := range processes {
			if !p.needsMore() {
				continue
			}
			cmd, err := p.prepare(p.command)
			if err == nil {
				err = p.add(cmd.Run)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", p.command, err)
			}
		}
	}
	return nil
}

func (p *process) String() string { return milliseconds(p.median()) + " ms, " + megabytes(p.peak) }

// milliseconds gives about three digits.
func milliseconds(d time.Duration) string {
	ms := 1e3 * d.Seconds()
	return strconv.FormatFloat(ms, 'f', min(3, max(0, 2-int(math.Floor(math.Log10(ms))))), 64)
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }
