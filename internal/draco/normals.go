package draco

import (
	"math"
	"math/bits"
)

// octahedron stores a unit vector as two integers, from 0 to twice the radius, on the square that
// an octahedron unfolds to. The half where x is positive is the diamond in the middle.
type octahedron struct{ radius int32 }

func (r *reader) newOctahedron(bits int) octahedron {
	if bits < 2 || bits > 30 {
		r.fail("normals are quantised to %d bits", bits)
		return octahedron{1}
	}
	return octahedron{1<<(bits-1) - 1}
}

func (r *reader) readOctahedron() octahedron {
	largest, _ := r.unsigned(4), r.unsigned(4) // the second is the radius again
	return r.newOctahedron(bits.Len32(largest))
}

func abs[T int32 | int64](v T) T { return max(v, -v) }

// unitVectors returns three floats for each pair of integers. Products are converted so that no
// machine fuses them, and all round alike.
func (o octahedron) unitVectors(pairs []int32) []float32 {
	out := make([]float32, 0, len(pairs)/2*3)
	scale := 1 / float32(o.radius)
	for ; len(pairs) >= 2; pairs = pairs[2:] {
		y, z := float32(float32(pairs[0])*scale)-1, float32(float32(pairs[1])*scale)-1
		x := 1 - float32(math.Abs(float64(y))) - float32(math.Abs(float64(z)))
		if x < 0 {
			y, z = towardZero(y, -x), towardZero(z, -x)
		}
		k := 1 / float32(math.Sqrt(float64(float32(x*x)+float32(y*y)+float32(z*z))))
		out = append(out, x*k, y*k, z*k)
	}
	return out
}

func towardZero(v, by float32) float32 {
	if v < 0 {
		return v + by
	}
	return v - by
}

// correct applies a correction in the frame that puts the guess in the diamond's lower left.
func (o octahedron) correct(correction, guess []int32) {
	s, t := guess[0]-o.radius, guess[1]-o.radius
	outside := abs(s)+abs(t) > o.radius
	if outside {
		s, t = o.mirror(s, t)
	}
	turns := 0
	switch {
	case s >= 0 && t < 0:
		turns = 1
	case s > 0:
		turns = 2
	case t > 0:
		turns = 3
	}
	s, t = turn(s, t, turns)
	s, t = turn(o.wrap(s+correction[0]), o.wrap(t+correction[1]), 4-turns)
	if outside {
		s, t = o.mirror(s, t)
	}
	correction[0], correction[1] = s+o.radius, t+o.radius
}

// turn rotates a point clockwise by quarter turns.
func turn(s, t int32, turns int) (_, _ int32) {
	if turns&1 != 0 {
		s, t = t, -s
	}
	if turns&2 != 0 {
		s, t = -s, -t
	}
	return s, t
}

func (o octahedron) wrap(v int32) int32 {
	switch {
	case v > o.radius:
		return v - (2*o.radius + 1)
	case v < -o.radius:
		return v + (2*o.radius + 1)
	}
	return v
}

// mirror reflects a centred point in the edge of the diamond that crosses its quadrant.
func (o octahedron) mirror(s, t int32) (_, _ int32) {
	switch r := o.radius; {
	case s >= 0 && t >= 0:
		return r - t, r - s
	case s <= 0 && t <= 0:
		return -r - t, -r - s
	case s > 0:
		return t + r, s - r
	default:
		return t - r, s + r
	}
}

// predictor guesses the area-weighted normal of a vertex's fan, or, where flagged, its opposite.
func (o octahedron) predictor(order *order, positions *attribute, flipped flags) predictor {
	const longest = 1 << 29
	var fan []int32
	return func(guess []int32, i int32) {
		var sum vector
		fan = order.around(fan[:0], order.corners[i])
		centre := positions.at(fan[0])
		for _, corner := range fan {
			sum = sum.Plus(positions.at(next(corner)).Minus(centre).Cross(positions.at(previous(corner)).Minus(centre)))
		}
		if length := taxicab(sum); length > longest {
			sum = sum.Over(length / longest)
		}
		point := o.project(sum)
		if flipped.next() {
			point = point.Times(-1)
		}
		guess[0], guess[1] = o.unfold(int32(point.X), int32(point.Y), int32(point.Z))
	}
}

// taxicab returns the sum of the sizes of the components, or the largest int64 if that overflows.
func taxicab(a vector) int64 {
	xy := abs(a.X) + abs(a.Y)
	if sum := xy + abs(a.Z); xy >= 0 && sum >= 0 {
		return sum
	}
	return math.MaxInt64
}

// project scales a direction to meet the octahedron.
func (o octahedron) project(v vector) vector {
	radius, length := int64(o.radius), taxicab(v)
	if length == 0 {
		return vector{X: radius}
	}
	p := vector{X: v.X * radius / length, Y: v.Y * radius / length}
	if p.Z = radius - abs(p.X) - abs(p.Y); v.Z < 0 {
		p.Z = -p.Z
	}
	return p
}

// unfold returns the place on the square of a point of the octahedron.
func (o octahedron) unfold(x, y, z int32) (s, t int32) {
	radius, side := o.radius, 2*o.radius
	if x >= 0 {
		s, t = y+radius, z+radius
	} else {
		if s = abs(z); y >= 0 {
			s = side - s
		}
		if t = abs(y); z >= 0 {
			t = side - t
		}
	}
	// The rim of the square folds on itself, so each point of it has one agreed name.
	switch {
	case s%side == 0 && t%side == 0:
		return side, side
	case s == 0 && t > radius, s == side && t < radius:
		return s, side - t
	case t == 0 && s > radius, t == side && s < radius:
		return side - s, t
	}
	return s, t
}
