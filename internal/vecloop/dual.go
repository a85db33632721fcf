package vecloop

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/meshexport/meshexport/internal/vec3"
)

// Dual is a rigid motion as a dual quaternion: its real part, then its dual part, each x, y, z, w.
type Dual [2][4]float32

// HalfTurnMargin is how far below zero the dot product of two rotations must be for them to count
// as opposed. Half a turn has two arcs of one length, and rounding must not choose between them.
const HalfTurnMargin = 1e-4

// Oblique returns a quaternion that no usual rotation is square to. Each rotation takes the sign
// that puts it on this one's side, so that all who split a matrix agree within the margin.
func Oblique() mgl32.Vec4 { return mgl32.Vec4{0.1371, 0.3089, 0.5279, 0.7793} }

// SumDuals writes the weighted sum of each vertex's motions. It negates those whose real part
// points away from that of the vertex's heaviest.
func SumDuals(dst, duals []Dual, slots []Slot) {
	width := len(slots) / len(dst)
	for i := fastSumDuals(dst, duals, slots); i < len(dst); i++ {
		own := slots[i*width:][:width]
		heaviest := &duals[own[0].Bind][0]
		dst[i] = Dual{}
		for _, slot := range own {
			dual := &duals[slot.Bind]
			q, weight := &dual[0], slot.Weight
			if math.Signbit(float64(q[0]*heaviest[0] + q[1]*heaviest[1] + q[2]*heaviest[2] + q[3]*heaviest[3] + HalfTurnMargin)) {
				weight = -weight
			}
			for c := range q {
				dst[i][0][c] += weight * dual[0][c]
				dst[i][1][c] += weight * dual[1][c]
			}
		}
	}
}

// Move applies each vector's own motion, which need not have unit length, in place. Unless the
// vectors are points, it only turns them.
func Move(vectors []mgl32.Vec3, duals *[TileSize]Dual, points bool) {
	for i := fastMove(vectors, duals, points); i < len(vectors); i++ {
		p := vec3.Widen(vectors[i][:])
		v, w := vec3.Widen(duals[i][0][:]), float64(duals[i][0][3])
		move := v.Cross(v.Cross(p).Plus(p.Times(w)))
		if points {
			d, dw := vec3.Widen(duals[i][1][:]), float64(duals[i][1][3])
			move = move.Plus(v.Cross(d)).Plus(d.Times(w)).Plus(v.Times(-dw))
		}
		p = p.Plus(move.Times(2 / (v.Dot(v) + w*w)))
		vectors[i] = mgl32.Vec3{float32(p.X), float32(p.Y), float32(p.Z)}
	}
}
