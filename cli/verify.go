package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/meshexport/meshexport/cli/internal/verify"
	"github.com/meshexport/meshexport/device"
	"github.com/meshexport/meshexport/importer/smpl"
	"github.com/meshexport/meshexport/manifest"
	"github.com/meshexport/meshexport/mesh"
)

// The most vertices in verify's large batch.
const (
	verifyOnGPU      = 1 << 22
	verifyOnEmulator = 1 << 18
)

func (a *app) verifyCommand() *cobra.Command {
	var motion string
	cmd := &cobra.Command{
		Use:   "verify MODEL [MODULE.ptx]",
		Short: "Run a module's kernels, and compare them with the CPU path",
		Long: `Verify runs a module's kernels over the rest pose, clips, loops, cross-fades and random poses,
and compares every output with posing the model on the CPU. With no module, it compiles one.`,
		Example: `  meshexport verify hero.glb hero.ptx
  meshexport verify --skinning dqs --precision f16 hero.glb`,
		Args: needs(1, 2),
		RunE: a.configured(func(ctx context.Context, args []string) error { return a.verify(ctx, args, motion) }),
	}
	cmd.Flags().StringVar(&motion, "motion", "", "give a body model the motion in this `file` as its clip")
	a.settings.addTo(cmd, []string{"device"}, loadFlags, moduleFlags, []string{"quiet"})
	return cmd
}

func (a *app) verify(ctx context.Context, args []string, motionPath string) error {
	modelPath, subject := args[0], args[len(args)-1]
	var text []byte
	if len(args) == 2 {
		var m *manifest.Manifest
		var err error
		if text, m, err = readModule(subject); err != nil {
			return err
		}
		body := bodyLayout(m)
		a.settings.load.Betas, a.settings.load.Expressions = cmp.Or(body.Betas, -1), cmp.Or(body.Expressions, -1)
	}
	model, err := a.loadModel(modelPath)
	if err == nil && motionPath != "" {
		var motion *smpl.Motion
		if motion, err = smpl.LoadMotion(motionPath, a.warner(motionPath)); err == nil {
			model, err = smpl.Animate(model, motion)
		}
	}
	if err != nil {
		return err
	}
	rig, err := mesh.NewRig(model)
	if err == nil && text == nil {
		text, err = a.compile(ctx, model)
	}
	if err != nil {
		return inFile(modelPath, err)
	}

	return a.withModule(subject, text, func(d *device.Device, module *device.Module) error {
		limit := verifyOnGPU
		if d.Info().Emulated {
			limit = verifyOnEmulator
		}
		checks, err := verify.Run(rig, module, limit)
		if err != nil {
			return err
		}
		return a.printChecks(checks, d.String())
	})
}

// printChecks returns the first fault, if there is one.
func (a *app) printChecks(checks []verify.Check, where string) error {
	t := newTable(a.stdout)
	t.row("case", "entry", "instances", "output", "error, of the tolerance")
	for _, c := range checks {
		verdict := fmt.Sprintf("%.0f%%", 100*c.Worst)
		if c.Fault != "" {
			verdict = "FAILED: " + c.Fault
		}
		t.row(c.Case, c.Entry, c.Instances, c.Output, verdict)
	}
	failed := slices.IndexFunc(checks, func(c verify.Check) bool { return c.Fault != "" })
	if failed < 0 {
		t.heading(fmt.Sprintf("ok: all %d checks pass on %s", len(checks), where))
	}
	if err := t.Flush(); err != nil || failed < 0 {
		return err
	}
	return fmt.Errorf("%s, on %s: %s", checks[failed].Case, where, checks[failed].Fault)
}
