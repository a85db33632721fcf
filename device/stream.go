package device

import (
	"cmp"
	"fmt"
	"math/bits"
	"runtime"
	"slices"
	"sync"
	"time"
)

// maxRoundedScratch is the size below which scratch is rounded up to a power of two.
const maxRoundedScratch = 64 << 20

// Stream is a queue of work, which the device does in order. Different streams may overlap.
type Stream struct {
	queue  *resource
	handle uintptr

	// mu keeps one call's launches together, since all calls on the stream share its scratch.
	mu      sync.Mutex
	scratch map[string]*Buffer
	params  []param // of the launch in progress
}

// Stream returns the default stream. Its work waits for that of the streams from NewStream, and
// theirs for it.
func (d *Device) Stream() *Stream { return d.stream }

// NewStream makes a stream.
func (d *Device) NewStream() (*Stream, error) {
	s := &Stream{scratch: map[string]*Buffer{}}
	err := d.do(func() (err error) {
		if s.handle, err = d.backend.newStream(); err == nil {
			s.queue = d.own("stream", func() error { return d.backend.closeStream(s.handle) })
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// WrapStream refers to a CUstream or cudaStream_t that other code made, and will destroy.
func (d *Device) WrapStream(handle uintptr) *Stream {
	return &Stream{queue: d.borrow("stream"), handle: handle, scratch: map[string]*Buffer{}}
}

// Handle returns the stream as a CUstream.
func (s *Stream) Handle() uintptr { return s.handle }

// Upload copies src to the start of dst after the stream's earlier work, and waits for the copy.
// src is a slice of fixed-size numbers, or of arrays of them.
func (s *Stream) Upload(dst *Buffer, src any) error {
	return s.copy(dst, src, func(b backend, data []byte) error { return b.upload(s.handle, dst.addr, data) })
}

// Download fills the slice dst from the start of src, after the stream's earlier work.
func (s *Stream) Download(dst any, src *Buffer) error {
	return s.copy(src, dst, func(b backend, data []byte) error { return b.download(s.handle, data, src.addr) })
}

func (s *Stream) copy(b *Buffer, slice any, transfer func(backend, []byte) error) error {
	data, err := bytesOf(slice)
	if err != nil {
		return err
	}
	if len(data) > b.size {
		return fmt.Errorf("the slice has %d bytes, but the buffer has only %d", len(data), b.size)
	}
	if err := b.memory.usableOn(s.queue.device); err != nil || len(data) == 0 {
		return err
	}
	defer runtime.KeepAlive(data)
	return s.queue.do(func() error {
		backend := s.queue.device.backend
		return cmp.Or(transfer(backend, data), backend.synchronize(s.handle))
	})
}

// Fill queues the setting of every 32-bit word of dst.
func (s *Stream) Fill(dst *Buffer, word uint32) error {
	if dst.addr%4 != 0 || dst.size%4 != 0 {
		return fmt.Errorf("cannot fill %d bytes at %#x: both must be multiples of 4", dst.size, dst.addr)
	}
	if err := dst.memory.usableOn(s.queue.device); err != nil || dst.size == 0 {
		return err
	}
	return s.queue.do(func() error { return s.queue.device.backend.fill(s.handle, dst.addr, word, dst.size/4) })
}

// Synchronize waits for the stream's work, and reports any fault in it.
func (s *Stream) Synchronize() error {
	return s.queue.do(func() error { return s.queue.device.backend.synchronize(s.handle) })
}

// Time returns the median time that the device takes over what work queues on the stream. It calls
// work once to warm up, and then runs times.
func (s *Stream) Time(runs int, work func() error) (time.Duration, error) {
	if runs < 1 {
		return 0, fmt.Errorf("cannot time %d runs", runs)
	}
	times := make([]time.Duration, 1+runs)
	if err := s.queue.do(func() error { return s.queue.device.backend.time(s.handle, times, work) }); err != nil {
		return 0, err
	}
	slices.Sort(times[1:])
	return times[1+runs/2], nil
}

// Close waits for the device's work, and releases the stream and its scratch memory. The default
// stream stays usable.
func (s *Stream) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.dropScratch(); err != nil || s == s.queue.device.stream {
		return err
	}
	return s.queue.close()
}

func (s *Stream) dropScratch() (err error) {
	for _, b := range s.scratch {
		err = cmp.Or(err, b.Close())
	}
	clear(s.scratch)
	return err
}

// scratchFor returns memory of at least this size that only this stream uses. The caller holds mu.
// The emulator always gets a new, exact buffer, so that it sees stale reads and overruns.
func (s *Stream) scratchFor(name string, size int) (*Buffer, error) {
	d := s.queue.device
	if old := s.scratch[name]; old != nil {
		if old.size >= size && !d.info.Emulated {
			return old, nil
		}
		delete(s.scratch, name)
		if err := old.Close(); err != nil {
			return nil, err
		}
	}
	// Growing stalls the device, so a crowd that gains a member each frame should seldom cause it.
	if size < maxRoundedScratch && !d.info.Emulated {
		size = 1 << bits.Len(uint(size-1))
	}
	b, err := d.Alloc(size)
	if err != nil {
		return nil, fmt.Errorf("buffer %q: %w", name, err)
	}
	s.scratch[name] = b
	return b, nil
}
