package device

import (
	"cmp"
	"fmt"
	"runtime"
	"time"
	"unsafe"
)

// Values of CUdevice_attribute.
const (
	attributeMultiprocessors = 16
	attributeMajor           = 75
	attributeMinor           = 76
)

// gpu is the backend on the CUDA driver.
type gpu struct {
	*driver
	device  int32
	context uintptr
}

func openGPU(ordinal int) (*gpu, Info, error) {
	d, err := loadDriver()
	if err != nil {
		return nil, Info{}, err
	}
	var count int32
	if err := d.call("cuDeviceGetCount", uintptr(unsafe.Pointer(&count))); err != nil {
		return nil, Info{}, err
	}
	if ordinal < 0 || ordinal >= int(count) {
		return nil, Info{}, fmt.Errorf("%w numbered %d: the driver sees %d", ErrNoGPU, ordinal, count)
	}
	g := &gpu{driver: d}
	if err := d.call("cuDeviceGet", uintptr(unsafe.Pointer(&g.device)), uintptr(ordinal)); err != nil {
		return nil, Info{}, err
	}
	info, err := g.describe()
	if err != nil {
		return nil, Info{}, err
	}
	return g, info, d.call("cuDevicePrimaryCtxRetain", uintptr(unsafe.Pointer(&g.context)), uintptr(g.device))
}

func (g *gpu) describe() (info Info, err error) {
	for attribute, field := range map[uintptr]*int{
		attributeMultiprocessors: &info.Multiprocessors,
		attributeMajor:           &info.Major,
		attributeMinor:           &info.Minor,
	} {
		var value int32
		if err := g.call("cuDeviceGetAttribute", uintptr(unsafe.Pointer(&value)), attribute, uintptr(g.device)); err != nil {
			return Info{}, err
		}
		*field = int(value)
	}
	var name [256]byte
	err = g.call("cuDeviceGetName", uintptr(unsafe.Pointer(&name)), uintptr(len(name)-1), uintptr(g.device))
	info.Name = goString(&name[0])
	return info, err
}

// enter makes the GPU's context current. That is a thread's state, so the goroutine stays on its
// thread until leave, which restores it for any other CUDA code in the process.
func (g *gpu) enter() error {
	runtime.LockOSThread()
	err := g.call("cuCtxPushCurrent_v2", g.context)
	if err != nil {
		runtime.UnlockOSThread()
	}
	return err
}

func (g *gpu) leave() error {
	defer runtime.UnlockOSThread()
	var popped uintptr
	return g.call("cuCtxPopCurrent_v2", uintptr(unsafe.Pointer(&popped)))
}

func (g *gpu) close() error {
	return g.call("cuDevicePrimaryCtxRelease_v2", uintptr(g.device))
}

func (g *gpu) alloc(size int) (addr uint64, err error) {
	err = g.call("cuMemAlloc_v2", uintptr(unsafe.Pointer(&addr)), uintptr(size))
	return addr, err
}

func (g *gpu) free(addr uint64) error { return g.call("cuMemFree_v2", uintptr(addr)) }

func (g *gpu) upload(stream uintptr, addr uint64, src []byte) error {
	return g.call("cuMemcpyHtoDAsync_v2", uintptr(addr), uintptr(unsafe.Pointer(&src[0])), uintptr(len(src)), stream)
}

func (g *gpu) download(stream uintptr, dst []byte, addr uint64) error {
	return g.call("cuMemcpyDtoHAsync_v2", uintptr(unsafe.Pointer(&dst[0])), uintptr(addr), uintptr(len(dst)), stream)
}

func (g *gpu) fill(stream uintptr, addr uint64, word uint32, words int) error {
	return g.call("cuMemsetD32Async", uintptr(addr), uintptr(word), uintptr(words), stream)
}

func (g *gpu) newStream() (stream uintptr, err error) {
	const orderedWithDefaultStream = 0 // CU_STREAM_DEFAULT
	err = g.call("cuStreamCreate", uintptr(unsafe.Pointer(&stream)), orderedWithDefaultStream)
	return stream, err
}

func (g *gpu) closeStream(stream uintptr) error { return g.call("cuStreamDestroy_v2", stream) }
func (g *gpu) synchronize(stream uintptr) error { return g.call("cuStreamSynchronize", stream) }
func (g *gpu) synchronizeAll() error            { return g.call("cuCtxSynchronize") }

// time queues every run before it waits, so that the GPU is not left idle between them.
func (g *gpu) time(stream uintptr, times []time.Duration, work func() error) (err error) {
	events := make([]uintptr, len(times)+1)
	for i := range events {
		if err := g.call("cuEventCreate", uintptr(unsafe.Pointer(&events[i])), 0); err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, g.call("cuEventDestroy_v2", events[i])) }()
	}
	for i, event := range events {
		if i > 0 {
			if err := work(); err != nil {
				return err
			}
		}
		if err := g.call("cuEventRecord", event, stream); err != nil {
			return err
		}
	}
	if err := g.synchronize(stream); err != nil {
		return err
	}
	for i := range times {
		var ms float32
		if err := g.call("cuEventElapsedTime", uintptr(unsafe.Pointer(&ms)), events[i], events[i+1]); err != nil {
			return err
		}
		times[i] = time.Duration(float64(ms) * float64(time.Millisecond))
	}
	return nil
}
