// Package device loads an exported module and launches it, on an NVIDIA GPU or on the emulator.
//
// Most programs need only [Open], [Device.LoadFile] and [Module.Animate] or [Module.Run]. To keep
// data on the device, make a [Buffer], bind it with [Module.Bind] and launch on a [Stream].
// [Device.Compile] loads any other PTX.
//
// The driver is found at run time, so building needs neither cgo nor the CUDA toolkit. Everything
// here is safe for concurrent use, and closing a Device releases all that was made from it.
package device

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
)

var (
	// ErrNoGPU starts the error given when there is no driver, or no GPU for it to use.
	ErrNoGPU = errors.New("no CUDA GPU")

	// ErrOutOfMemory matches an error caused by a lack of device memory.
	ErrOutOfMemory = errors.New("out of device memory")

	// ErrClosed matches an error caused by using something after its Close, or its device's.
	ErrClosed = errors.New("already closed")
)

// Kind chooses a device.
type Kind string

// The kinds of device.
const (
	Auto     Kind = "auto" // the first GPU, or the emulator if there is none
	GPU      Kind = "gpu"  // the first GPU
	Emulator Kind = "emulator"
)

// Info describes a device.
type Info struct {
	Name            string
	Major, Minor    int // compute capability
	Multiprocessors int
	Emulated        bool
}

// Device is a GPU's primary context, or an emulator.
type Device struct {
	backend backend
	info    Info
	stream  *Stream
	busy    sync.WaitGroup // backend calls in progress

	mu     sync.Mutex
	closed bool
	owned  map[*resource]struct{}
	idle   []*Stream // kept between calls of Module.Run, with their buffers
}

// Open opens a device of the given kind.
func Open(kind Kind) (*Device, error) {
	switch kind {
	case GPU:
		return OpenGPU(0)
	case Emulator:
		return newDevice(newEmulator()), nil
	case Auto:
		d, err := OpenGPU(0)
		if errors.Is(err, ErrNoGPU) {
			return Open(Emulator)
		}
		return d, err
	}
	return nil, fmt.Errorf("unknown device %q: use %s, %s or %s", kind, Auto, GPU, Emulator)
}

// OpenGPU opens a GPU by its CUDA ordinal. It uses the primary context, so addresses and streams
// can be shared with code that uses the CUDA runtime.
func OpenGPU(ordinal int) (*Device, error) {
	gpu, info, err := openGPU(ordinal)
	if err != nil {
		return nil, err
	}
	return newDevice(gpu, info), nil
}

func newDevice(b backend, info Info) *Device {
	d := &Device{backend: b, info: info, owned: map[*resource]struct{}{}}
	d.stream = d.WrapStream(0)
	return d
}

// Info describes the device.
func (d *Device) Info() Info { return d.info }

// String gives the device's name and, for a GPU, its architecture.
func (d *Device) String() string {
	if d.info.Emulated {
		return d.info.Name
	}
	return fmt.Sprintf("%s (sm_%d%d)", d.info.Name, d.info.Major, d.info.Minor)
}

// Synchronize waits for the work on all of the device's streams.
func (d *Device) Synchronize() error {
	return d.do(d.backend.synchronizeAll)
}

// Close waits for the device's work, and releases every buffer, stream, texture and module.
func (d *Device) Close() error {
	d.mu.Lock()
	wasClosed := d.closed
	d.closed = true
	d.mu.Unlock()
	if wasClosed {
		return nil
	}
	d.busy.Wait()

	// A failed kernel makes every later call fail alike, so the first error is the one to keep.
	err := d.within(func() error {
		err := d.backend.synchronizeAll()
		for r := range d.owned {
			err = cmp.Or(err, r.release())
		}
		return err
	})
	return cmp.Or(err, d.backend.close())
}

// do runs backend calls, which Close then waits for.
func (d *Device) do(calls func() error) error {
	d.mu.Lock()
	if d.closed {
		d.mu.Unlock()
		return fmt.Errorf("the device is %w", ErrClosed)
	}
	d.busy.Add(1)
	d.mu.Unlock()
	defer d.busy.Done()
	return d.within(calls)
}

func (d *Device) within(calls func() error) (err error) {
	if err := d.backend.enter(); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, d.backend.leave()) }()
	return calls()
}
