"""The CUDA driver, called by the symbol names that cuda.h's macros expand to.

ctypes passes a Python int as a C int, so anything wider is wrapped at the call.
"""

import ctypes
import functools
import sys
import threading
import weakref
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from typing import Any

OUT_OF_MEMORY = 2  # CUDA_ERROR_OUT_OF_MEMORY
_JIT_ERROR_LOG = 5  # CU_JIT_ERROR_LOG_BUFFER
_JIT_ERROR_LOG_SIZE = 6  # CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES
_DYNAMIC_SHARED_LIMIT = 8  # CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES


class CudaError(RuntimeError):
    """The CUDA driver is missing, or reported an error. `code` is its CUresult, if any."""

    code: int | None = None


@functools.cache
def library() -> ctypes.CDLL:
    if sys.platform == "darwin":
        raise CudaError("no CUDA GPU: CUDA runs only on Linux and Windows")
    try:
        cuda = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError as error:
        raise CudaError(f"no CUDA GPU: cannot load the NVIDIA driver: {error}") from None
    if code := cuda.cuInit(0):
        raise failure(cuda, "no CUDA GPU: cuInit", code)
    return cuda


def failure(cuda: ctypes.CDLL, action: str, code: int) -> CudaError:
    text = c_char_p()
    cuda.cuGetErrorString(code, byref(text))
    error = CudaError(f"{action}: {(text.value or b'failed').decode()} (CUDA error {code})")
    error.code = code
    return error


def call(symbol: str, *args: Any) -> None:
    if code := getattr(library(), symbol)(*args):
        raise failure(library(), symbol, code)


def current_device() -> int:
    device = c_int()
    call("cuCtxGetDevice", byref(device))
    return device.value


class Context:
    """A GPU's primary context, which array libraries use too. `with` makes it current."""

    def __init__(self, device: c_int) -> None:
        self.handle = c_void_p()
        self._popped = byref(c_void_p())
        call("cuDevicePrimaryCtxRetain", byref(self.handle), device)

    def __enter__(self) -> None:
        call("cuCtxPushCurrent_v2", self.handle)

    def __exit__(self, *exception: object) -> None:
        call("cuCtxPopCurrent_v2", self._popped)


class Program:
    """A module on one GPU."""

    def __init__(self, text: bytes, ordinal: int) -> None:
        self._device = c_int()
        self._module = c_void_p()
        self._staging = c_uint64()
        self._staging_size = 0
        self.staging_lock = threading.Lock()
        call("cuDeviceGet", byref(self._device), ordinal)
        self.context = Context(self._device)
        try:
            self._compile(text)
        except CudaError:
            call("cuDevicePrimaryCtxRelease_v2", self._device)
            raise

    def _compile(self, text: bytes) -> None:
        log = ctypes.create_string_buffer(4096)
        options = (c_int * 2)(_JIT_ERROR_LOG, _JIT_ERROR_LOG_SIZE)
        values = (c_void_p * 2)(ctypes.addressof(log), len(log) - 1)
        with self.context:
            code = library().cuModuleLoadDataEx(byref(self._module), text, 2, options, values)
        if code:
            words = log.value.decode(errors="replace").split()
            raise failure(library(), " ".join(["loading the module", *words]), code)

    def kernel(self, name: str, shared_bytes: int) -> c_void_p:
        """Look up a kernel, and let it have this much dynamic shared memory."""
        function, limit = c_void_p(), c_int()
        with self.context:
            call("cuModuleGetFunction", byref(function), self._module, name.encode())
            call("cuFuncGetAttribute", byref(limit), _DYNAMIC_SHARED_LIMIT, function)
            if shared_bytes > limit.value:
                call("cuFuncSetAttribute", function, _DYNAMIC_SHARED_LIMIT, shared_bytes)
        return function

    def read_global(self, name: str, host: int, size: int) -> None:
        address = c_uint64()
        with self.context:
            call("cuModuleGetGlobal_v2", byref(address), None, self._module, name.encode())
            download(host, address.value, size)

    def staging(self, size: int) -> int:
        """Return device memory for a caller that holds `staging_lock` and is in the context."""
        if size > self._staging_size:
            self._free_staging()
            call("cuMemAlloc_v2", byref(self._staging), c_size_t(size))
            self._staging_size = size
        return self._staging.value

    def _free_staging(self) -> None:
        if self._staging_size:
            self._staging_size = 0
            call("cuMemFree_v2", self._staging)

    def unload(self) -> None:
        try:
            with self.staging_lock, self.context:
                call("cuCtxSynchronize")
                self._free_staging()
                call("cuModuleUnload", self._module)
        finally:
            call("cuDevicePrimaryCtxRelease_v2", self._device)


def upload(address: int, host: int, size: int) -> None:
    call("cuMemcpyHtoD_v2", c_uint64(address), c_void_p(host), c_size_t(size))


def download(host: int, address: int, size: int) -> None:
    call("cuMemcpyDtoH_v2", c_void_p(host), c_uint64(address), c_size_t(size))


class Image:
    """The text of a module, which is compiled for each GPU when that GPU first needs it."""

    def __init__(self, text: bytes) -> None:
        self.closed = False
        self.text = text
        self._programs: dict[int, Program] = {}
        self._lock = threading.Lock()
        # At exit the driver may have shut down already, and it frees everything anyway.
        finalizer: Any = weakref.finalize(self, _unload, self._programs)
        finalizer.atexit = False

    def check_open(self) -> None:
        if self.closed:
            raise ValueError("the module is closed")

    def program(self, device: int) -> Program:
        with self._lock:
            self.check_open()
            if device not in self._programs:
                self._programs[device] = Program(self.text, device)
            return self._programs[device]

    def close(self) -> None:
        with self._lock:
            self.closed, self.text = True, b""
        _unload(self._programs)  # which waits for calls that may want the lock


def _unload(programs: dict[int, Program]) -> None:
    while programs:
        programs.popitem()[1].unload()
