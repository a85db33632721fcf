package device

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// driver calls NVIDIA's driver library by the symbol names that cuda.h's macros expand to.
type driver struct {
	lookup  func(symbol string) (uintptr, error)
	symbols sync.Map // name → uintptr
}

// loadDriver loads and initialises the driver, which then stays for the life of the process.
var loadDriver = sync.OnceValues(func() (*driver, error) {
	lookup, err := openLibrary()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoGPU, err)
	}
	d := &driver{lookup: lookup}
	if err := d.call("cuInit", 0); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoGPU, err)
	}
	return d, nil
})

// call calls a function that takes only integers and pointers, and returns a CUresult.
//
//go:uintptrescapes
func (d *driver) call(symbol string, args ...uintptr) error {
	fn, ok := d.symbols.Load(symbol)
	if !ok {
		addr, err := d.lookup(symbol)
		if err != nil {
			return fmt.Errorf("the NVIDIA driver is too old: it lacks %s", symbol)
		}
		fn, _ = d.symbols.LoadOrStore(symbol, addr)
	}
	result, _, _ := purego.SyscallN(fn.(uintptr), args...)
	if code := int32(result); code != 0 {
		return &driverError{driver: d, symbol: symbol, code: code}
	}
	return nil
}

// Values of CUresult.
const (
	codeOutOfMemory = 2
	codeNotFound    = 500
)

type driverError struct {
	driver *driver
	symbol string
	code   int32
}

func (e *driverError) Error() string {
	var text *byte
	if e.driver.call("cuGetErrorString", uintptr(e.code), uintptr(unsafe.Pointer(&text))) != nil {
		return fmt.Sprintf("%s: CUDA error %d", e.symbol, e.code)
	}
	return fmt.Sprintf("%s: %s (CUDA error %d)", e.symbol, goString(text), e.code)
}

func (e *driverError) Is(target error) bool {
	return target == ErrOutOfMemory && e.code == codeOutOfMemory ||
		target == errNotFound && e.code == codeNotFound
}

// cString returns text with a zero at its end, which takes a copy unless it has one.
func cString(text []byte) *byte {
	if !bytes.HasSuffix(text, []byte{0}) {
		text = append(slices.Clip(text), 0)
	}
	return &text[0]
}

func goString(text *byte) string {
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(text), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(text, n))
}
