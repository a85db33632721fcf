package device

import (
	"fmt"
	"slices"

	"github.com/meshexport/meshexport/manifest"
)

// Call is an entry with its arguments bound and checked, ready to be launched any number of times.
type Call struct {
	device   *Device
	arrays   []array
	scratch  []*manifest.Buffer // which the stream lends
	n        int
	launches []launch
}

type launch struct {
	kernel *Kernel
	shape  Shape
	names  []string
	params []param // zero for scratch, whose address depends on the stream
}

// Bind prepares n instances for an entry, such as "animate", "pose" or "deform". Every buffer must
// be on the device. Only the work that the bound outputs need will be done.
func (m *Module) Bind(entry string, n int, args Args) (*Call, error) {
	b, err := m.bind(entry, n, args)
	if err != nil {
		return nil, err
	}
	for _, a := range b.arrays {
		if a.buffer == nil {
			return nil, fmt.Errorf("%s: %q is a slice: upload it to a Buffer, or use Run", entry, a.spec.Name)
		}
	}
	return m.plan(b, n)
}

// plan chooses the launches that apply, and their parameters. Every array must have a buffer.
func (m *Module) plan(b binding, n int) (*Call, error) {
	c := &Call{device: m.code.device, arrays: b.arrays, n: n, launches: make([]launch, 0, len(b.entry.Launches))}
	bound := func(name string) bool { return b.buffer(name) != nil }
	for _, spec := range b.entry.Launches {
		if n == 0 || len(spec.When) > 0 && !slices.ContainsFunc(spec.When, bound) {
			continue
		}
		kernel, err := m.Kernel(spec.Kernel)
		if err != nil {
			return nil, err
		}
		shape := Shape{Grid: Dim{X: spec.Grid(n)}, Block: Dim{X: spec.Block}, SharedBytes: spec.SharedBytes}
		l := launch{kernel: kernel, shape: shape, names: spec.Params, params: make([]param, len(spec.Params))}
		for i, name := range spec.Params {
			switch value, isScalar := b.scalars[name]; {
			case isScalar:
				l.params[i] = value
			case name == manifest.Instances:
				l.params[i] = param{uint64(n), 4}
			case bound(name):
				l.params[i] = pointer(b.buffer(name).addr)
			case slices.Contains(b.entry.Scratch, name):
				if scratch := m.Manifest.Buffer(name); !slices.Contains(c.scratch, scratch) {
					c.scratch = append(c.scratch, scratch)
				}
			default:
				l.params[i] = pointer(0)
			}
		}
		c.launches = append(c.launches, l)
	}
	return c, nil
}

// Launch queues the call on a stream, and does not wait. The stream lends the memory that carries
// data between stages, so calls on different streams never share any.
func (c *Call) Launch(s *Stream) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.queue.usableOn(c.device); err != nil {
		return err
	}
	return c.device.do(func() error { return c.launch(s) })
}

// launch is for a caller that is within do, and has the stream to itself.
func (c *Call) launch(s *Stream) error {
	for _, a := range c.arrays {
		if err := a.buffer.memory.usableOn(c.device); err != nil {
			return fmt.Errorf("%q: %w", a.spec.Name, err)
		}
	}
	for _, spec := range c.scratch {
		if _, err := s.scratchFor(spec.Name, int(spec.Bytes(c.n))); err != nil {
			return err
		}
	}
	for _, l := range c.launches {
		s.params = append(s.params[:0], l.params...)
		for i, p := range s.params {
			if p.size == 0 {
				s.params[i] = pointer(s.scratch[l.names[i]].addr)
			}
		}
		if err := l.kernel.launch(s, l.shape, s.params); err != nil {
			return err
		}
	}
	return nil
}
