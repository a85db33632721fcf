package device

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unsafe"
)

// Values of CUjit_option.
const (
	jitErrorLog     = 5
	jitErrorLogSize = 6
)

// Values of CUfunction_attribute.
const (
	functionSharedBytes        = 1
	functionLocalBytes         = 3
	functionRegisters          = 4
	functionDynamicSharedLimit = 8
)

// Keys in cuLaunchKernel's list of extras.
const (
	launchEnd        = 0
	launchParams     = 1
	launchParamsSize = 2
)

type gpuProgram struct {
	gpu    *gpu
	module uintptr
}

func (g *gpu) compile(text []byte) (backendProgram, error) {
	log := make([]byte, 4096)
	var pinner runtime.Pinner
	pinner.Pin(&log[0])
	defer pinner.Unpin()
	options := [...]int32{jitErrorLog, jitErrorLogSize}
	values := [...]uintptr{uintptr(unsafe.Pointer(&log[0])), uintptr(len(log) - 1)}

	p := &gpuProgram{gpu: g}
	err := g.call("cuModuleLoadDataEx", uintptr(unsafe.Pointer(&p.module)), uintptr(unsafe.Pointer(cString(text))),
		uintptr(len(options)), uintptr(unsafe.Pointer(&options)), uintptr(unsafe.Pointer(&values)))
	if err != nil && log[0] != 0 {
		err = fmt.Errorf("%w: %s", err, strings.Join(strings.Fields(goString(&log[0])), " "))
	}
	return p, err
}

func (p *gpuProgram) close() error { return p.gpu.call("cuModuleUnload", p.module) }

func (p *gpuProgram) global(name string) (addr uint64, size int, err error) {
	err = p.gpu.call("cuModuleGetGlobal_v2", uintptr(unsafe.Pointer(&addr)), uintptr(unsafe.Pointer(&size)),
		p.module, uintptr(unsafe.Pointer(cString([]byte(name)))))
	return addr, size, err
}

type gpuKernel struct {
	gpu      *gpu
	function uintptr

	mu          sync.Mutex // held during a launch
	sharedLimit int        // the dynamic shared memory that a launch may ask for

	// The driver reads a launch's parameters through extras, which points to the other two. They are
	// on the heap with the kernel, where Go does not move them.
	extras     [5]uintptr
	params     []byte
	paramsSize int
}

func (p *gpuProgram) kernel(name string) (backendKernel, KernelInfo, error) {
	k := &gpuKernel{gpu: p.gpu}
	var info KernelInfo
	if err := p.gpu.call("cuModuleGetFunction", uintptr(unsafe.Pointer(&k.function)), p.module, uintptr(unsafe.Pointer(cString([]byte(name))))); err != nil {
		return nil, info, err
	}
	for attribute, field := range map[uintptr]*int{
		functionSharedBytes:        &info.SharedBytes,
		functionLocalBytes:         &info.LocalBytes,
		functionRegisters:          &info.Registers,
		functionDynamicSharedLimit: &k.sharedLimit,
	} {
		var value int32
		if err := p.gpu.call("cuFuncGetAttribute", uintptr(unsafe.Pointer(&value)), attribute, k.function); err != nil {
			return nil, info, err
		}
		*field = int(value)
	}
	return k, info, nil
}

// launch passes the parameters as one block, whose size the driver knows, and not as a list of
// pointers, which it would read past the end of if the caller gave too few.
func (k *gpuKernel) launch(stream uintptr, s Shape, values []param) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if s.SharedBytes > k.sharedLimit { // a kernel must opt in to more than 48 KiB
		if err := k.gpu.call("cuFuncSetAttribute", k.function, functionDynamicSharedLimit, uintptr(s.SharedBytes)); err != nil {
			return fmt.Errorf("this GPU cannot give a block %d bytes of shared memory: %w", s.SharedBytes, err)
		}
		k.sharedLimit = s.SharedBytes
	}
	k.params = pack(k.params, values)
	k.paramsSize, k.extras[0] = len(k.params), launchEnd
	if len(k.params) > 0 {
		k.extras = [...]uintptr{
			launchParams, uintptr(unsafe.Pointer(&k.params[0])),
			launchParamsSize, uintptr(unsafe.Pointer(&k.paramsSize)),
			launchEnd,
		}
	}
	return k.gpu.call("cuLaunchKernel", k.function,
		uintptr(s.Grid.X), uintptr(s.Grid.Y), uintptr(s.Grid.Z),
		uintptr(s.Block.X), uintptr(s.Block.Y), uintptr(s.Block.Z),
		uintptr(s.SharedBytes), stream, 0, uintptr(unsafe.Pointer(&k.extras)))
}

// pack lays parameters out as a kernel sees them: in order, each aligned to its size. It reuses
// block if that is large enough.
func pack(block []byte, values []param) []byte {
	if cap(block) < 8*len(values) {
		block = make([]byte, 8*len(values))
	}
	end := 0
	for _, v := range values {
		start := (end + v.size - 1) &^ (v.size - 1)
		binary.LittleEndian.PutUint64(block[start:start+8], v.bits)
		end = start + v.size
	}
	return block[:end]
}
