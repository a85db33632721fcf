/* A libcuda.so.1 whose calls succeed at once and do no work, so that timing a host on it leaves the
 * host's own cost. It has the calls that loading a module and posing make. */
#include <string.h>

#include <cuda.h>

static char object; /* that every handle points to */
static _Thread_local int pushed;

#define HANDLE ((void *)&object)
#define ADDRESS 0x100000u
#define CALL(declaration, effect) CUresult declaration { effect; return CUDA_SUCCESS; }

CALL(cuInit(unsigned flags), )
CALL(cuDeviceGetCount(int *count), *count = 1)
CALL(cuDeviceGet(CUdevice *device, int ordinal), *device = 0)
CALL(cuDeviceGetName(char *name, int size, CUdevice device), strncpy(name, "idle", size))
CALL(cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device), *value = 1)
CALL(cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device), *context = HANDLE)
CALL(cuDevicePrimaryCtxRelease(CUdevice device), )
CALL(cuCtxPushCurrent(CUcontext context), pushed++)
CALL(cuCtxPopCurrent(CUcontext *context), pushed--)
CALL(cuCtxGetCurrent(CUcontext *context), *context = pushed ? HANDLE : NULL)
CALL(cuCtxGetDevice(CUdevice *device), *device = 0)
CALL(cuCtxSynchronize(void), )

CALL(cuModuleLoadDataEx(CUmodule *module, const void *text, unsigned count, CUjit_option *options, void **values), *module = HANDLE)
CALL(cuModuleUnload(CUmodule module), )
CALL(cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module, const char *name), *address = ADDRESS)
CALL(cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name), *function = HANDLE)
CALL(cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function), *value = 0)
CALL(cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value), )
CALL(cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
                    unsigned block_z, unsigned shared_bytes, CUstream stream, void **params, void **extra), )

CALL(cuStreamCreate(CUstream *stream, unsigned flags), *stream = HANDLE)
CALL(cuStreamDestroy(CUstream stream), )
CALL(cuStreamSynchronize(CUstream stream), )

CALL(cuMemAlloc(CUdeviceptr *address, size_t size), *address = ADDRESS)
CALL(cuMemFree(CUdeviceptr address), )
CALL(cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties), *pool = HANDLE)
CALL(cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value), )
CALL(cuMemPoolDestroy(CUmemoryPool pool), )
CALL(cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t size, CUmemoryPool pool, CUstream stream), *address = ADDRESS)
CALL(cuMemFreeAsync(CUdeviceptr address, CUstream stream), )
CALL(cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size), )
CALL(cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size), )
CALL(cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t size, CUstream stream), )
CALL(cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t size, CUstream stream), )
