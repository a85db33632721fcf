package mesh

import "github.com/meshexport/meshexport/internal/vecloop"

// Dual quaternions hold only rigid motions, so skinning has two phases, after Kavan, Collins, Žára
// and O'Sullivan, "Geometric Skinning with Approximate Dual Quaternion Blending". The first
// stretches the rest shape and is blended linearly. The second moves the stretched shape rigidly
// and is blended as dual quaternions. For a bind with matrix M = [A|t] and pivot c:
//
//	R          the rotation of A's polar decomposition, or of -A's if A mirrors
//	S          = RᵀA
//	c'         = stretch(c) of the parent bind, or S c for a root
//	stretch(p) = c' + S (p - c)
//	rigid(x)   = R (x - c') + M c
//
// rigid(stretch(p)) is M p for any rotation R, so a vertex with one influence moves as it does
// under linear blending.

// dualBinds holds the two phases of each bind of a skin.
type dualBinds struct {
	stretches []vecloop.Matrix
	rigids    []vecloop.Dual
}

func (r *Rig) splitBinds(dst *dualBinds, matrices []vecloop.Matrix) {
	if dst.rigids == nil {
		*dst = dualBinds{make([]vecloop.Matrix, len(r.BindOrder)), make([]vecloop.Dual, len(r.BindOrder))}
	}
	for _, b := range r.BindOrder {
		m, bind, stretch := &matrices[b], &r.Binds[b], &dst.stretches[b]
		rotation := unitQuat(m.Rotation())
		if rotation.V.Vec4(rotation.W).Dot(vecloop.Oblique()) < 0 {
			rotation = rotation.Scale(-1)
		}
		var turn Affine
		setTransform(&turn, &Transform{Rotation: rotation, Scale: Vec3{1, 1, 1}})

		*stretch = vecloop.Matrix{}
		for c := range 3 {
			for row := range 3 {
				stretch[c][row] = turn[0][row]*m[c][0] + turn[1][row]*m[c][1] + turn[2][row]*m[c][2]
			}
		}
		// M c - R c' is t - R (c' - S c), which keeps its precision far from the pivot.
		translation := Vec3(m[3][:])
		if bind.Parent != None {
			gap := dst.stretches[bind.Parent].Point(bind.Pivot).Sub(stretch.Point(bind.Pivot))
			copy(stretch[3][:], gap[:])
			translation = translation.Sub(turn.direction(gap))
		}
		dual := Quat{V: translation.Mul(0.5)}.Mul(rotation)
		dst.rigids[b] = vecloop.Dual{rotation.V.Vec4(rotation.W), dual.V.Vec4(dual.W)}
	}
}
