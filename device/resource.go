package device

import (
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"
)

// resource is something that a device releases when it closes, unless its user did so earlier.
type resource struct {
	device  *Device
	kind    string
	release func() error
	closed  atomic.Bool
}

// own records a new resource. The caller is within do.
func (d *Device) own(kind string, release func() error) *resource {
	r := &resource{device: d, kind: kind, release: release}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.owned[r] = struct{}{}
	return r
}

// borrow stands for something that other code made, and will release.
func (d *Device) borrow(kind string) *resource {
	return &resource{device: d, kind: kind, release: func() error { return nil }}
}

// usableOn reports why the resource cannot be used on a device, or returns nil.
func (r *resource) usableOn(d *Device) error {
	if r.device != d {
		return fmt.Errorf("the %s belongs to another device", r.kind)
	}
	if r.closed.Load() {
		return fmt.Errorf("the %s is %w", r.kind, ErrClosed)
	}
	return nil
}

// do runs backend calls that use the resource.
func (r *resource) do(calls func() error) error {
	if err := r.usableOn(r.device); err != nil {
		return err
	}
	return r.device.do(calls)
}

// close releases the resource once all queued work, which may use it, has run.
func (r *resource) close() error {
	if r.closed.Swap(true) {
		return nil
	}
	d := r.device
	err := d.do(func() error {
		d.mu.Lock()
		delete(d.owned, r)
		d.mu.Unlock()
		return cmp.Or(d.backend.synchronizeAll(), r.release())
	})
	if errors.Is(err, ErrClosed) {
		return nil // the device has released it
	}
	return err
}
