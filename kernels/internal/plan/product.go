package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/meshexport/meshexport/mesh"
)

const (
	// Morphing is a matrix product where the average vertex has denseTargets targets, and at least
	// one delta in sparsity is not zero.
	denseTargets = 40
	sparsity     = 4

	// halfBudget bounds the root sum of squares of a vertex's unsplit deltas, as a share of the
	// mesh's radius. Rounding a delta and a weight to f16 errs by 2.9e-4 of their product (RMS).
	// With every joint at a quarter turn the weights are 2/3 (RMS), and three deviations are 2e-5.
	halfBudget = 2e-5 / (3 * 2.9e-4 * 2 / 3)

	// halfExponent is the power of two that the largest delta is scaled to, so that the low halves
	// of far smaller ones are still normal f16 numbers.
	halfExponent = 14
)

// Half selects the f16 nearest a number, or the f16 nearest what that leaves.
type Half bool

// The two halves of a number.
const (
	High Half = false
	Low  Half = true
)

// Term is one product in a vertex's sum: half of a target's delta times half of its weight.
type Term struct {
	Target        int
	Delta, Weight Half
}

// Product is a plan for morphing positions by an f16 matrix product. A target that f16 cannot hold
// well enough has three terms, which together are nearly as exact as float32; the rest have one.
type Product struct {
	Terms []Term
	Scale float32 // a power of two that multiplies each delta before it is halved
}

// NewProduct plans the group's morphs as a product, or returns nil if they are too few or sparse.
func NewProduct(rig *mesh.Rig, group Group) *Product {
	vertices := group.Vertices()
	if len(rig.Targets) < denseTargets {
		return nil
	}
	peak := make([]float32, len(rig.Targets)) // the square of each target's longest delta
	moves := 0
	for _, run := range group.Runs {
		(&Tile{Run: run}).Moves(rig, Positions, func(_, target int, delta *mesh.Vec3) {
			peak[target] = max(peak[target], square(delta), math.SmallestNonzeroFloat32)
			moves++
		})
	}
	var targets []int
	for target := range peak {
		if peak[target] > 0 {
			targets = append(targets, target)
		}
	}
	if moves < denseTargets*vertices || sparsity*moves < len(targets)*vertices {
		return nil
	}
	p := &Product{Scale: halfScale(math.Sqrt(float64(slices.Max(peak))))}
	whole := unsplit(rig, group, targets, peak)
	for _, target := range targets {
		p.Terms = append(p.Terms, Term{target, High, High})
		if !whole[target] {
			p.Terms = append(p.Terms, Term{target, Low, High}, Term{target, High, Low})
		}
	}
	return p
}

// unsplit marks the targets that one term serves: as many of the smallest pose correctives as fit
// the budget. Other targets are always split, since a caller may give them any weight.
func unsplit(rig *mesh.Rig, group Group, targets []int, peak []float32) []bool {
	driven := slices.DeleteFunc(slices.Clone(targets), func(t int) bool { return rig.Targets[t].Joint == mesh.None })
	slices.SortStableFunc(driven, func(a, b int) int { return cmp.Compare(peak[a], peak[b]) })
	var spans []*mesh.Span
	var size float32
	for i := range rig.Spans {
		if span := &rig.Spans[i]; slices.Contains(group.Meshes, span.Mesh) {
			spans = append(spans, span)
			size = max(size, radius(span.Vertices.Positions))
		}
	}
	budget := float32(halfBudget) * size
	spent := make([]float32, rig.VertexCount)
	whole := make([]bool, len(rig.Targets))
	for _, target := range driven {
		fits := true
		eachDelta(spans, target, func(vertex int, d *mesh.Vec3) { fits = fits && spent[vertex]+square(d) <= budget*budget })
		if whole[target] = fits; fits {
			eachDelta(spans, target, func(vertex int, d *mesh.Vec3) { spent[vertex] += square(d) })
		}
	}
	return whole
}

// eachDelta calls visit with each position delta of one of the rig's targets, and its output vertex.
func eachDelta(spans []*mesh.Span, target int, visit func(vertex int, delta *mesh.Vec3)) {
	for _, span := range spans {
		k := target - span.FirstTarget
		if k < 0 || k >= len(span.Vertices.Targets) {
			continue
		}
		d := span.Vertices.Targets[k].Positions
		for i := range d.Values {
			delta := &d.Values[i]
			if d.Indices != nil {
				i = int(d.Indices[i])
			}
			visit(span.FirstVertex+i, delta)
		}
	}
}

// square is LenSqr without the copy, which costs more than the arithmetic.
func square(v *mesh.Vec3) float32 { return v[0]*v[0] + v[1]*v[1] + v[2]*v[2] }

// radius returns half the diagonal of the points' bounding box.
func radius(points []mesh.Vec3) float32 {
	if len(points) == 0 {
		return 0
	}
	low, high := points[0], points[0]
	for _, p := range points {
		for c := range p {
			low[c], high[c] = min(low[c], p[c]), max(high[c], p[c])
		}
	}
	return high.Sub(low).Len() / 2
}
