package kernels

import (
	"math"
	"slices"

	"github.com/meshexport/meshexport/ptx"
)

// canDivideBy returns whether a squared length has a reciprocal. testp.normal would pass zero.
func (e *emitter) canDivideBy(square ptx.Value) ptx.Value {
	const leastNormal = 0x1p-126
	return e.And(e.GreaterEqual(square, ptx.Float(leastNormal)), e.Is(ptx.Finite, square))
}

// unitQuaternion normalises q to the precision of a float32, which a long chain of joints needs.
// Zero becomes the identity.
func (e *emitter) unitQuaternion(q vector) vector {
	square := e.dot(q, q)
	k := e.Rsqrt(square, ptx.FTZ)
	k = e.FMA(e.Mul(k, ptx.Float(0.5)), e.FMA(e.Neg(e.Mul(square, k)), k, ptx.Float(1.0)), k)
	return e.choose(e.canDivideBy(square), e.scale(q, k), constants(0, 0, 0, 1))
}

// rotation returns the 3×3 matrix of q, whose length does not matter. Zero is the identity.
func (e *emitter) rotation(q vector) matrix {
	square := e.dot(q, q)
	twice := e.scale(q, e.Select(e.canDivideBy(square), e.Div(ptx.Float(2.0), square, ptx.Full), ptx.Float(0.0)))
	m := rowsOf(make([]ptx.Value, 9))
	for i := range 3 {
		j, k := (i+1)%3, (i+2)%3
		m[i][i] = e.Sub(ptx.Float(1.0), e.FMA(q[j], twice[j], e.Mul(q[k], twice[k])))
		even := e.Mul(q[i], twice[j])
		m[i][j], m[j][i] = e.FMA(e.Neg(q[3]), twice[k], even), e.FMA(q[3], twice[k], even)
	}
	return m
}

// quaternion returns the unit quaternion of a rotation matrix. Each row of the symmetric matrix
// below is a multiple of it, and the one with the largest diagonal is the most exact.
func (e *emitter) quaternion(m matrix) vector {
	rows := each(4, func(int) vector { return make(vector, 4) })
	rows[3][3] = e.Add(e.Add(m[0][0], m[1][1]), e.Add(m[2][2], ptx.Float(1.0)))
	for i := range 3 {
		j, k := (i+1)%3, (i+2)%3
		rows[i][i] = e.Sub(e.Add(m[i][i], ptx.Float(1.0)), e.Add(m[j][j], m[k][k]))
		rows[i][j] = e.Add(m[i][j], m[j][i])
		rows[i][3] = e.Sub(m[k][j], m[j][k])
		rows[j][i], rows[3][i] = rows[i][j], rows[i][3]
	}
	best, diagonal := rows[3], rows[3][3]
	for i := range 3 {
		best, diagonal = e.choose(e.Greater(rows[i][i], diagonal), rows[i], best), e.Max(diagonal, rows[i][i])
	}
	return e.unitQuaternion(best)
}

// turn returns what a unit quaternion adds to v, divided by 2. With a dual part, that includes
// the translation. For a quaternion of another length, divide by its square too.
func (e *emitter) turn(real, dual, v vector) vector {
	inner := e.addScaled(e.cross(real, v), v, real[3])
	if dual == nil {
		return e.cross(real, inner)
	}
	moved := e.addScaled(e.cross(real, e.add(inner, dual)), dual, real[3])
	return e.addScaled(moved, real, e.Neg(dual[3]))
}

// slerp moves the share u of the short arc between two unit quaternions. The result is not of
// unit length: sin(uθ) is u·sinc(uθ) times a factor that both ends share, so that there is no
// case for small angles.
func (e *emitter) slerp(from, to vector, u ptx.Value) vector {
	cos := e.dot(from, to)
	angle2 := e.horner(e.Max(e.Sub(ptx.Float(1.0), e.Abs(cos)), ptx.Float(0.0)), squaredAngleSeries())
	weight := func(u ptx.Value) ptx.Value { return e.Mul(u, e.sinc(e.Mul(e.Mul(u, u), angle2))) }
	toWeight := weight(u)
	toWeight = e.Select(e.Less(cos, ptx.Float(0.0)), e.Neg(toWeight), toWeight)
	return e.addScaled(e.scale(from, weight(e.Sub(ptx.Float(1.0), u))), to, toWeight)
}

// fromAxisAngle returns the quaternion that turns about v by its length.
func (e *emitter) fromAxisAngle(v vector) vector {
	const turn = 2 * math.Pi
	angle := e.Sqrt(e.dot(v, v), ptx.Approx)
	turns := e.Convert(ptx.F32, e.Mul(angle, ptx.Float(1/turn)), ptx.RNI)
	least := e.FMA(turns, ptx.Float(float64(float32(turn))-turn), e.FMA(turns, ptx.Float(-turn), angle))
	kept := e.Select(e.Equal(turns, ptx.Float(0.0)), ptx.Float(1.0), e.Div(least, angle, ptx.Full))
	half2 := e.Mul(e.Mul(least, least), ptx.Float(0.25))
	sincQuarter := e.sinc(e.Mul(half2, ptx.Float(0.25)))
	cosHalf := e.FMA(e.Mul(half2, ptx.Float(-0.5)), e.Mul(sincQuarter, sincQuarter), ptx.Float(1.0))
	return append(e.scale(v, e.Mul(e.Mul(kept, ptx.Float(0.5)), e.sinc(half2))), cosHalf)
}

// sinc returns sin(x)/x from x², for x up to π/2.
func (e *emitter) sinc(square ptx.Value) ptx.Value {
	series := []float64{1}
	for n := 1.0; n <= 6; n++ {
		series = append(series, -series[len(series)-1]/(2*n*(2*n+1)))
	}
	return e.horner(square, series)
}

// squaredAngleSeries returns the Taylor series of acos(1-x)², to float32's precision for slerp
// with x up to 1.
func squaredAngleSeries() []float64 {
	series := []float64{0, 2}
	for n := 1.0; n < 16; n++ {
		series = append(series, series[len(series)-1]*n*n/((n+1)*(2*n+1)))
	}
	return series
}

func (e *emitter) horner(x ptx.Value, series []float64) ptx.Value {
	sum := ptx.Float(series[len(series)-1])
	for _, coefficient := range slices.Backward(series[:len(series)-1]) {
		sum = e.FMA(x, sum, ptx.Float(coefficient))
	}
	return sum
}
