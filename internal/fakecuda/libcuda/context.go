//go:build fakecuda

package main

// #include "types.h"
import "C"

import (
	"syscall"
	"unsafe"
)

// maxSharedBytes is what a block may opt in to on the GPUs that allow the least, such as sm_86.
const maxSharedBytes = 99 << 10

//export cuInit
func cuInit(flags C.uint) C.CUresult {
	mu.Lock()
	defer mu.Unlock()
	if setting("DEVICES", 1) == 0 {
		return C.CUDA_ERROR_NO_DEVICE
	}
	if flags != 0 {
		return fail(C.CUDA_ERROR_INVALID_VALUE, "cuInit's flags must be 0")
	}
	initialised = true
	return success
}

func onDevice(device C.CUdevice, call func() C.CUresult) C.CUresult {
	return afterInit(func() C.CUresult {
		if device != 0 {
			return fail(C.CUDA_ERROR_INVALID_DEVICE, "there is no device %d", device)
		}
		return call()
	})
}

// answer returns a call that stores a value.
func answer[T any](place *T, value T) func() C.CUresult {
	return func() C.CUresult {
		*place = value
		return success
	}
}

//export cuDeviceGetCount
func cuDeviceGetCount(count *C.int) C.CUresult { return afterInit(answer(count, 1)) }

//export cuDeviceGet
func cuDeviceGet(device *C.CUdevice, ordinal C.int) C.CUresult {
	return onDevice(ordinal, answer(device, 0))
}

//export cuDeviceGetName
func cuDeviceGetName(name *C.char, size C.int, device C.CUdevice) C.CUresult {
	return onDevice(device, func() C.CUresult {
		putString(unsafe.Pointer(name), int(size), "fakecuda")
		return success
	})
}

func putString(buffer unsafe.Pointer, size int, text string) {
	bytes := unsafe.Slice((*byte)(buffer), size)
	bytes[copy(bytes[:size-1], text)] = 0
}

//export cuDeviceGetAttribute
func cuDeviceGetAttribute(value *C.int, attribute C.CUdevice_attribute, device C.CUdevice) C.CUresult {
	known, ok := map[C.CUdevice_attribute]int{
		C.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: 8,
		C.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: 6,
		C.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:     2,
		C.CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:   setting("POOLS", 1),
	}[attribute]
	if !ok {
		return fail(C.CUDA_ERROR_INVALID_VALUE, "unknown device attribute %d", attribute)
	}
	return onDevice(device, answer(value, C.int(known)))
}

//export cuDevicePrimaryCtxRetain
func cuDevicePrimaryCtxRetain(context *C.CUcontext, device C.CUdevice) C.CUresult {
	return onDevice(device, func() C.CUresult {
		retains++
		*context = primary
		return success
	})
}

//export cuDevicePrimaryCtxRelease_v2
func cuDevicePrimaryCtxRelease_v2(device C.CUdevice) C.CUresult {
	return onDevice(device, func() C.CUresult {
		if retains == 0 {
			return fail(C.CUDA_ERROR_INVALID_CONTEXT, "the context was released more often than retained")
		}
		if retains--; retains > 0 {
			return success
		}
		result := success
		for handle, object := range objects {
			result = fail(C.CUDA_ERROR_ILLEGAL_STATE, "leaked the %T at %v", object, handle)
		}
		clear(objects)
		return result
	})
}

//export cuCtxPushCurrent_v2
func cuCtxPushCurrent_v2(context C.CUcontext) C.CUresult {
	return afterInit(func() C.CUresult {
		if context != primary || retains == 0 {
			return fail(C.CUDA_ERROR_INVALID_CONTEXT, "%v is not a live context", context)
		}
		stacks[syscall.Gettid()] = append(stacks[syscall.Gettid()], context)
		return success
	})
}

//export cuCtxPopCurrent_v2
func cuCtxPopCurrent_v2(context *C.CUcontext) C.CUresult {
	return inContext(func() C.CUresult {
		*context = current()
		stack := stacks[syscall.Gettid()]
		stacks[syscall.Gettid()] = stack[:len(stack)-1]
		return success
	})
}

//export cuCtxGetCurrent
func cuCtxGetCurrent(context *C.CUcontext) C.CUresult {
	return afterInit(func() C.CUresult { return answer(context, current())() })
}

//export cuCtxGetDevice
func cuCtxGetDevice(device *C.CUdevice) C.CUresult { return inContext(answer(device, 0)) }

func nothing() C.CUresult { return success }
