//go:build fakecuda

package main

// #include "types.h"
import "C"

import (
	"time"
	"unsafe"
)

type stream struct{}

type event struct{ recorded time.Time }

// download is a copy to the host that has been queued. As on a GPU, it may land as late as the
// stream's next synchronisation, and here it always does.
type download struct {
	to   unsafe.Pointer
	data []byte
}

var downloads = map[C.CUstream][]download{}

func land(queue C.CUstream) {
	for _, d := range downloads[queue] {
		copy(unsafe.Slice((*byte)(d.to), len(d.data)), d.data)
	}
	delete(downloads, queue)
}

// onStream runs a call that queues work on a stream, which may be the default one.
func onStream(handle C.CUstream, call func() C.CUresult) C.CUresult {
	return inContext(func() C.CUresult {
		if handle == nil {
			return call()
		}
		return using(handle, func(stream) C.CUresult { return call() })
	})
}

//export cuStreamCreate
func cuStreamCreate(handle *C.CUstream, flags C.uint) C.CUresult {
	return inContext(func() C.CUresult { return create(handle, stream{}) })
}

//export cuStreamDestroy_v2
func cuStreamDestroy_v2(handle C.CUstream) C.CUresult { return destroy[stream](handle, nil) }

//export cuStreamSynchronize
func cuStreamSynchronize(handle C.CUstream) C.CUresult {
	return onStream(handle, func() C.CUresult {
		land(handle)
		return success
	})
}

//export cuCtxSynchronize
func cuCtxSynchronize() C.CUresult {
	return inContext(func() C.CUresult {
		for queue := range downloads {
			land(queue)
		}
		return success
	})
}

//export cuEventCreate
func cuEventCreate(handle *C.CUevent, flags C.uint) C.CUresult {
	return inContext(func() C.CUresult { return create(handle, new(event)) })
}

//export cuEventDestroy_v2
func cuEventDestroy_v2(handle C.CUevent) C.CUresult { return destroy[*event](handle, nil) }

//export cuEventRecord
func cuEventRecord(handle C.CUevent, queue C.CUstream) C.CUresult {
	return onStream(queue, func() C.CUresult {
		return using(handle, func(e *event) C.CUresult { return answer(&e.recorded, time.Now())() })
	})
}

//export cuEventElapsedTime
func cuEventElapsedTime(milliseconds *C.float, start, end C.CUevent) C.CUresult {
	return inContext(func() C.CUresult {
		first, _ := objects[start].(*event)
		last, _ := objects[end].(*event)
		if first == nil || last == nil || first.recorded.IsZero() || last.recorded.IsZero() {
			return fail(C.CUDA_ERROR_INVALID_HANDLE, "both events must be live and recorded")
		}
		*milliseconds = C.float(last.recorded.Sub(first.recorded).Seconds() * 1000)
		return success
	})
}
