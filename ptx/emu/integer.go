package emu

import (
	"math"
	"math/bits"

	"github.com/meshexport/meshexport/ptx"
)

// signFlip returns a signed type's sign bit, and 0 for other types. Flipping it makes values compare
// as unsigned numbers, and subtracting it again extends the sign.
func signFlip(t ptx.Type) uint64 { return bit(t.IsSigned()) << (width(t) - 1) }

// extender returns the function that cuts a value to a type's width and extends it to 64 bits.
func extender(t ptx.Type) func(uint64) uint64 {
	keep, sign := ones(width(t)), signFlip(t)
	return func(x uint64) uint64 { return x&keep ^ sign - sign }
}

// integerOp returns the integer arithmetic that has no fast path.
func integerOp(form *ptx.Form) scalar {
	t := form.Type()
	sign, extend := signFlip(t), extender(t)
	switch form.Op {
	case ptx.OpAdd:
		return func(a, b, _, _ uint64) uint64 { return saturateS32(extend(a) + extend(b)) }
	case ptx.OpSub:
		return func(a, b, _, _ uint64) uint64 { return saturateS32(extend(a) - extend(b)) }
	case ptx.OpMul, ptx.OpMad:
		return highProduct(t)
	case ptx.OpSad:
		return func(a, b, c, _ uint64) uint64 { return max(a^sign, b^sign) - min(a^sign, b^sign) + c }
	case ptx.OpDiv, ptx.OpRem:
		return division(t, form.Op == ptx.OpRem)
	case ptx.OpAbs:
		return func(a, _, _, _ uint64) uint64 { return min(extend(a), -extend(a)) }
	case ptx.OpNeg:
		return func(a, _, _, _ uint64) uint64 { return -a }
	case ptx.OpMax:
		return func(a, b, _, _ uint64) uint64 { return max(a^sign, b^sign) ^ sign }
	case ptx.OpDP4A:
		return byteDotProduct(t.IsSigned(), form.Types[1].IsSigned())
	}
	return nil
}

func saturateS32(x uint64) uint64 { return uint64(min(max(int64(x), math.MinInt32), math.MaxInt32)) }

func highProduct(t ptx.Type) scalar {
	n, extend, signed := width(t), extender(t), bit(t.IsSigned())
	if n < 64 {
		return func(a, b, c, _ uint64) uint64 { return extend(a)*extend(b)>>n + c }
	}
	return func(a, b, c, _ uint64) uint64 {
		high, _ := bits.Mul64(a, b)
		return high - signed*(a>>63*b+b>>63*a) + c
	}
}

// division gives all ones for a divisor of zero, which PTX leaves open.
func division(t ptx.Type, remainder bool) scalar {
	extend, signed := extender(t), t.IsSigned()
	return func(a, b, _, _ uint64) uint64 {
		if b == 0 {
			return math.MaxUint64
		}
		var quotient uint64
		if signed {
			quotient = uint64(int64(extend(a)) / int64(extend(b)))
		} else {
			quotient = a / b
		}
		if remainder {
			return a - quotient*b
		}
		return quotient
	}
}

func byteDotProduct(aSigned, bSigned bool) scalar {
	aSign, bSign := bit(aSigned)<<7, bit(bSigned)<<7
	return func(a, b, c, _ uint64) uint64 {
		for ; a != 0; a, b = a>>8, b>>8 {
			c += (a&0xff ^ aSign - aSign) * (b&0xff ^ bSign - bSign)
		}
		return c
	}
}

// bitOp returns the logic and bit manipulation that has no fast path.
func bitOp(form *ptx.Form) scalar {
	t := form.Type()
	n := width(t)
	switch form.Op {
	case ptx.OpOr:
		return func(a, b, _, _ uint64) uint64 { return a | b }
	case ptx.OpXor:
		return func(a, b, _, _ uint64) uint64 { return a ^ b }
	case ptx.OpNot:
		return func(a, _, _, _ uint64) uint64 { return ^a }
	case ptx.OpCnot:
		return func(a, _, _, _ uint64) uint64 { return bit(a == 0) }
	case ptx.OpLop3:
		return lookUpLogic
	case ptx.OpShf:
		return funnelShift(form.Has(ptx.Left), form.Has(ptx.Wrap))
	case ptx.OpPopc:
		return func(a, _, _, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) }
	case ptx.OpClz:
		return func(a, _, _, _ uint64) uint64 { return uint64(int(n) - bits.Len64(a)) }
	case ptx.OpBfind:
		return findBit(t, form.Has(ptx.ShiftAmount))
	case ptx.OpBrev:
		return func(a, _, _, _ uint64) uint64 { return bits.Reverse64(a) >> (64 - n) }
	case ptx.OpBfe:
		return extractField(t)
	case ptx.OpBfi:
		return func(a, b, start, length uint64) uint64 {
			field := ones(uint(length&0xff)) << (start & 0xff)
			return b&^field | a<<(start&0xff)&field
		}
	case ptx.OpPrmt:
		return permuteBytes
	}
	return nil
}

func lookUpLogic(a, b, c, table uint64) (result uint64) {
	for row := range uint64(8) {
		result |= -(table >> row & 1) & (a ^ (row>>2&1 - 1)) & (b ^ (row>>1&1 - 1)) & (c ^ (row&1 - 1))
	}
	return result
}

func funnelShift(left, wrap bool) scalar {
	return func(low, high, shift, _ uint64) uint64 {
		if wrap {
			shift %= 32
		}
		if shift = min(shift, 32); left {
			shift = 32 - shift
		}
		return (high<<32 | low) >> shift
	}
}

func findBit(t ptx.Type, asShift bool) scalar {
	n, sign := width(t), signFlip(t)
	return func(a, _, _, _ uint64) uint64 {
		if a&sign != 0 {
			a ^= ones(n)
		}
		if asShift && a != 0 {
			return uint64(int(n) - bits.Len64(a))
		}
		return uint64(bits.Len64(a) - 1)
	}
}

func extractField(t ptx.Type) scalar {
	n, signed := width(t), t.IsSigned()
	return func(a, start, length, _ uint64) uint64 {
		start, length = start&0xff, min(length&0xff, 64)
		if !signed || length == 0 {
			return a >> start & ones(uint(length))
		}
		return uint64(signExtend(uint64(signExtend(a, n)>>start), uint(length)))
	}
}

func permuteBytes(a, b, selectors, _ uint64) (result uint64) {
	for i := range 4 {
		selector := selectors >> (4 * i)
		chosen := int8((b<<32 | a) >> (selector & 7 * 8))
		if selector&8 != 0 {
			chosen >>= 7
		}
		result |= uint64(uint8(chosen)) << (8 * i)
	}
	return result
}
