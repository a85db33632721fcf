package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/meshexport/meshexport/device"
	"github.com/meshexport/meshexport/internal/devicetest"
	"github.com/meshexport/meshexport/ptx"
)

func TestEmulator(t *testing.T) { conform(t, device.Emulator) }

func TestGPU(t *testing.T) { conform(t, device.GPU) }

// probe tests one form, or one behaviour, as part of a kernel.
type probe struct {
	name  string
	shape device.Shape
	emit  func(k *kernel)
}

// threads returns the shape of a launch of n threads along x.
func threads(n int) device.Shape {
	block := min(n, 128)
	return device.Shape{Grid: device.Dim{X: n / block, Y: 1, Z: 1}, Block: device.Dim{X: block, Y: 1, Z: 1}}
}

// probeFor returns the probe of a form. It has no emit if the emulator's own tests cover the form instead.
func probeFor(form *ptx.Form) probe {
	with := func(n int, emit func(*kernel, *ptx.Form)) probe {
		return probe{form.String(), threads(n), func(k *kernel) { emit(k, form) }}
	}
	switch form.Op {
	case ptx.OpTrap, ptx.OpBrkpt: // they would end the GPU's context
		return probe{}
	case ptx.OpLd:
		if form.Space == ptx.Param && form.Type().Size()*form.Vector() > 8 {
			return probe{} // package device passes only numbers
		}
		return with(32, probeLoad)
	case ptx.OpSt:
		return with(32, probeStore)
	case ptx.OpAtom, ptx.OpRed:
		return with(128, probeAtomic)
	case ptx.OpCvta, ptx.OpIsspacep:
		return with(32, probeGeneric)
	case ptx.OpCpAsync, ptx.OpCpAsyncCommit, ptx.OpCpAsyncWait, ptx.OpCpAsyncWaitAll:
		return with(32, probeAsyncCopy)
	case ptx.OpCpBulk, ptx.OpCpBulkCommit, ptx.OpCpBulkWait, ptx.OpFenceProxyAsync:
		return with(32, probeBulkCopy)
	case ptx.OpPrefetch, ptx.OpMembar, ptx.OpFence:
		return with(32, probeHarmless)
	case ptx.OpBarSync, ptx.OpBarArrive, ptx.OpBarWarp:
		return with(128, probeBarrier)
	case ptx.OpBarRed, ptx.OpVote, ptx.OpRedux, ptx.OpActivemask:
		return with(128, probeTally)
	case ptx.OpShfl:
		return with(1024, probeShuffle)
	case ptx.OpMMA:
		return with(32, probeMMA)
	case ptx.OpLdmatrix:
		return with(32, probeLoadMatrix)
	case ptx.OpBra, ptx.OpCall, ptx.OpRet, ptx.OpExit:
		return with(64, probeControl)
	case ptx.OpTex, ptx.OpTld4, ptx.OpTxq, ptx.OpSuq:
		if form.Has(ptx.Dim1) && form.Types[1] == ptx.S32 {
			return probe{} // it reads linear memory, and package device makes only arrays
		}
		return with(imageThreads, probeTexture)
	case ptx.OpSuld, ptx.OpSust, ptx.OpSured:
		return with(imageThreads, probeSurface)
	}
	return with([]int{1: 256, 1024, 2048, 1024}[len(form.Src)], probeArithmetic)
}

// probesFor returns the probes that a target can run, in groups of one shape. Those of textures and
// surfaces go last: were one to fault, a GPU would run nothing after it.
func probesFor(target ptx.Target) [][]probe {
	const perKernel = 48
	var shapes []device.Shape
	byShape := map[device.Shape][]probe{}
	add := func(p probe, oldest ptx.Target) {
		if p.emit == nil || oldest > target {
			return
		}
		if byShape[p.shape] = append(byShape[p.shape], p); len(byShape[p.shape]) == 1 {
			shapes = append(shapes, p.shape)
		}
	}
	for _, s := range ptx.Specials() {
		oldest, _ := s.Needs()
		add(specialProbe(s), oldest)
	}
	for form := range ptx.Forms() {
		oldest, _ := form.Needs()
		add(probeFor(form), oldest)
	}
	for _, p := range samplerProbes() {
		add(p, target)
	}
	images := threads(imageThreads)
	var groups [][]probe
	for _, shape := range append(slices.DeleteFunc(shapes, func(s device.Shape) bool { return s == images }), images) {
		groups = slices.AppendSeq(groups, slices.Chunk(byShape[shape], perKernel))
	}
	return groups
}

func conform(t *testing.T, kind device.Kind) {
	dev := devicetest.Open(t, kind)
	target := ptx.SM90
	if info := dev.Info(); !info.Emulated {
		target = min(target, must(ptx.TargetFor(info.Major, info.Minor)))
	}
	module, kernels := buildModule(dev, target)
	program := must(dev.Compile([]byte(must(module.Text()))))
	var failures report
	results := 0
	for _, k := range kernels {
		if err := k.run(program, &failures); err != nil {
			t.Errorf("%s to %s: %v", k.results[0].name, k.results[len(k.results)-1].name, err)
		}
		results += len(k.results) * k.threads
	}
	t.Logf("checked %d results on %v", results, dev)
	if len(failures) > 0 {
		t.Error(failures)
	}
}

func buildModule(dev *device.Device, target ptx.Target) (*ptx.Module, []*kernel) {
	module, data := ptx.NewModule(target), newPatterns()
	var kernels []*kernel
	for i, probes := range probesFor(target) {
		k := &kernel{name: fmt.Sprint("probes", i), device: dev, shape: probes[0].shape, patterns: data}
		check(module.AddKernel(k.name, func(b *ptx.Builder) { k.build(b, probes) }))
		kernels = append(kernels, k)
	}
	return module, kernels
}

// report collects wrong results. Probes that go wrong in the same way share an entry.
type report []struct {
	names  []string
	detail string
}

func (r *report) add(name, detail string) {
	for i := range *r {
		if entry := &(*r)[i]; entry.detail == detail {
			entry.names = append(entry.names, name)
			return
		}
	}
	*r = append(*r, report{{[]string{name}, detail}}...)
}

func (r report) String() string {
	var text strings.Builder
	for _, entry := range r {
		names := strings.Join(entry.names[:min(len(entry.names), 3)], " ")
		if more := len(entry.names) - 3; more > 0 {
			names += fmt.Sprintf(" and %d more", more)
		}
		fmt.Fprintf(&text, "\n%s: %s", names, entry.detail)
	}
	return text.String()
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
