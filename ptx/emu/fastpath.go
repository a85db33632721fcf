package emu

import (
	"math"

	"github.com/x448/float16"

	"github.com/meshexport/meshexport/ptx"
)

// vector computes every lane of an instruction in one loop. keep has a one for each bit of the destination.
type vector func(d, a, b, c *lanes, keep uint64)

// fastPath returns the loop for one of the instructions that kernels spend their time in, or nil.
func fastPath(form *ptx.Form) vector {
	switch t := form.Type(); {
	case form.Op == ptx.OpMov:
		return func(d, a, _, _ *lanes, _ uint64) { *d = *a }
	case form.Op == ptx.OpSelp:
		return func(d, a, b, c *lanes, _ uint64) {
			for i := range d {
				d[i] = b[i] ^ (a[i]^b[i])&-c[i]
			}
		}
	case form.Has(ptx.Sat) || form.Has(ptx.FTZ):
		return nil
	case form.Op == ptx.OpCvt:
		return fastConversion(form)
	case t == ptx.F32 && roundingOf(form) == toNearest:
		return fastFloat(form.Op)
	case t.IsFloat():
		return nil
	case form.Op == ptx.OpSetp:
		return compareIntegers(form)
	case form.Op == ptx.OpMul || form.Op == ptx.OpMad:
		return fastProduct(form)
	}
	return fastInteger(form.Op, signFlip(form.Type()))
}

func fastFloat(op ptx.Op) vector {
	switch op {
	case ptx.OpAdd:
		return addF32
	case ptx.OpSub:
		return subtractF32
	case ptx.OpMul:
		return multiplyF32
	case ptx.OpFMA, ptx.OpMad:
		return fusedMultiplyAdd
	case ptx.OpNeg:
		return negateF32
	}
	return nil
}

func addF32(d, a, b, _ *lanes, _ uint64) {
	for i := range d {
		d[i] = fromF32(asF32(a[i]) + asF32(b[i]))
	}
}

func subtractF32(d, a, b, _ *lanes, _ uint64) {
	for i := range d {
		d[i] = fromF32(asF32(a[i]) - asF32(b[i]))
	}
}

func multiplyF32(d, a, b, _ *lanes, _ uint64) {
	for i := range d {
		d[i] = fromF32(asF32(a[i]) * asF32(b[i]))
	}
}

func negateF32(d, a, _, _ *lanes, _ uint64) {
	for i := range d {
		d[i] = a[i] ^ 1<<31
	}
}

// fusedMultiplyAdd works in float64, where the product is exact. Rounding the sum twice can go
// wrong only if the first rounding lands on a tie, whose low 28 bits are zero, and few sums do.
func fusedMultiplyAdd(d, a, b, c *lanes, _ uint64) {
	for i := range d {
		x, y, z := float64(asF32(a[i])), float64(asF32(b[i])), float64(asF32(c[i]))
		sum := x*y + z
		if math.Float64bits(sum)<<36 == 0 && float64(float32(sum)) != sum {
			sum = fmaToOdd(x, y, z)
		}
		d[i] = fromF32(float32(sum))
	}
}

// fastConversion serves conversions between integers, and the plain ones between f32 and f16.
func fastConversion(form *ptx.Form) vector {
	switch to, from := form.Types[0], form.Types[1]; {
	case !to.IsFloat() && !from.IsFloat():
		fromBits, fromSign, toBits, toSign := ones(width(from)), signFlip(from), ones(width(to)), signFlip(to)
		return func(d, a, _, _ *lanes, keep uint64) {
			for i := range d {
				d[i] = ((a[i]&fromBits^fromSign-fromSign)&toBits ^ toSign - toSign) & keep
			}
		}
	case from == ptx.F32 && (to == ptx.F16 || to == ptx.F16x2) && form.Has(ptx.RN) && !form.Has(ptx.ReLU):
		return func(d, a, b, _ *lanes, _ uint64) {
			for i := range d {
				half := toF16(a[i])
				if to == ptx.F16x2 {
					half = half<<16 | toF16(b[i])
				}
				d[i] = half
			}
		}
	}
	return nil
}

func toF16(x uint64) uint64 {
	if f32.isNaN(x) {
		return f16.nan()
	}
	return uint64(float16.Fromfloat32(asF32(x)).Bits())
}

func compareIntegers(form *ptx.Form) vector {
	accepted, flip := uint64(satisfiedBy(form.Comparison())), signFlip(form.Type())
	return func(d, a, b, _ *lanes, _ uint64) {
		for i := range d {
			x, y := a[i]^flip, b[i]^flip
			d[i] = accepted >> ((bit(x >= y) + bit(x > y)) & 3) & 1
		}
	}
}

// fastProduct serves mul as well as mad, since a missing source is zero.
func fastProduct(form *ptx.Form) vector {
	if form.Has(ptx.Hi) {
		return nil
	}
	sign := signFlip(form.Type())
	return func(d, a, b, c *lanes, keep uint64) {
		for i := range d {
			d[i] = ((a[i]^sign-sign)*(b[i]^sign-sign) + c[i]) & keep
		}
	}
}

func fastInteger(op ptx.Op, sign uint64) vector {
	switch op {
	case ptx.OpAdd:
		return func(d, a, b, _ *lanes, keep uint64) {
			for i := range d {
				d[i] = (a[i] + b[i]) & keep
			}
		}
	case ptx.OpSub:
		return func(d, a, b, _ *lanes, keep uint64) {
			for i := range d {
				d[i] = (a[i] - b[i]) & keep
			}
		}
	case ptx.OpAnd:
		return func(d, a, b, _ *lanes, _ uint64) {
			for i := range d {
				d[i] = a[i] & b[i]
			}
		}
	case ptx.OpShl:
		return func(d, a, b, _ *lanes, keep uint64) {
			for i := range d {
				d[i] = a[i] << b[i] & keep
			}
		}
	case ptx.OpShr:
		return func(d, a, b, _ *lanes, keep uint64) {
			for i := range d {
				negative := -bit(a[i]&sign != 0) & keep
				d[i] = (a[i]^negative)>>b[i] ^ negative
			}
		}
	case ptx.OpMin:
		return func(d, a, b, _ *lanes, _ uint64) {
			for i := range d {
				d[i] = min(a[i]^sign, b[i]^sign) ^ sign
			}
		}
	}
	return nil
}
