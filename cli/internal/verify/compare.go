package verify

import (
	"fmt"
	"math"
	"slices"

	"github.com/meshexport/meshexport/manifest"
	"github.com/meshexport/meshexport/mesh"
)

// How far an output may be from the CPU's. Both are float32, through chains of joints.
const (
	pointTolerance     = 2e-5 // of the model's size
	directionTolerance = 2e-3
	stageTolerance     = 1e-4 // of the largest number in the instance's share of the buffer, or of 1

	// An f16 output is rounded as well: to 11 bits, or to the step of the smallest numbers.
	halfRelative, halfAbsolute = 1.0 / (1 << 11), 1.0 / (1 << 25)
)

func isPerVertex(output string) bool {
	return slices.Contains([]string{"positions", "normals", "tangents", "bounds"}, output)
}

// compare finds the vector of got that is furthest from want, for what is allowed of it.
func (v *verifier) compare(check *Check, poses []*mesh.Pose, got, want []float32) {
	buffer := v.module.Manifest.Buffer(check.Output)
	each, width := len(want)/check.Instances, buffer.Shape[len(buffer.Shape)-1]
	if len(buffer.Shape) == 1 {
		width = 1
	}
	for instance := range check.Instances {
		got, want := got[instance*each:][:each], want[instance*each:][:each]
		allowed := v.tolerance(check.Output, want)
		for at := 0; at < each; at += width {
			got, want := got[at:at+width], want[at:at+width]
			limit := allowed
			if buffer.Type == manifest.F16 {
				limit += halfRelative*length(want) + float64(width)*halfAbsolute
			}
			share := difference(check.Output, got, want) / limit
			if share > 1 && isDirection(check.Output) && v.hasNoDirection(poses[instance], at/width, want) {
				share = 0 * length(got) // any finite one will do
			}
			if math.IsNaN(share) || math.IsInf(share, 0) {
				share = math.MaxFloat32
			}
			if share > check.Worst {
				check.Worst = share
				if share > 1 {
					check.Fault = fmt.Sprintf("%s[%d][%d] is %v, but the CPU gives %v", check.Output, instance, at/width, got, want)
				}
			}
		}
	}
}

func (v *verifier) tolerance(output string, want []float32) float64 {
	switch {
	case isDirection(output):
		return directionTolerance
	case output == "positions" || output == "joints" || output == "bounds":
		return pointTolerance * max(v.restSize, size(want), math.SmallestNonzeroFloat32)
	}
	return stageTolerance * max(1, largest(want))
}

func difference(output string, got, want []float32) float64 {
	if output == "rotations" { // q and -q are one rotation
		return min(distance(got, want, 1), distance(got, want, -1))
	}
	return distance(got, want, 1)
}

func isDirection(output string) bool { return output == "normals" || output == "tangents" }

// hasNoDirection reports whether the CPU found none, or the vertex's matrix is so flat that rounding
// decides which way it faces.
func (v *verifier) hasNoDirection(pose *mesh.Pose, vertex int, want []float32) bool {
	const flat = 2e-6 // of the matrix's longest axis
	if length(want[:3]) == 0 {
		return true
	}
	if v.posed != pose {
		v.posed = pose
		v.rig.Pose(v.palette, pose)
	}
	var blend mesh.Mat3
	span := v.rig.SpanAt(vertex)
	for _, in := range span.Influences(nil, vertex-span.FirstVertex) {
		blend = blend.Add(v.palette.Matrices[in.Bind].Mat4().Mat3().Mul(in.Weight))
	}
	// With a longest axis of about 1, the cofactors are about as large as the middle one, and the
	// determinant is that times the shortest.
	a, b, c := blend.Mul(1 / float32(largest(blend[:]))).Cols()
	middle := max(a.Cross(b).Len(), b.Cross(c).Len(), c.Cross(a).Len())
	shortest := a.Dot(b.Cross(c)) / middle
	return !(min(middle, max(shortest, -shortest)) > flat)
}

// distance returns the length of a - factor × b.
func distance(a, b []float32, factor float64) float64 {
	var sum float64
	for i := range a {
		d := float64(a[i]) - factor*float64(b[i])
		sum += d * d
	}
	return math.Sqrt(sum)
}

func length(v []float32) float64 { return distance(v, v, 0) }

// size returns how far the furthest of some points is from the origin.
func size(points []float32) (most float64) {
	for point := range slices.Chunk(points, 3) {
		most = max(most, length(point))
	}
	return most
}

func largest(values []float32) (most float64) {
	for _, x := range values {
		most = max(most, math.Abs(float64(x)))
	}
	return most
}
