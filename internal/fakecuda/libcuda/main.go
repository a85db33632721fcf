//go:build fakecuda

// Libcuda is a stand-in for the CUDA driver, for tests. It exports the calls that meshexport's
// hosts make, and runs kernels on the emulator as soon as they are launched.
//
// It is stricter than the driver: releasing the context fails while anything made in it is left,
// a kernel's every fault is an error, and a queued download lands only when it is waited for. It
// explains each failure on standard error.
//
// FAKECUDA_DEVICES=0 hides the GPU, FAKECUDA_POOLS=0 takes away its memory pools, and
// FAKECUDA_MEMORY limits its memory to so many bytes.
package main

// #include "types.h"
import "C"

import (
	"fmt"
	"os"
	"strconv"
	"sync"
	"syscall"
	"unsafe"

	"github.com/meshexport/meshexport/ptx/emu"
)

func main() {}

const success = C.CUresult(C.CUDA_SUCCESS)

var (
	mu          sync.Mutex // held throughout each call
	initialised bool
	machine     = emu.New()
	primary     = C.CUcontext(C.malloc(1))
	retains     int
	stacks      = map[int][]C.CUcontext{} // each thread's contexts, with the current one last
	objects     = map[any]any{}           // all that must be destroyed, by handle or address
)

func setting(name string, otherwise int) int {
	if value, err := strconv.Atoi(os.Getenv("FAKECUDA_" + name)); err == nil {
		return value
	}
	return otherwise
}

func fail(code C.CUresult, format string, args ...any) C.CUresult {
	fmt.Fprintf(os.Stderr, "fakecuda: "+format+"\n", args...)
	return code
}

// status turns the emulator's error into a result.
func status(code C.CUresult, err error) C.CUresult {
	if err != nil {
		return fail(code, "%v", err)
	}
	return success
}

// afterInit runs a call that needs cuInit to have been called.
func afterInit(call func() C.CUresult) C.CUresult {
	mu.Lock()
	defer mu.Unlock()
	if !initialised {
		return fail(C.CUDA_ERROR_NOT_INITIALIZED, "cuInit has not been called")
	}
	return call()
}

// inContext runs a call that needs a current context.
func inContext(call func() C.CUresult) C.CUresult {
	return afterInit(func() C.CUresult {
		if current() == nil || retains == 0 {
			return fail(C.CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context")
		}
		return call()
	})
}

func current() C.CUcontext {
	if stack := stacks[syscall.Gettid()]; len(stack) > 0 {
		return stack[len(stack)-1]
	}
	return nil
}

// create gives an object a handle, which is never used again.
func create[H any](handle *H, object any) C.CUresult {
	*(*unsafe.Pointer)(unsafe.Pointer(handle)) = C.malloc(1)
	objects[*handle] = object
	return success
}

// using runs a call on the object that a handle stands for.
func using[T any](handle any, call func(T) C.CUresult) C.CUresult {
	object, ok := objects[handle].(T)
	if !ok {
		return fail(C.CUDA_ERROR_INVALID_HANDLE, "%v is not a live %T", handle, object)
	}
	return call(object)
}

// destroy forgets an object, after calling release unless that is nil.
func destroy[T any](handle any, release func(T) error) C.CUresult {
	return inContext(func() C.CUresult {
		return using(handle, func(object T) C.CUresult {
			delete(objects, handle)
			if release == nil {
				return success
			}
			return status(C.CUDA_ERROR_INVALID_VALUE, release(object))
		})
	})
}

//export cuGetErrorString
func cuGetErrorString(code C.CUresult, text *C.ConstString) C.CUresult {
	description := map[C.CUresult]string{
		C.CUDA_ERROR_OUT_OF_MEMORY: "out of memory",
		C.CUDA_ERROR_NO_DEVICE:     "no CUDA-capable device is detected",
	}[code]
	if description == "" {
		description = "see standard error"
	}
	*text = C.ConstString(C.CString(description))
	return success
}
