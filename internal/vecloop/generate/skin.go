package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// unrolledWidths is the most slots for which a vertex has straight-line code.
const unrolledWidths = 4

// eachVertex emits a loop over the parameters count, slots and width, for each unrolled width and
// for any other. vertex makes its code from a function that visits the slots in order.
func eachVertex(vertex func(eachSlot func(visit func(slot Mem, first bool)))) {
	count, slots, width := integer("count"), pointer("slots"), integer("width")
	for unrolled := 1; unrolled <= unrolledWidths; unrolled++ {
		wider := fmt.Sprint("wider", unrolled)
		CMPQ(width, Imm(uint64(unrolled)))
		JNE(LabelRef(wider))
		repeat(fmt.Sprint("vertex", unrolled), count, func() {
			vertex(func(visit func(Mem, bool)) {
				for s := range unrolled {
					visit(slots.Offset(s*slotSize), s == 0)
				}
				advance(slots, unrolled*slotSize)
			})
		})
		finish()
		Label(wider)
	}
	DECQ(width)
	repeat("vertex", count, func() {
		vertex(func(visit func(Mem, bool)) {
			visit(slots, true)
			advance(slots, slotSize)
			others := GP64()
			MOVQ(width, others)
			repeat("slot", others, func() {
				visit(slots, false)
				advance(slots, slotSize)
			})
		})
	})
	finish()
}

// lookUp returns a slot's element of a table, and its weight in every lane.
func lookUp(slot, table Mem, shift uint64) (Mem, vector) {
	index := GP64()
	MOVL(slot, index.As32())
	SHLQ(Imm(shift), index)
	return table.Idx(index, 1), broadcast(slot.Offset(floatSize))
}

// accumulate adds a product to sum, or starts it.
func accumulate(sum, weight vector, value Op, first bool) {
	if first {
		VMULPS(value, weight, sum)
	} else {
		VFMADD231PS(value, weight, sum)
	}
}

// sumMatrices returns a vertex's matrix as its first two columns and its last two.
func sumMatrices(matrices Mem, eachSlot func(func(Mem, bool))) (low, high vector) {
	low, high = YMM(), YMM()
	eachSlot(func(slot Mem, first bool) {
		matrix, weight := lookUp(slot, matrices, matrixShift)
		accumulate(low, weight, matrix, first)
		accumulate(high, weight, matrix.Offset(ymmSize), first)
	})
	return low, high
}

func skin() {
	function("skinAVX2", "func(dst, src, matrices *float32, slots *int32, count, width int)", "is Skin.")
	dst, src, matrices := pointer("dst"), pointer("src"), pointer("matrices")
	ones, spread := broadcast(one), load(halfRuns)
	eachVertex(func(eachSlot func(func(Mem, bool))) {
		low, high := sumMatrices(matrices, eachSlot)
		xy, z1 := YMM(), broadcast(src.Offset(2*floatSize))
		VBROADCASTSD(src, xy)
		VPERMILPS(spread, xy, xy)
		VBLENDPS(Imm(0xf0), ones, z1, z1)
		VMULPS(xy, low, low)
		VFMADD231PS(z1, high, low)

		point := XMM()
		VEXTRACTF128(Imm(1), low, point)
		VADDPS(low.AsX(), point, point)
		VMOVQ(point, dst)
		VEXTRACTPS(Imm(2), point, dst.Offset(2*floatSize))
		advance(src, vec3Size)
		advance(dst, vec3Size)
	})
}

func blend() {
	function("blendAVX2", "func(dst, matrices *float32, slots *int32, count, width int)", "is Blend.")
	dst, matrices := pointer("dst"), pointer("matrices")
	eachVertex(func(eachSlot func(func(Mem, bool))) {
		low, high := sumMatrices(matrices, eachSlot)
		VMOVUPS(low, dst)
		VMOVUPS(high, dst.Offset(ymmSize))
		advance(dst, matrixSize)
	})
}

func sumDuals() {
	function("sumDualsAVX2", "func(dst, duals *float32, slots *int32, count, width int)", "is SumDuals.")
	dst, duals := pointer("dst"), pointer("duals")
	sign, margin := broadcast(signBit), broadcast(quarterMargin)
	eachVertex(func(eachSlot func(func(Mem, bool))) {
		sum, heaviest := YMM(), YMM()
		eachSlot(func(slot Mem, first bool) {
			dual, weight := lookUp(slot, duals, dualShift)
			if first {
				VBROADCASTF128(dual, heaviest)
			} else {
				dot, swapped := YMM(), YMM()
				VBROADCASTF128(dual, dot)
				VFMADD213PS(margin, heaviest, dot)
				for _, pairs := range []uint64{0b10_11_00_01, 0b01_00_11_10} {
					VSHUFPS(Imm(pairs), dot, dot, swapped)
					VADDPS(swapped, dot, dot)
				}
				VANDPS(sign, dot, dot)
				VXORPS(dot, weight, weight)
			}
			accumulate(sum, weight, dual, first)
		})
		VMOVUPS(sum, dst)
		advance(dst, dualSize)
	})
}

func extend() {
	function("extendAVX2", "func(box *[2][4]float32, points *float32, count int)",
		"is Extend. It reads one number past the last point.")
	box, points := pointer("box"), pointer("points")
	least, greatest, point := XMM(), XMM(), XMM()
	VMOVUPS(box, least)
	VMOVUPS(box.Offset(vec4Size), greatest)
	repeat("point", integer("count"), func() {
		VMOVUPS(points, point)
		VMINPS(least, point, least)
		VMAXPS(greatest, point, greatest)
		advance(points, vec3Size)
	})
	VMOVUPS(least, box)
	VMOVUPS(greatest, box.Offset(vec4Size))
	RET()
}
