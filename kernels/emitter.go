package kernels

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/meshexport/meshexport/manifest"
	"github.com/meshexport/meshexport/ptx"
)

// emitter builds one kernel, whose parameters are named in the manifest.
type emitter struct {
	*ptx.Builder
	g      *generator
	params map[string]ptx.Value
	thread ptx.Value

	sharedBytes int // allocated so far
}

var scalarTypes = map[manifest.Type]ptx.Type{manifest.F32: ptx.F32, manifest.I32: ptx.S32, manifest.U32: ptx.U32, manifest.U64: ptx.U64}

func (g *generator) paramType(name string) ptx.Type {
	if name == manifest.Instances {
		return ptx.U32
	}
	if scalar := g.Manifest.Scalar(name); scalar != nil {
		return scalarTypes[scalar.Type]
	}
	return ptx.U64 // a buffer's address
}

// kernel adds the kernel that body emits for a launch, and returns the launch. Parameters that
// this rig's manifest lacks are left out, and the count of instances comes first.
func (g *generator) kernel(l manifest.Launch, minBlocks int, body func(e *emitter)) manifest.Launch {
	l.Params = append([]string{manifest.Instances}, g.declared(l.Params...)...)
	err := g.Module.AddKernel(l.Kernel, func(b *ptx.Builder) {
		b.Tune(ptx.Tuning{MaxThreads: [3]int{l.Block}, MinBlocksPerSM: minBlocks})
		e := &emitter{Builder: b, g: g, params: map[string]ptx.Value{}}
		for _, name := range l.Params {
			e.params[name] = b.Param("in_"+name, g.paramType(name))
		}
		e.thread = b.Read(ptx.TidX)
		body(e)
		l.SharedBytes = e.sharedBytes
	})
	g.err = cmp.Or(g.err, err)
	return l
}

// declared returns those of the names that the manifest has as a buffer or a scalar.
func (g *generator) declared(names ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return g.Manifest.Buffer(name) == nil && g.Manifest.Scalar(name) == nil
	})
}

// instances returns N.
func (e *emitter) instances() ptx.Value { return e.params[manifest.Instances] }

// bound returns whether the caller gave the buffer.
func (e *emitter) bound(buffer string) ptx.Value { return e.NotEqual(e.params[buffer], ptx.Int(0)) }

// share returns the address of an instance's share of a buffer.
func (e *emitter) share(buffer string, instance ptx.Value) ptx.Address {
	return e.Index(ptx.At(ptx.Global, e.params[buffer]), instance, int(e.g.Manifest.Buffer(buffer).Bytes(1)))
}

// shareOr is like share, but returns the fallback if the caller did not give the buffer.
func (e *emitter) shareOr(buffer string, instance ptx.Value, fallback ptx.Address) ptx.Address {
	return ptx.At(ptx.Global, e.Select(e.bound(buffer), e.Pointer(e.share(buffer, instance)), e.Pointer(fallback)))
}

// ifBound replaces values with what load reads from the instance's share of a buffer, if the
// caller gave it. It returns variables.
func (e *emitter) ifBound(buffer string, instance ptx.Value, values []ptx.Value, load func(share ptx.Address) []ptx.Value) []ptx.Value {
	values = e.vars(values)
	e.If(e.bound(buffer), func() { e.setAll(values, load(e.share(buffer, instance))) }, ptx.Uni)
	return values
}

func (e *emitter) vars(initial []ptx.Value) []ptx.Value {
	return each(len(initial), func(i int) ptx.Value { return e.Var(initial[i]) })
}

func (e *emitter) setAll(variables, values []ptx.Value) {
	for i := range variables {
		e.Set(variables[i], values[i])
	}
}

// divMod returns the quotient and remainder of a U32 below 2³¹ and a constant. The assembler would
// emit a general division, even for a power of two.
func (e *emitter) divMod(x ptx.Value, by int) (quotient, remainder ptx.Value) {
	shift := bits.Len(uint(by - 1))
	if by == 1<<shift {
		return e.Shr(x, ptx.Int(shift)), e.And(x, ptx.Int(by-1))
	}
	reciprocal := (int64(1)<<(31+shift) + int64(by) - 1) / int64(by)
	quotient = e.Shr(e.Mul(x, ptx.Int(reciprocal), ptx.Hi), ptx.Int(shift-1))
	return quotient, e.Sub(x, e.Mul(quotient, ptx.Int(by)))
}

// floats loads n consecutive numbers that need not be aligned together, and that nothing writes.
func (e *emitter) floats(at ptx.Address, n int) []ptx.Value {
	return each(n, func(i int) ptx.Value { return e.Load(ptx.F32, at.Plus(4*i), ptx.NC) })
}

func (e *emitter) storeFloats(at ptx.Address, values []ptx.Value) {
	for i, x := range values {
		e.Store(at.Plus(4*i), x)
	}
}

// read loads n values that do not change while the kernel uses them.
func (e *emitter) read(t ptx.Type, n int, at ptx.Address) []ptx.Value {
	if at.Space() == ptx.Global {
		return e.LoadVector(t, n, at, ptx.NC)
	}
	return e.LoadVector(t, n, at)
}

// allocate returns that many bytes of the block's shared memory, aligned to a line.
func (e *emitter) allocate(bytes int) ptx.Address {
	at := e.g.shared.Address().Plus(e.sharedBytes)
	e.sharedBytes += roundUp(bytes, lineBytes, 0)
	return at
}

// pipeline calls use for each i from first up to end, with what load read for it depth turns earlier.
// Both are given i as a register plus a constant, and load must be able to read depth elements past
// the end. The count must be a multiple of depth, and the same in all of a warp's lanes.
func (e *emitter) pipeline(first, end ptx.Value, depth int, load func(i ptx.Value, plus int) []ptx.Value, use func(i ptx.Value, plus int, loaded []ptx.Value)) {
	loaded := each(depth, func(d int) []ptx.Value { return e.vars(load(first, d)) })
	e.For(first, end, ptx.Int(depth), func(i ptx.Value) {
		for d := range depth {
			use(i, d, loaded[d])
			e.setAll(loaded[d], load(i, d+depth))
		}
	}, ptx.Uni, ptx.NoUnroll)
}
