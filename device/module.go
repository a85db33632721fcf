package device

import (
	"fmt"
	"maps"
	"os"

	"github.com/meshexport/meshexport/manifest"
	"github.com/meshexport/meshexport/mesh"
)

// Module is an exported model that has been loaded on a device.
type Module struct {
	*Program

	// Manifest lists the module's entries, buffers, joints and clips. Do not change it.
	Manifest *manifest.Manifest
}

// Load compiles the text of an exported module.
func (d *Device) Load(text []byte) (*Module, error) {
	m, err := manifest.Parse(text)
	if err != nil {
		return nil, err
	}
	p, err := d.Compile(text)
	if err != nil {
		return nil, err
	}
	return &Module{Program: p, Manifest: m}, nil
}

// LoadFile loads the module in a .ptx file.
func (d *Device) LoadFile(path string) (*Module, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m, err := d.Load(append(text, 0)) // the driver needs the zero, and this spares a copy
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Faces returns the model's triangles, as indices into one instance's vertices. On the device they
// are the [Program.Global] that Manifest.Faces names.
func (m *Module) Faces() ([][3]uint32, error) {
	if m.Manifest.Faces.Count == 0 {
		return nil, nil
	}
	global, err := m.Global(m.Manifest.Faces.Symbol)
	if err != nil {
		return nil, err
	}
	const faceBytes = 12
	if global.size/faceBytes < m.Manifest.Faces.Count {
		return nil, fmt.Errorf("the manifest counts %d faces, but the module holds %d", m.Manifest.Faces.Count, global.size/faceBytes)
	}
	faces := make([][3]uint32, m.Manifest.Faces.Count)
	return faces, global.Download(faces)
}

// Animate poses one instance at each time of a clip, given by name or index, and returns positions
// as [len(times)][V][3]. The empty clip is the rest pose. [Module.Run] does everything else.
func (m *Module) Animate(clip string, times []float32) ([]float32, error) {
	return m.positions("animate", len(times), Args{"clip": clip, "times": times})
}

// Pose poses n instances from inputs such as "rotations", "axis_angles" or "betas", and returns
// positions as [n][V][3]. Whatever is not given keeps its rest value.
func (m *Module) Pose(n int, inputs Args) ([]float32, error) {
	return m.positions("pose", n, inputs)
}

func (m *Module) positions(entry string, n int, inputs Args) ([]float32, error) {
	if err := checkInstances(n); err != nil {
		return nil, err
	}
	positions := make([]float32, n*m.Manifest.VertexCount*3)
	args := Args{}
	maps.Copy(args, inputs)
	args["positions"] = positions
	return positions, m.Run(entry, n, args)
}

// clipIndex finds a clip by index or name. The empty name is the rest pose.
func (m *Module) clipIndex(clip string) (int, error) {
	if clip == "" {
		return -1, nil
	}
	names := make([]string, len(m.Manifest.Clips))
	for i, c := range m.Manifest.Clips {
		names[i] = c.Name
	}
	return mesh.Find("clip", names, clip)
}

func (m *Module) entry(name string) (*manifest.Entry, error) {
	if e := m.Manifest.Entry(name); e != nil {
		return e, nil
	}
	var names []string
	for _, e := range m.Manifest.Entries {
		names = append(names, e.Name)
	}
	return nil, fmt.Errorf("no entry %q: the module has %q", name, names)
}
