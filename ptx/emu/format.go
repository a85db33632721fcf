package emu

import (
	"math"
	"math/big"
	"math/bits"
)

// rounding is the direction in which an inexact result moves.
type rounding uint8

const (
	toNearest rounding = iota // ties to even
	toZero
	down
	up
	toNearestAway

	// flushing may be added to any of those. A result becomes zero if it is below the normal range
	// once rounded to full precision.
	flushing rounding = 8
)

// format is an IEEE 754 binary format, by the widths of its fields.
type format struct{ exponent, fraction uint }

var (
	f16  = format{5, 10}
	bf16 = format{8, 7}
	tf32 = format{8, 10}
	f32  = format{8, 23}
	f64  = format{11, 52}
)

func (f format) sign() uint64     { return 1 << (f.exponent + f.fraction) }
func (f format) infinity() uint64 { return ones(f.exponent) << f.fraction }
func (f format) bias() int        { return 1<<(f.exponent-1) - 1 }

// nan is the one NaN that arithmetic gives, as on a GPU, which keeps payloads only in f64.
func (f format) nan() uint64 { return f.sign() - 1 }

func (f format) isNaN(x uint64) bool { return x&^f.sign() > f.infinity() }

// flush turns a subnormal into a zero of the same sign.
func (f format) flush(x uint64) uint64 {
	if x&f.infinity() == 0 {
		return x & f.sign()
	}
	return x
}

// saturate clamps to [+0, 1], and turns NaN into +0.
func (f format) saturate(x uint64) uint64 {
	if x > f.infinity() {
		return 0
	}
	return min(x, uint64(f.bias())<<f.fraction)
}

// value returns the number that x encodes.
func (f format) value(x uint64) float64 {
	switch f {
	case f64:
		return math.Float64frombits(x)
	case f16:
		if x&f.infinity() == f.infinity() {
			return float64(asF32(x&f.sign()<<16 | f32.infinity() | x&ones(10)<<13))
		}
		return math.Float64frombits(x&f.sign()<<48|x&^f.sign()<<42) * 0x1p1008
	}
	return float64(asF32(x << (f32.fraction - f.fraction)))
}

// round encodes x.
func (f format) round(x float64, mode rounding) uint64 {
	raw := math.Float64bits(x)
	switch {
	case f == f64:
		return raw
	case f == f32 && (mode == toNearest || mode == toNearest+flushing && math.Abs(x) >= 0x1p-126):
		return fromF32(float32(x))
	case math.IsNaN(x):
		return f.nan()
	case math.IsInf(x, 0):
		return raw>>63*f.sign() | f.infinity()
	}
	mantissa, exponent := raw&ones(52), int(raw>>52&ones(11))
	if exponent > 0 {
		mantissa |= 1 << 52
	}
	return f.pack(math.Signbit(x), mantissa, max(exponent, 1)-1075, mode)
}

// roundBig encodes x, which is finite and was truncated to 63 bits from a value that it equals if exact.
func (f format) roundBig(x *big.Float, exact bool, mode rounding) uint64 {
	var scaled big.Float
	exponent := x.MantExp(&scaled)
	mantissa, _ := scaled.SetMantExp(scaled.Abs(&scaled), 64).Uint64()
	return f.pack(x.Signbit(), mantissa|bit(!exact), exponent-64, mode)
}

// pack encodes mantissa × 2^exponent.
func (f format) pack(negative bool, mantissa uint64, exponent int, mode rounding) uint64 {
	sign := bit(negative) * f.sign()
	if mantissa == 0 {
		return sign
	}
	if least := uint64(1) << f.fraction; mode&flushing != 0 {
		if mode &^= flushing; f.pack(negative, mantissa, exponent+1, mode)&^sign < 2*least {
			return sign
		}
	}
	zeros := bits.LeadingZeros64(mantissa)
	mantissa <<= zeros
	field := exponent + 63 - zeros + f.bias()
	dropped := 63 - int(f.fraction) + max(1-field, 0)

	kept, rest := mantissa>>dropped, uint64(1) // rest is the dropped part, as a fraction of 1<<64
	if dropped <= 64 {
		rest = mantissa << (64 - dropped)
	}
	outward := mode == up && !negative || mode == down && negative
	const half = 1 << 63
	if outward && rest > 0 || mode == toNearest && rest > half-kept&1 || mode == toNearestAway && rest >= half {
		kept++
	}
	// The leading bit of kept adds the last 1 to the exponent, and a carry out of it another.
	encoded := uint64(min(max(field, 1)-1, 2*f.bias()))<<f.fraction + kept
	if encoded < f.infinity() {
		return sign | encoded
	}
	return sign | (f.infinity() - bit(!outward && mode != toNearest && mode != toNearestAway))
}

func asF32(x uint64) float32 { return math.Float32frombits(uint32(x)) }

func fromF32(x float32) uint64 {
	if x != x {
		return 0x7fffffff
	}
	return uint64(math.Float32bits(x))
}

// fmaToOdd returns a×b + c for operands of at most 32 bits, with its last bit set if it is
// inexact, so that rounding it to their format gives what rounding the exact result would.
func fmaToOdd(a, b, c float64) float64 {
	product := a * b // exact
	sum := product + c
	part := sum - product
	residual := (product - (sum - part)) + (c - part)
	if math.Float64bits(sum)&1 == 0 && math.Abs(residual) > 0 {
		return math.Nextafter(sum, math.Copysign(math.Inf(1), residual))
	}
	return sum
}
