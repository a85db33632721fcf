package emu

import (
	"math"

	"github.com/meshexport/meshexport/ptx"
)

// conversion returns a cvt that has no fast path, which between integers means one that saturates.
// An integer result comes back extended to 64 bits.
func conversion(form *ptx.Form) scalar {
	to, from := form.Types[0], form.Types[1]
	switch {
	case to.IsFloat() && from.IsFloat():
		return floatToFloat(form)
	case from.IsFloat():
		return floatToInteger(form)
	case to.IsFloat():
		f, extend, mode, signed := formatOf(to), extender(from), roundingOf(form), from.IsSigned()
		return func(a, _, _, _ uint64) uint64 {
			if a = extend(a); signed && int64(a) < 0 {
				return f.pack(true, -a, 0, mode)
			}
			return f.pack(false, a, 0, mode)
		}
	}
	read := extender(from)
	least, most := integerRange(to)
	return func(a, _, _, _ uint64) uint64 {
		if a = read(a); from.IsSigned() && int64(a) < 0 {
			return uint64(max(int64(a), least))
		}
		return min(a, most)
	}
}

func integerRange(t ptx.Type) (least int64, most uint64) {
	return int64(-signFlip(t)), ones(width(t)) - signFlip(t)
}

// floatSource returns the function that reads a cvt's source, and makes it whole if the form says to.
func floatSource(form *ptx.Form) func(uint64) float64 {
	f := formatOf(form.Types[1])
	flush := form.Has(ptx.FTZ) && f == f32
	whole := [...]func(float64) float64{
		ptx.RNI: math.RoundToEven, ptx.RZI: math.Trunc, ptx.RMI: math.Floor, ptx.RPI: math.Ceil,
	}[form.Rounding()]
	return func(a uint64) float64 {
		if flush {
			a = f.flush(a)
		}
		if whole == nil {
			return f.value(a)
		}
		return whole(f.value(a))
	}
}

func floatToFloat(form *ptx.Form) scalar {
	f, read, mode := formatOf(form.Type()), floatSource(form), roundingOf(form)
	op := withResultModifiers(func(a, _, _, _ uint64) uint64 { return f.round(read(a), mode) }, form, f)
	switch {
	case len(form.Src) == 2:
		return func(a, b, _, _ uint64) uint64 { return op(a, 0, 0, 0)<<16 | op(b, 0, 0, 0) }
	case f == tf32:
		return func(a, _, _, _ uint64) uint64 { return op(a, 0, 0, 0) << (f32.fraction - tf32.fraction) }
	}
	return op
}

// floatToInteger clamps to the result's range. NaN gives zero, or the top bit alone if either type has 64 bits.
func floatToInteger(form *ptx.Form) scalar {
	to, read := form.Type(), floatSource(form)
	least, most := integerRange(to)
	var forNaN uint64
	if width(to) == 64 || form.Types[1] == ptx.F64 {
		forNaN = extender(to)(1 << (width(to) - 1))
	}
	return func(a, _, _, _ uint64) uint64 {
		switch x := read(a); {
		case math.IsNaN(x):
			return forNaN
		case x >= float64(most):
			return most
		case x >= 0:
			return uint64(x)
		default:
			return uint64(int64(max(x, float64(least))))
		}
	}
}

// addressConversion returns a cvta. Global and const addresses are generic already.
func addressConversion(form *ptx.Form) scalar {
	window := [ptx.Param]uint64{ptx.Shared: sharedWindow, ptx.Local: localWindow}[form.Space]
	if form.Has(ptx.To) {
		window = -window
	}
	return func(a, _, _, _ uint64) uint64 { return a + window }
}
