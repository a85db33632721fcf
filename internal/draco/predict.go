package draco

import (
	"math"

	"github.com/meshexport/meshexport/internal/vec3"
)

// How a value is predicted.
const (
	predictNothing        = -2
	predictPrevious       = 0
	predictParallelogram  = 1
	predictParallelograms = 4
	predictUV             = 5
	predictNormal         = 6
)

// How a correction combines with a prediction.
const (
	transformWrap       = 1
	transformOctahedron = 3
)

// A predictor writes to guess what the values before value i say that it will be.
type predictor func(guess []int32, i int32)

// A corrector replaces a correction by the value that it makes of a guess.
type corrector func(correction, guess []int32)

// undoPrediction turns the stored corrections into values, first to last.
func (r *reader) undoPrediction(a, positions *attribute, method, transform int) {
	if a.order == nil {
		method = predictPrevious // the others need a surface
	}
	if method == predictUV || method == predictNormal {
		if positions == nil || positions.width != 3 || positions.dataType == typeFloat32 && positions.storage == storedPlain {
			r.fail("attribute %d is predicted from quantised positions, but there are none", a.id)
			return
		}
	}
	var predict predictor
	var correct corrector
	switch {
	case transform == transformWrap && a.storage != storedNormals:
		predict = r.wrappedPredictor(a, positions, method)
		correct = r.readWrap()
	case transform == transformOctahedron && a.storage == storedNormals:
		o := r.readOctahedron()
		if correct = o.correct; method == predictPrevious {
			predict = a.previousValue
		} else if method == predictNormal {
			predict = o.predictor(a.order, positions, r.startFlags())
		}
	}
	if predict == nil {
		r.fail("attribute %d uses prediction %d with transform %d, which is obsolete or not defined", a.id, method, transform)
	}
	guess := make([]int32, a.width)
	for i := int32(0); int(i) < a.count && r.err == nil; i++ {
		predict(guess, i)
		correct(a.value(i), guess)
	}
}

func (r *reader) wrappedPredictor(a, positions *attribute, method int) predictor {
	switch {
	case method == predictPrevious:
		return a.previousValue
	case method == predictParallelogram:
		return func(guess []int32, i int32) {
			if !a.parallelogram(guess, i, a.order.corners[i]) {
				a.previousValue(guess, i)
			}
		}
	case method == predictParallelograms:
		return r.parallelogramsPredictor(a)
	case method == predictUV && a.width == 2:
		return r.uvPredictor(a, positions)
	}
	return nil
}

// readWrap returns a corrector whose sums wrap round within the range of the values.
func (r *reader) readWrap() corrector {
	least, most := r.int32(), r.int32()
	if most < least {
		r.fail("an attribute's range, %d to %d, is empty", least, most)
	}
	span := most - least + 1
	return func(correction, guess []int32) {
		for c, g := range guess {
			v := min(max(g, least), most) + correction[c]
			if v > most {
				v -= span
			} else if v < least {
				v += span
			}
			correction[c] = v
		}
	}
}

func (a *attribute) previousValue(guess []int32, i int32) {
	if i == 0 {
		clear(guess)
	} else {
		copy(guess, a.value(i-1))
	}
}

// parallelogram completes the triangle across from corner, if its values all come before i.
func (a *attribute) parallelogram(guess []int32, i, corner int32) bool {
	o := a.order
	across := o.opposite[corner]
	if across == none {
		return false
	}
	far, left, right := o.valueAt(across), o.valueAt(next(across)), o.valueAt(previous(across))
	if max(far, left, right) >= i {
		return false
	}
	f, l, r := a.value(far), a.value(left), a.value(right)
	for c := range guess {
		guess[c] = l[c] + r[c] - f[c]
	}
	return true
}

// around appends to dst the corners of a fan: from start leftwards, then those right of start.
func (s *surface) around(dst []int32, start int32) []int32 {
	for corner := start; corner != none; {
		dst = append(dst, corner)
		if corner = s.swingLeft(corner); corner == start {
			return dst
		}
	}
	return s.fan(dst, s.swingRight(start))
}

// parallelogramsPredictor averages up to four parallelograms round a vertex, less those that the
// stream flags as lying over a crease. Each count of parallelograms has its own flags.
func (r *reader) parallelogramsPredictor(a *attribute) predictor {
	const most = 4
	var creases [most]flags
	for i := range creases {
		if r.count() > 0 {
			creases[i] = r.startFlags()
		}
	}
	var fan []int32
	candidates := make([]int32, most*a.width)
	return func(guess []int32, i int32) {
		found := 0
		fan = a.order.around(fan[:0], a.order.corners[i])
		for _, corner := range fan {
			if found < most && a.parallelogram(candidates[found*a.width:][:a.width], i, corner) {
				found++
			}
		}
		clear(guess)
		used := int32(0)
		for k := range found {
			if !creases[found-1].next() {
				used++
				for c := range guess {
					guess[c] += candidates[k*a.width+c]
				}
			}
		}
		if used == 0 {
			a.previousValue(guess, i)
			return
		}
		for c := range guess {
			guess[c] /= used
		}
	}
}

// vector is a quantised position, or a difference or product of them.
type vector = vec3.V[int64]

// at returns the stored position at a corner.
func (a *attribute) at(corner int32) vector {
	p := a.stored[3*int(a.order.valueAt(corner)):][:3]
	return vector{X: int64(p[0]), Y: int64(p[1]), Z: int64(p[2])}
}

// uvPredictor lays a triangle's shape in space on its known edge in the texture. The stream says,
// last to first, on which side of that edge each tip falls.
func (r *reader) uvPredictor(a, positions *attribute) predictor {
	count := int(r.int32())
	if count < 0 || count > a.count {
		r.fail("attribute %d has %d orientations for %d values", a.id, count, a.count)
		return nil
	}
	sides, unchanged, side := make([]int32, count), r.startFlags(), int32(1)
	for i := range sides {
		if !unchanged.next() {
			side = -side
		}
		sides[i] = side
	}
	return func(guess []int32, i int32) {
		corner := a.order.corners[i]
		from, to := a.order.valueAt(next(corner)), a.order.valueAt(previous(corner))
		if from >= i {
			a.previousValue(guess, i)
			return
		}
		fromUV, toUV := [2]int32(a.value(from)), [2]int32(a.value(to))
		if copy(guess, fromUV[:]); to >= i || fromUV == toUV {
			return
		}
		origin := positions.at(next(corner))
		edge, tip := positions.at(previous(corner)).Minus(origin), positions.at(corner).Minus(origin)
		length2 := edge.Dot(edge)
		if length2 == 0 {
			return
		}
		if len(sides) == 0 {
			r.fail("attribute %d has too few orientations", a.id)
			return
		}
		along := edge.Dot(tip)
		height := tip.Minus(edge.Times(along).Over(length2))
		across := int64(pop(&sides)) * floorSqrt(uint64(height.Dot(height)*length2))
		du, dv := int64(toUV[0])-int64(fromUV[0]), int64(toUV[1])-int64(fromUV[1])
		guess[0] = int32((int64(fromUV[0])*length2 + du*along + dv*across) / length2)
		guess[1] = int32((int64(fromUV[1])*length2 + dv*along - du*across) / length2)
	}
}

func floorSqrt(n uint64) int64 {
	root := min(uint64(math.Sqrt(float64(n))), math.MaxUint32)
	if root*root > n {
		root--
	} else if root < math.MaxUint32 && (root+1)*(root+1) <= n {
		root++
	}
	return int64(root)
}
