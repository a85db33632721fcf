package device

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/x448/float16"
)

// chunkBytes bounds the device memory that one Run holds. It is ample to keep a GPU busy.
const chunkBytes = 256 << 20

// Run runs n instances through an entry, such as "animate", "pose" or "deform", and waits.
//
// Arguments may be Go slices as well as device buffers. Slices pass through the device in chunks,
// so a batch may be far larger than its memory. Runs overlap each other, and come after the work
// queued on the default stream.
func (m *Module) Run(entry string, n int, args Args) error {
	b, err := m.bind(entry, n, args)
	if err != nil {
		return err
	}
	d := m.code.device
	s, err := d.takeStream()
	if err != nil {
		return err
	}
	defer d.returnStream(s)
	if err := d.do(func() error { return (&batch{m, b, s}).run(n) }); err != nil {
		return fmt.Errorf("%s: %w", entry, err)
	}
	return nil
}

func (d *Device) takeStream() (*Stream, error) {
	d.mu.Lock()
	if last := len(d.idle) - 1; last >= 0 {
		s := d.idle[last]
		d.idle = d.idle[:last]
		d.mu.Unlock()
		return s, nil
	}
	d.mu.Unlock()
	return d.NewStream()
}

// returnStream keeps a few streams, so that a burst of Runs does not hold memory for good.
func (d *Device) returnStream(s *Stream) {
	const maxIdle = 4
	d.mu.Lock()
	keep := len(d.idle) < maxIdle
	if keep {
		d.idle = append(d.idle, s)
	}
	d.mu.Unlock()
	if !keep {
		s.Close()
	}
}

// batch is one Run, on a stream that nothing else is using.
type batch struct {
	module *Module
	binding
	stream *Stream
}

func (b *batch) run(n int) error {
	step, chunk := b.chunkSize()
	for first := 0; first < n; {
		count := min(chunk, n-first)
		switch err := b.runChunk(first, count); {
		case errors.Is(err, ErrOutOfMemory) && count > step:
			chunk = max(count/2/step, 1) * step
			if err := b.stream.dropScratch(); err != nil {
				return err
			}
		case err != nil:
			return err
		default:
			first += count
		}
	}
	return nil
}

// chunkSize returns how many instances to run at once, and the step that any chunk must be a
// multiple of for the caller's device buffers to stay aligned.
func (b *batch) chunkSize() (step, chunk int) {
	step, held := 1, 1
	for _, a := range b.arrays {
		switch {
		case a.spec.Shared:
		case a.buffer == nil:
			held += int(a.spec.Bytes(1))
		default:
			for a.spec.Bytes(step)%int64(a.spec.Align) != 0 {
				step *= 2
			}
		}
	}
	for _, name := range b.entry.Scratch {
		held += int(b.module.Manifest.Buffer(name).Bytes(1))
	}
	return step, max(chunkBytes/held/step, 1) * step
}

// runChunk queues a chunk's uploads, launches and downloads, and then waits once for them all.
func (b *batch) runChunk(first, count int) error {
	chunk := b.binding
	chunk.arrays = slices.Clone(b.arrays)
	for i := range chunk.arrays {
		if err := chunk.arrays[i].narrow(first, count, b.stream); err != nil {
			return err
		}
	}
	call, err := b.module.plan(chunk, count)
	if err != nil {
		return err
	}
	// Even after an error, no copy may outlast the caller's slices.
	defer runtime.KeepAlive(chunk.arrays)
	if err := cmp.Or(b.queue(call), call.device.backend.synchronize(b.stream.handle)); err != nil {
		return err
	}
	for _, a := range chunk.arrays {
		if a.widen {
			widen(a.slice)
		}
	}
	return nil
}

// narrow cuts an array down to some of its instances. A slice gets device memory from the stream.
func (a *array) narrow(first, count int, s *Stream) (err error) {
	start, size := 0, int(a.spec.Bytes(count))
	if !a.spec.Shared {
		start = int(a.spec.Bytes(first))
	}
	switch {
	case a.buffer != nil:
		a.buffer = a.buffer.Slice(start, start+size)
		return nil
	case a.widen:
		a.slice = a.slice[2*start:][:2*size]
	default:
		a.slice = a.slice[start:][:size]
	}
	a.buffer, err = s.scratchFor(a.spec.Name, size)
	return err
}

func (b *batch) queue(call *Call) error {
	backend, stream := call.device.backend, b.stream.handle
	for _, a := range call.arrays {
		if a.slice == nil || !a.input {
			continue
		}
		if err := backend.upload(stream, a.buffer.addr, a.slice); err != nil {
			return fmt.Errorf("%q: %w", a.spec.Name, err)
		}
	}
	if err := call.launch(b.stream); err != nil {
		return err
	}
	for _, a := range call.arrays {
		if a.slice == nil || !slices.Contains(b.entry.Outputs, a.spec.Name) {
			continue
		}
		if a.widen {
			a.slice = a.slice[len(a.slice)/2:]
		}
		if err := backend.download(stream, a.slice, a.buffer.addr); err != nil {
			return fmt.Errorf("%q: %w", a.spec.Name, err)
		}
	}
	return nil
}

// widen fills data with float32s from the f16s in its second half, which it never overtakes.
func widen(data []byte) {
	halves := data[len(data)/2:]
	for i := 0; i < len(halves); i += 2 {
		value := float16.Frombits(binary.LittleEndian.Uint16(halves[i:])).Float32()
		binary.LittleEndian.PutUint32(data[2*i:], math.Float32bits(value))
	}
}
