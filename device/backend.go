package device

import "time"

// backend is what a Device needs of the CUDA driver or the emulator. Its callers check arguments
// and lifetimes. A stream is the driver's handle, with 0 for the default stream.
type backend interface {
	// enter lets this goroutine make every other call but close, until the matching leave.
	enter() error
	leave() error

	alloc(size int) (addr uint64, err error)
	free(addr uint64) error

	// upload and download queue a copy. The caller keeps the slice until it has synchronised.
	upload(stream uintptr, addr uint64, src []byte) error
	download(stream uintptr, dst []byte, addr uint64) error
	fill(stream uintptr, addr uint64, word uint32, words int) error

	newStream() (uintptr, error)
	closeStream(stream uintptr) error
	synchronize(stream uintptr) error
	synchronizeAll() error

	// time calls work once for each element of times, and stores how long the stream took over it.
	time(stream uintptr, times []time.Duration, work func() error) error

	compile(text []byte) (backendProgram, error) // text may end with a zero
	newTexture(format TextureFormat) (backendTexture, error)
	close() error
}

type backendProgram interface {
	global(name string) (addr uint64, size int, err error)
	kernel(name string) (backendKernel, KernelInfo, error)
	close() error
}

type backendKernel interface {
	launch(stream uintptr, shape Shape, params []param) error
}

type backendTexture interface {
	handles() (texture, surface uint64)
	upload(texels []byte) error
	download(texels []byte) error
	close() error
}
