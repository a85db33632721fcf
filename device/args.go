package device

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/meshexport/meshexport/manifest"
)

// Args binds an entry's inputs and outputs by the names in the manifest.
//
// A buffer is a *Buffer that is large enough or, for [Module.Run], a slice of exactly the right
// length and element type: float32, int32, uint32, uint64, or a 16-bit unsigned type for f16.
// Arrays of those, such as mgl32.Vec3, serve too, and an f16 output can be widened into float32.
// A scalar is any Go number or bool, and a clip may be a name. A nil value is as good as none.
type Args map[string]any

// binding is a call's arguments, checked against the manifest.
type binding struct {
	entry   *manifest.Entry
	arrays  []array
	scalars map[string]param // with the defaults
}

// array is what a caller gave for one of the manifest's buffers.
type array struct {
	spec   *manifest.Buffer
	buffer *Buffer // or nil for a slice
	slice  []byte
	input  bool
	widen  bool // the slice holds float32, and the buffer holds f16
}

// buffer returns the device memory that is bound to a name, or nil.
func (b *binding) buffer(name string) *Buffer {
	for i := range b.arrays {
		if b.arrays[i].spec.Name == name {
			return b.arrays[i].buffer
		}
	}
	return nil
}

func given(value any) bool { return value != nil && value != (*Buffer)(nil) }

func checkInstances(n int) error {
	if n < 0 || n > math.MaxInt32 {
		return fmt.Errorf("cannot run %d instances: the range is 0 to %d", n, math.MaxInt32)
	}
	return nil
}

func (m *Module) bind(entry string, n int, args Args) (b binding, err error) {
	if b.entry, err = m.entry(entry); err != nil {
		return b, err
	}
	if err := checkInstances(n); err != nil {
		return b, err
	}
	if err := checkNames(b.entry, args); err != nil {
		return b, fmt.Errorf("%s: %w", entry, err)
	}

	b.arrays, b.scalars = make([]array, 0, len(args)), make(map[string]param, len(m.Manifest.Scalars))
	for _, s := range m.Manifest.Scalars {
		value := args[s.Name]
		if !given(value) {
			value = s.Default
		}
		if b.scalars[s.Name], err = m.scalar(s, value); err != nil {
			return b, fmt.Errorf("%s: %q: %w", entry, s.Name, err)
		}
	}
	for i := range m.Manifest.Buffers {
		spec := &m.Manifest.Buffers[i]
		value := args[spec.Name]
		if !given(value) {
			continue
		}
		a := array{spec: spec, input: slices.Contains(b.entry.Inputs, spec.Name)}
		if a.buffer, _ = value.(*Buffer); a.buffer != nil {
			err = m.checkBuffer(spec, n, a.buffer)
		} else {
			err = a.setSlice(n, value)
		}
		if err != nil {
			return b, fmt.Errorf("%s: %q: %w", entry, spec.Name, err)
		}
		b.arrays = append(b.arrays, a)
	}
	return b, nil
}

func checkNames(e *manifest.Entry, args Args) error {
	bound := func(name string) bool { return given(args[name]) }
	var unknown []string
	for name, value := range args {
		if given(value) && !slices.Contains(e.Inputs, name) && !slices.Contains(e.Outputs, name) {
			unknown = append(unknown, name)
		}
	}
	if len(unknown) > 0 {
		return fmt.Errorf("unknown name %q: the inputs are %q and the outputs are %q", slices.Min(unknown), e.Inputs, e.Outputs)
	}
	for _, name := range e.Required {
		if !bound(name) {
			return fmt.Errorf("%q is required", name)
		}
	}
	for _, group := range e.Exclusive {
		chosen := slices.DeleteFunc(slices.Clone(group), func(name string) bool { return !bound(name) })
		if len(chosen) > 1 {
			return fmt.Errorf("give only one of %q", chosen)
		}
	}
	if len(e.Outputs) > 0 && !slices.ContainsFunc(e.Outputs, bound) {
		return fmt.Errorf("no output is bound: give at least one of %q", e.Outputs)
	}
	return nil
}

func (m *Module) checkBuffer(spec *manifest.Buffer, n int, b *Buffer) error {
	if want := int(spec.Bytes(n)); b.size < want {
		return fmt.Errorf("the buffer has %d bytes, but %s needs %d", b.size, describe(spec, n), want)
	}
	if b.addr%uint64(spec.Align) != 0 {
		return fmt.Errorf("the address %#x is not a multiple of %d", b.addr, spec.Align)
	}
	return b.memory.usableOn(m.code.device)
}

func (a *array) setSlice(n int, slice any) (err error) {
	spec, size := a.spec, a.spec.Type.Size()
	want := int(spec.Bytes(n)) / size
	if kind := elementKind(slice); !a.input && spec.Type == manifest.F16 && kind == reflect.Float32 {
		a.widen, size = true, 4
	} else if kind != kindOf(spec.Type) {
		return fmt.Errorf("got %T, want []%s or a *Buffer", slice, kindOf(spec.Type))
	}
	if a.slice, err = bytesOf(slice); err == nil && len(a.slice) != want*size {
		return fmt.Errorf("the slice has %d numbers, but %s has %d", len(a.slice)/size, describe(spec, n), want)
	}
	return err
}

func kindOf(t manifest.Type) reflect.Kind {
	switch t {
	case manifest.F16:
		return reflect.Uint16
	case manifest.I32:
		return reflect.Int32
	case manifest.U32:
		return reflect.Uint32
	case manifest.U64:
		return reflect.Uint64
	}
	return reflect.Float32
}

// describe gives a buffer's type and whole shape, such as "f32[64 22 4]".
func describe(spec *manifest.Buffer, n int) string {
	if spec.Shared {
		return fmt.Sprintf("%s%v", spec.Type, spec.Shape)
	}
	return fmt.Sprintf("%s%v", spec.Type, append([]int{n}, spec.Shape...))
}

// scalar converts a value to a scalar's type, which must hold it exactly unless it is a float.
func (m *Module) scalar(s manifest.Scalar, value any) (param, error) {
	var number float64
	switch v := reflect.ValueOf(value); {
	case v.CanUint() && s.Type == manifest.U64:
		return param{v.Uint(), 8}, nil
	case v.CanUint():
		number = float64(v.Uint())
	case v.CanInt():
		number = float64(v.Int())
	case v.CanFloat():
		number = v.Float()
	case v.Kind() == reflect.Bool:
		if v.Bool() {
			number = 1
		}
	case v.Kind() == reflect.String && strings.HasSuffix(s.Name, "clip"):
		clip, err := m.clipIndex(v.String())
		return param{uint64(clip), 4}, err
	default:
		return param{}, fmt.Errorf("got %T, want a number", value)
	}

	switch {
	case !s.Type.Holds(number):
		return param{}, fmt.Errorf("%s cannot hold %v", s.Type, value)
	case s.Type == manifest.F32:
		return param{uint64(math.Float32bits(float32(number))), 4}, nil
	}
	return param{uint64(int64(number)), s.Type.Size()}, nil
}
