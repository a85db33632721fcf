package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/meshexport/meshexport"
)

// exportFlags holds the flags that describe one run, and so have no config key.
type exportFlags struct {
	output, filesFrom, report string
	normals, joints           string
	motions                   []string
	force, dryRun             bool
	shard                     shard
}

func (a *app) exportCommand() *cobra.Command {
	var flags exportFlags
	cmd := &cobra.Command{
		Use:   "meshexport [flags] INPUT...",
		Short: "Convert rigged models, and compile them into CUDA kernels",
		Long: `meshexport converts rigged models, and compiles them into CUDA kernels that pose them.

An INPUT is a file, a folder to search, or a glob, in which ** crosses folders. It reads glTF,
GLB, VRM, OBJ, PLY, STL and SMPL-family body models. 'meshexport formats' lists what it writes.`,
		Example: `  meshexport hero.glb                              compile hero.ptx
  meshexport -o hero.usdz hero.glb                 convert one file
  meshexport -f obj --clip walk --fps 30 hero.glb  write a numbered sequence of poses
  meshexport -f ptx,glb -o out/ models/            convert a tree, redoing only what changed
  meshexport -f glb --motion amass/ -o out/ smplx.npz`,
		Args: cobra.ArbitraryArgs,
		RunE: a.configured(func(ctx context.Context, args []string) error { return a.export(ctx, args, flags) }),
	}
	f := cmd.Flags()
	a.settings.addTo(cmd, []string{"format"})
	f.StringVarP(&flags.output, "output", "o", "", "write to this `path`: a file, a folder/ or - for stdout (default: the current folder)")
	f.BoolVar(&flags.force, "force", false, "export everything, over any file but an input")
	a.settings.addTo(cmd, loadFlags)
	f.StringArrayVar(&flags.motions, "motion", nil, "move a body model by the motion in this `path`, or by each in a folder or glob")
	a.settings.addTo(cmd, momentFlags)
	f.StringVar(&flags.normals, "normals", "", "write the posed normals, [N][V][3], to this .npy `file`")
	f.StringVar(&flags.joints, "joints", "", "write the posed joints' positions, [N][J][3], to this .npy `file`")
	a.settings.addTo(cmd, staticFlags, moduleFlags)
	f.StringVar(&flags.filesFrom, "files-from", "", "read more inputs from this `file`, one a line, or - for stdin")
	f.Var(&flags.shard, "shard", "do only part `I/N` of the batch, counting from 0")
	f.BoolVarP(&flags.dryRun, "dry-run", "n", false, "list what would be written, and write nothing")
	f.StringVar(&flags.report, "report", "", "write a JSON line for each input to this `file`, or - for stdout")
	a.settings.addTo(cmd, []string{"workers", "memory", "quiet"})
	return cmd
}

func (a *app) export(ctx context.Context, args []string, flags exportFlags) error {
	jobs, err := a.jobs(args, flags)
	if err != nil {
		return usageError{err}
	}
	report, err := a.openReport(flags.report)
	if err != nil {
		return usageError{err}
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	for i := 0; i < len(jobs) && err == nil; i++ {
		err = a.runJob(ctx, jobs[i], report, flags.report != "-")
	}
	if reportErr := report.close(); reportErr != nil {
		return reportErr
	}
	return err
}

func (a *app) runJob(ctx context.Context, job meshexport.Job, report *report, listPlan bool) error {
	progress := a.newProgress(job, listPlan)
	job.Report = func(r meshexport.Result, s meshexport.Summary) {
		report.add(r)
		if errors.Is(r.Err, fs.ErrNotExist) {
			r.Err = fmt.Errorf("%w%s", r.Err, a.guessIntent(job, r.Input))
		}
		progress.add(r, s)
	}
	summary, err := meshexport.Batch(ctx, job)
	if err != nil && ctx.Err() == nil {
		return usageError{err}
	}
	progress.finish(summary)
	if err == nil && summary.Failed > 0 {
		return errReported
	}
	return err
}

// guessIntent returns a hint for an argument that names no file, if it looks like a usual slip.
func (a *app) guessIntent(job meshexport.Job, arg string) string {
	if _, err := os.Lstat(arg); err == nil || len(job.Inputs) < 2 {
		return ""
	}
	if arg == job.Inputs[0] && arg == filepath.Base(arg) && filepath.Ext(arg) == "" {
		return "; nor is it a command, which 'meshexport --help' lists"
	}
	if _, err := a.formats.ForPath(arg); err == nil && len(job.Inputs) == 2 && arg == job.Inputs[1] && job.Output == "" {
		return "; to write it, put -o before it"
	}
	return ""
}
