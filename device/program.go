package device

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"sync"
)

var errNotFound = errors.New("not found")

// Program is PTX that has been compiled for a device.
type Program struct {
	code    *resource
	backend backendProgram

	mu      sync.Mutex
	kernels map[string]*Kernel
}

// Compile compiles any PTX text and loads it. An error includes the compiler's log.
func (d *Device) Compile(text []byte) (*Program, error) {
	text = bytes.TrimPrefix(text, []byte("\uFEFF")) // an editor's byte order mark, which the driver refuses
	p := &Program{kernels: map[string]*Kernel{}}
	err := d.do(func() (err error) {
		if p.backend, err = d.backend.compile(text); err == nil {
			p.code = d.own("module", p.backend.close)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("loading on %s: %w", d, err)
	}
	return p, nil
}

// Close waits for the device's work, and unloads the program.
func (p *Program) Close() error { return p.code.close() }

// Global returns the memory of a .global variable. It lasts as long as the program.
func (p *Program) Global(name string) (*Buffer, error) {
	b := &Buffer{memory: p.code, global: true}
	err := p.code.do(func() (err error) {
		b.addr, b.size, err = p.backend.global(name)
		return err
	})
	if err != nil {
		return nil, lookupError("global", name, err)
	}
	return b, nil
}

// Kernel looks up a kernel by name.
func (p *Program) Kernel(name string) (*Kernel, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if k := p.kernels[name]; k != nil {
		return k, nil
	}
	k := &Kernel{code: p.code, name: name}
	err := p.code.do(func() (err error) {
		k.backend, k.info, err = p.backend.kernel(name)
		return err
	})
	if err != nil {
		return nil, lookupError("kernel", name, err)
	}
	p.kernels[name] = k
	return k, nil
}

func lookupError(kind, name string, err error) error {
	if errors.Is(err, errNotFound) {
		return fmt.Errorf("the module has no %s %q", kind, name)
	}
	return fmt.Errorf("%s %q: %w", kind, name, err)
}

// Kernel is one of a program's entry functions.
type Kernel struct {
	code    *resource
	name    string
	info    KernelInfo
	backend backendKernel
}

// KernelInfo is what the driver's compiler made of a kernel. The emulator leaves it zero.
type KernelInfo struct {
	Registers   int // for each thread
	LocalBytes  int // for each thread: spills and local arrays
	SharedBytes int // static, for each block
}

// Info describes the compiled kernel.
func (k *Kernel) Info() KernelInfo { return k.info }

// Dim is the extent of a grid or a block. A Y or Z of zero means 1.
type Dim struct{ X, Y, Z int }

// Shape is the geometry of a launch.
type Shape struct {
	Grid, Block Dim
	SharedBytes int // dynamic; more than 48 KiB needs no opting in
}

// Launch queues the kernel on a stream. Each argument is a *Buffer, nil for a null pointer, or a
// number of the parameter's size, such as a uint32 or a float32. An empty grid does nothing.
func (k *Kernel) Launch(s *Stream, shape Shape, args ...any) error {
	params := make([]param, len(args))
	for i, arg := range args {
		p, err := k.param(arg)
		if err != nil {
			return fmt.Errorf("kernel %q: argument %d: %w", k.name, i, err)
		}
		params[i] = p
	}
	if err := s.queue.usableOn(k.code.device); err != nil {
		return err
	}
	return k.code.device.do(func() error { return k.launch(s, shape, params) })
}

// launch is for a caller that is within do, and has checked the stream.
func (k *Kernel) launch(s *Stream, shape Shape, params []param) error {
	for _, d := range []*Dim{&shape.Grid, &shape.Block} {
		if min(d.X, d.Y, d.Z, shape.SharedBytes) < 0 || max(d.X, d.Y, d.Z, shape.SharedBytes) > math.MaxInt32 {
			return fmt.Errorf("kernel %q: the launch %+v is out of range", k.name, shape)
		}
		d.Y, d.Z = max(d.Y, 1), max(d.Z, 1)
	}
	err := k.code.usableOn(s.queue.device)
	if err == nil && shape.Grid.X > 0 {
		err = k.backend.launch(s.handle, shape, params)
	}
	if err != nil {
		return fmt.Errorf("kernel %q: %w", k.name, err)
	}
	return nil
}

// param is the value of a kernel's parameter.
type param struct {
	bits uint64
	size int
}

func pointer(addr uint64) param { return param{addr, 8} }

func (k *Kernel) param(arg any) (param, error) {
	if b, ok := arg.(*Buffer); ok && b != nil {
		return pointer(b.addr), b.memory.usableOn(k.code.device)
	} else if ok || arg == nil {
		return pointer(0), nil
	}
	switch v := reflect.ValueOf(arg); v.Kind() {
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return param{uint64(v.Int()), int(v.Type().Size())}, nil
	case reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return param{v.Uint(), int(v.Type().Size())}, nil
	case reflect.Float32:
		return param{uint64(math.Float32bits(float32(v.Float()))), 4}, nil
	case reflect.Float64:
		return param{math.Float64bits(v.Float()), 8}, nil
	}
	return param{}, fmt.Errorf("got %T, want a *Buffer or a fixed-size number such as uint32", arg)
}
