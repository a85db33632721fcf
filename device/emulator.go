package device

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"sync"
	"time"

	"github.com/meshexport/meshexport/ptx/emu"
)

// emulator is the backend on package emu. It finishes each piece of work before it returns, so
// every stream is the same.
type emulator struct {
	machine *emu.Machine

	mu     sync.Mutex
	counts emu.Counts
}

func newEmulator() (*emulator, Info) {
	return &emulator{machine: emu.New()}, Info{Name: "the emulator", Multiprocessors: 1, Emulated: true}
}

func (e *emulator) alloc(size int) (uint64, error) {
	addr, err := e.machine.Alloc(size)
	if errors.Is(err, emu.ErrOutOfMemory) {
		return 0, ErrOutOfMemory
	}
	return addr, err
}

func (e *emulator) free(addr uint64) error { return e.machine.Free(addr) }

func (e *emulator) upload(_ uintptr, addr uint64, src []byte) error {
	return e.machine.Write(addr, src)
}

func (e *emulator) download(_ uintptr, dst []byte, addr uint64) error {
	return e.machine.Read(addr, dst)
}

func (e *emulator) fill(_ uintptr, addr uint64, word uint32, words int) error {
	return e.machine.Write(addr, bytes.Repeat(binary.LittleEndian.AppendUint32(nil, word), words))
}

func (*emulator) enter() error                { return nil }
func (*emulator) leave() error                { return nil }
func (*emulator) newStream() (uintptr, error) { return 0, nil }
func (*emulator) closeStream(uintptr) error   { return nil }
func (*emulator) synchronize(uintptr) error   { return nil }
func (*emulator) synchronizeAll() error       { return nil }
func (*emulator) close() error                { return nil }

func (*emulator) time(_ uintptr, times []time.Duration, work func() error) error {
	for i := range times {
		start := time.Now()
		if err := work(); err != nil {
			return err
		}
		times[i] = time.Since(start)
	}
	return nil
}

type emulatedTexture struct {
	machine          *emu.Machine
	texels           []byte
	texture, surface uint64
}

func (e *emulator) newTexture(f TextureFormat) (backendTexture, error) {
	rowBytes, rows := f.size()
	t := &emulatedTexture{machine: e.machine, texels: make([]byte, rowBytes*rows)}
	array := emu.Array{Width: f.Width, Height: f.Height, Depth: f.Depth, Format: f.Type, Channels: f.Channels, Data: t.texels}
	var err error
	if t.texture, err = e.machine.NewTexture(array, f.Sampler); err != nil {
		return nil, err
	}
	if t.surface, err = e.machine.NewSurface(array); err != nil {
		return nil, cmp.Or(err, e.machine.Destroy(t.texture))
	}
	return t, nil
}

func (t *emulatedTexture) handles() (texture, surface uint64) { return t.texture, t.surface }

func (t *emulatedTexture) upload(texels []byte) error {
	copy(t.texels, texels)
	return nil
}

func (t *emulatedTexture) download(texels []byte) error {
	copy(texels, t.texels)
	return nil
}

func (t *emulatedTexture) close() error {
	return cmp.Or(t.machine.Destroy(t.texture), t.machine.Destroy(t.surface))
}
