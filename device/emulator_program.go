package device

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/meshexport/meshexport/ptx"
	"github.com/meshexport/meshexport/ptx/emu"
)

// Counts returns what the emulator has counted over all launches so far. On a GPU it is zero.
func (d *Device) Counts() emu.Counts {
	e, ok := d.backend.(*emulator)
	if !ok {
		return emu.Counts{}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.counts
}

type emulatedProgram struct {
	emulator *emulator
	source   *ptx.Module
	module   *emu.Module
}

func (e *emulator) compile(text []byte) (backendProgram, error) {
	parsed, err := ptx.Parse(bytes.TrimSuffix(text, []byte{0}))
	if err != nil {
		return nil, err
	}
	module, err := e.machine.Load(parsed)
	return &emulatedProgram{e, parsed, module}, err
}

func (p *emulatedProgram) close() error {
	p.module.Unload()
	return nil
}

func (p *emulatedProgram) global(name string) (uint64, int, error) {
	addr, size, err := p.module.Symbol(name)
	if err != nil {
		return 0, 0, errNotFound
	}
	return addr, size, nil
}

type emulatedKernel struct {
	emulator *emulator
	kernel   *emu.Kernel
}

func (p *emulatedProgram) kernel(name string) (backendKernel, KernelInfo, error) {
	if p.source.Func(name) == nil {
		return nil, KernelInfo{}, errNotFound
	}
	kernel, err := p.module.Kernel(name)
	return &emulatedKernel{p.emulator, kernel}, KernelInfo{}, err
}

func (k *emulatedKernel) launch(_ uintptr, s Shape, params []param) error {
	sizes, values := k.kernel.ParamSizes(), make([]uint64, len(params))
	if len(params) != len(sizes) {
		return fmt.Errorf("got %d arguments, want %d", len(params), len(sizes))
	}
	for i, p := range params {
		if p.size != sizes[i] {
			return fmt.Errorf("argument %d has %d bytes, want %d", i, p.size, sizes[i])
		}
		values[i] = p.bits << (64 - 8*p.size) >> (64 - 8*p.size)
	}
	counts, err := k.kernel.Launch(emu.Dim(s.Grid), emu.Dim(s.Block), s.SharedBytes, values...)
	k.emulator.mu.Lock()
	defer k.emulator.mu.Unlock()
	k.emulator.counts = k.emulator.counts.Add(counts)
	return errors.Unwrap(err) // without the kernel's name, which the caller adds
}
