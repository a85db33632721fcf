//go:build fakecuda

package main

// #include "types.h"
import "C"

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"unsafe"
)

type allocation struct{ size int }

type pool struct{}

func allocate(addr *C.CUdeviceptr, size C.size_t) C.CUresult {
	if size == 0 {
		return fail(C.CUDA_ERROR_INVALID_VALUE, "cannot allocate no bytes")
	}
	free := setting("MEMORY", math.MaxInt)
	for _, object := range objects {
		if a, ok := object.(allocation); ok {
			free -= a.size
		}
	}
	if size > C.size_t(free) {
		return C.CUDA_ERROR_OUT_OF_MEMORY
	}
	start, err := machine.Alloc(int(size))
	if err == nil {
		*addr = C.CUdeviceptr(start)
		objects[*addr] = allocation{int(size)}
	}
	return status(C.CUDA_ERROR_OUT_OF_MEMORY, err)
}

//export cuMemAlloc_v2
func cuMemAlloc_v2(addr *C.CUdeviceptr, size C.size_t) C.CUresult {
	return inContext(func() C.CUresult { return allocate(addr, size) })
}

//export cuMemFree_v2
func cuMemFree_v2(addr C.CUdeviceptr) C.CUresult {
	return destroy(addr, func(allocation) error { return machine.Free(uint64(addr)) })
}

//export cuMemPoolCreate
func cuMemPoolCreate(handle *C.CUmemoryPool, properties C.ConstPoolProps) C.CUresult {
	if setting("POOLS", 1) == 0 {
		return fail(C.CUDA_ERROR_NOT_SUPPORTED, "the device has no memory pools")
	}
	if properties.allocType != C.CU_MEM_ALLOCATION_TYPE_PINNED || properties.location._type != C.CU_MEM_LOCATION_TYPE_DEVICE {
		return fail(C.CUDA_ERROR_INVALID_VALUE, "a pool must be of pinned device memory")
	}
	return inContext(func() C.CUresult { return create(handle, pool{}) })
}

//export cuMemPoolSetAttribute
func cuMemPoolSetAttribute(handle C.CUmemoryPool, attribute C.CUmemPool_attribute, value unsafe.Pointer) C.CUresult {
	return inContext(func() C.CUresult { return using(handle, func(pool) C.CUresult { return success }) })
}

//export cuMemPoolDestroy
func cuMemPoolDestroy(handle C.CUmemoryPool) C.CUresult { return destroy[pool](handle, nil) }

//export cuMemAllocFromPoolAsync
func cuMemAllocFromPoolAsync(addr *C.CUdeviceptr, size C.size_t, from C.CUmemoryPool, queue C.CUstream) C.CUresult {
	return onStream(queue, func() C.CUresult {
		return using(from, func(pool) C.CUresult { return allocate(addr, size) })
	})
}

//export cuMemFreeAsync
func cuMemFreeAsync(addr C.CUdeviceptr, queue C.CUstream) C.CUresult {
	return cmp.Or(onStream(queue, nothing), cuMemFree_v2(addr))
}

//export cuMemcpyHtoDAsync_v2
func cuMemcpyHtoDAsync_v2(dst C.CUdeviceptr, src C.ConstBytes, size C.size_t, queue C.CUstream) C.CUresult {
	return onStream(queue, func() C.CUresult {
		return status(C.CUDA_ERROR_INVALID_VALUE, machine.Write(uint64(dst), unsafe.Slice((*byte)(src), size)))
	})
}

//export cuMemcpyDtoHAsync_v2
func cuMemcpyDtoHAsync_v2(dst unsafe.Pointer, src C.CUdeviceptr, size C.size_t, queue C.CUstream) C.CUresult {
	return onStream(queue, func() C.CUresult {
		data := make([]byte, size)
		downloads[queue] = append(downloads[queue], download{dst, data})
		return status(C.CUDA_ERROR_INVALID_VALUE, machine.Read(uint64(src), data))
	})
}

//export cuMemcpyHtoD_v2
func cuMemcpyHtoD_v2(dst C.CUdeviceptr, src C.ConstBytes, size C.size_t) C.CUresult {
	return cuMemcpyHtoDAsync_v2(dst, src, size, nil)
}

//export cuMemcpyDtoH_v2
func cuMemcpyDtoH_v2(dst unsafe.Pointer, src C.CUdeviceptr, size C.size_t) C.CUresult {
	return cmp.Or(cuMemcpyDtoHAsync_v2(dst, src, size, nil), cuStreamSynchronize(nil))
}

//export cuMemsetD32Async
func cuMemsetD32Async(dst C.CUdeviceptr, word C.uint, words C.size_t, queue C.CUstream) C.CUresult {
	return onStream(queue, func() C.CUresult {
		filling := bytes.Repeat(binary.LittleEndian.AppendUint32(nil, uint32(word)), int(words))
		return status(C.CUDA_ERROR_INVALID_VALUE, machine.Write(uint64(dst), filling))
	})
}
