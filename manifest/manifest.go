// Package manifest describes an exported module as plain data: what it holds, and how to launch it.
//
// A host needs nothing else. To run N instances through an [Entry], it binds the caller's buffers
// by name, allocates each scratch buffer that the caller left unbound, and makes each [Launch] that
// applies, in order, on one stream.
package manifest

import "math"

// Version is the format version that this package writes.
const Version = 1

// Prefix starts the one line of a module that holds its manifest, as ASCII JSON.
const Prefix = "// meshexport: "

// Manifest describes a module.
type Manifest struct {
	Version   int    `json:"version"`
	Generator string `json:"generator"`
	Name      string `json:"name"`
	Arch      string `json:"arch"`
	Skinning  string `json:"skinning"` // "lbs" or "dqs"

	VertexCount int      `json:"vertexCount"`
	Parts       []Part   `json:"parts"`
	Joints      []Joint  `json:"joints"`
	Targets     []string `json:"targets"`
	Clips       []Clip   `json:"clips"`

	// Faces is the module's array of triangles: three u32 indices into the output's vertices each.
	Faces Array `json:"faces"`

	// Meshes names the kernel that writes each mesh's positions.
	Meshes []Mesh `json:"meshes"`

	Buffers []Buffer `json:"buffers"`
	Scalars []Scalar `json:"scalars"`
	Entries []Entry  `json:"entries"`
}

// Part locates one primitive of one node among the output's vertices. Indices are the source's.
type Part struct {
	Node        int `json:"node"`
	Primitive   int `json:"primitive"`
	FirstVertex int `json:"firstVertex"`
	VertexCount int `json:"vertexCount"`
}

// Joint is a node that can move vertices, with its rest transform.
type Joint struct {
	Name        string     `json:"name"`
	Parent      int        `json:"parent"` // a joint, or -1
	Translation [3]float32 `json:"translation"`
	Rotation    [4]float32 `json:"rotation"` // x, y, z, w
	Scale       [3]float32 `json:"scale"`
}

// Clip is an animation that the module holds.
type Clip struct {
	Name     string  `json:"name"`
	Duration float32 `json:"duration"`
}

// Array names an initialised global of the module, and counts its rows. With none, it has no name.
type Array struct {
	Symbol string `json:"symbol"`
	Count  int    `json:"count"`
}

// Mesh ties a mesh to its deform kernel, which small meshes share.
type Mesh struct {
	Name   string `json:"name"`
	Kernel string `json:"kernel"`
}

// Type is the type of a buffer's elements or of a scalar.
type Type string

// The element types. A texture or surface object is a U64 scalar.
const (
	F16 Type = "f16"
	F32 Type = "f32"
	I32 Type = "i32"
	U32 Type = "u32"
	U64 Type = "u64"
)

// Buffer is a contiguous row-major array in device memory.
type Buffer struct {
	Name string `json:"name"`
	Type Type   `json:"type"`

	// Shape is that of one instance's share, so the whole is [N] followed by Shape.
	Shape []int `json:"shape"`

	// Shared marks an input that all instances read. Its whole shape is Shape.
	Shared bool `json:"shared,omitempty"`

	// Align is what the buffer's address must be a multiple of: up to 256 bytes.
	Align int `json:"align"`

	Doc string `json:"doc"`
}

// Scalar is a kernel parameter that is passed by value.
type Scalar struct {
	Name    string  `json:"name"`
	Type    Type    `json:"type"`
	Default float64 `json:"default"`
	Doc     string  `json:"doc"`
}

// Instances is the name of the u32 parameter that carries N. It is not listed among the scalars.
const Instances = "instances"

// Entry is one way into the module.
type Entry struct {
	Name string `json:"name"`

	// Inputs and Outputs list the buffers and scalars that a caller may bind. Required lists the
	// inputs that it must, and it may bind at most one of each list in Exclusive.
	Inputs    []string   `json:"inputs"`
	Outputs   []string   `json:"outputs"`
	Required  []string   `json:"required,omitempty"`
	Exclusive [][]string `json:"exclusive,omitempty"`

	// Scratch lists the buffers that carry data between launches. The host allocates those that the
	// caller does not bind. Any other unbound buffer is passed as a null pointer.
	Scratch []string `json:"scratch,omitempty"`

	Launches []Launch `json:"launches"`
}

// Launch is one kernel launch. Grids and blocks have one dimension.
type Launch struct {
	Kernel string `json:"kernel"`

	// Params names each parameter: a buffer (a 64-bit address), a scalar, or [Instances].
	Params []string `json:"params"`

	// When, if not empty, skips the launch unless the caller binds one of these buffers.
	When []string `json:"when,omitempty"`

	Block       int `json:"block"`
	SharedBytes int `json:"sharedBytes"` // dynamic; the host opts in above 48 KiB

	// The grid has min(ceil(N / GroupInstances), MaxGroups) * GroupBlocks blocks. A kernel with a
	// MaxGroups loops over the instances that its grid does not cover; zero sets no bound.
	GroupInstances int `json:"groupInstances"`
	GroupBlocks    int `json:"groupBlocks"`
	MaxGroups      int `json:"maxGroups,omitempty"`
}

// Grid returns the count of blocks that n instances need. A host skips a launch of none.
func (l *Launch) Grid(n int) int {
	groups := (n + l.GroupInstances - 1) / l.GroupInstances
	if l.MaxGroups > 0 {
		groups = min(groups, l.MaxGroups)
	}
	return groups * l.GroupBlocks
}

// Size returns the bytes in one value of the type, or 0 if it is not a type.
func (t Type) Size() int {
	switch t {
	case F16:
		return 2
	case F32, I32, U32:
		return 4
	case U64:
		return 8
	}
	return 0
}

// Holds reports whether an integer type holds the number exactly. A float type holds any, rounded.
func (t Type) Holds(number float64) bool {
	lowest, highest := 0.0, float64(1<<53) // above which a float64 skips integers
	switch t {
	case F16, F32:
		return true
	case I32:
		lowest, highest = math.MinInt32, math.MaxInt32
	case U32:
		highest = math.MaxUint32
	}
	return number == math.Trunc(number) && lowest <= number && number <= highest
}

// Bytes returns the buffer's size for n instances.
func (b *Buffer) Bytes(n int) int64 {
	size := int64(b.Type.Size())
	for _, extent := range b.Shape {
		size *= int64(extent)
	}
	if b.Shared {
		return size
	}
	return size * int64(n)
}

// Buffer returns the buffer of that name, or nil.
func (m *Manifest) Buffer(name string) *Buffer {
	return find(m.Buffers, func(b *Buffer) bool { return b.Name == name })
}

// Scalar returns the scalar of that name, or nil.
func (m *Manifest) Scalar(name string) *Scalar {
	return find(m.Scalars, func(s *Scalar) bool { return s.Name == name })
}

// Entry returns the entry of that name, or nil.
func (m *Manifest) Entry(name string) *Entry {
	return find(m.Entries, func(e *Entry) bool { return e.Name == name })
}

func find[T any](list []T, match func(*T) bool) *T {
	for i := range list {
		if match(&list[i]) {
			return &list[i]
		}
	}
	return nil
}
