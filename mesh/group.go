package mesh

import (
	"math"
	"sync"

	"github.com/meshexport/meshexport/internal/parallel"
	"github.com/meshexport/meshexport/internal/vecloop"
)

const maxGroup = 8 * lanes

// group is a few consecutive instances that are deformed together, tile by tile.
type group struct {
	*Poser
	first, count int

	members []member
	weights [maxGroup / lanes][][lanes]float32 // for each run of lanes members, by target

	pose    *Pose
	palette *Palette
}

// member is one instance's matrices, by bind, in the forms that skinning reads.
type member struct {
	matrices []vecloop.Matrix
	dual     dualBinds
}

func (g *group) load(index int, palette *Palette) {
	r := g.rig
	if index == len(g.members) {
		g.members = append(g.members, member{matrices: make([]vecloop.Matrix, len(r.Binds))})
	}
	m := &g.members[index]
	for b := range palette.Matrices {
		palette.Matrices[b].transpose(&m.matrices[b])
	}
	if g.skinning == DualQuaternion {
		r.splitBinds(&m.dual, m.matrices)
	}

	weights, lane := &g.weights[index/lanes], index%lanes
	if *weights == nil {
		*weights = make([][lanes]float32, len(r.Targets))
	} else if lane == 0 {
		clear(*weights)
	}
	for t, weight := range palette.Weights {
		(*weights)[t][lane] = weight
	}
}

func (a *Affine) transpose(dst *vecloop.Matrix) {
	for c := range dst {
		dst[c][0], dst[c][1], dst[c][2] = a[0][c], a[1][c], a[2][c]
	}
}

// deform splits the vertices into shares, and gives each a goroutine.
func (g *group) deform(out *Output, shares int) {
	var bounds []Box
	if len(out.Bounds) > 0 {
		bounds = out.Bounds[g.first:][:g.count]
		clearBounds(bounds)
	}
	var boundsMu sync.Mutex
	size := ceilDiv(g.rig.VertexCount, shares)
	parallel.For(shares, func(share int) {
		d := deformers.Get().(*deformer)
		d.group, d.out = g, out
		clearBounds(d.bounds[:len(bounds)])
		d.deformRange(share*size, (share+1)*size)

		boundsMu.Lock()
		for i := range bounds {
			bounds[i] = Box{lower(bounds[i][0], d.bounds[i][0]), upper(bounds[i][1], d.bounds[i][1])}
		}
		boundsMu.Unlock()
		d.release()
	})
}

func clearBounds(bounds []Box) {
	inf := float32(math.Inf(1))
	for i := range bounds {
		bounds[i] = Box{{inf, inf, inf}, {-inf, -inf, -inf}}
	}
}

func lower(a, b Vec3) Vec3 { return Vec3{min(a[0], b[0]), min(a[1], b[1]), min(a[2], b[2])} }
func upper(a, b Vec3) Vec3 { return Vec3{max(a[0], b[0]), max(a[1], b[1]), max(a[2], b[2])} }
