package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// eachBlock emits a function's loop over its parameter blocks, and its result ok.
func eachBlock(body func()) {
	ok := GP8()
	MOVB(Imm(0), ok)
	repeat("block", integer("blocks"), body)
	MOVB(Imm(1), ok)
	Label("done")
	Store(ok, Return("ok"))
	finish()
}

// inverseLength ends the loop of eachBlock, with ok false, if float32 is too narrow for any lane.
func inverseLength(v triple) vector {
	const notAtLeast, notAtMost = 0x19, 0x16 // both hold for a NaN
	square, small, large := v.dot(v), broadcast(leastSquare), broadcast(greatestSquare)
	VCMPPS(Imm(notAtLeast), small, square, small)
	VCMPPS(Imm(notAtMost), large, square, large)
	VORPS(small, large, large)
	VTESTPS(large, large)
	JNZ(LabelRef("done"))
	VSQRTPS(square, square)
	return binary(VDIVPS, broadcast(one), square)
}

// negateWhereNegative negates v, in place, in the lanes where test is below zero.
func negateWhereNegative(v, test vector) vector {
	const less = 0x11
	mask := YMM()
	VXORPS(test, test, mask)
	VCMPPS(Imm(less), mask, test, mask)
	VANDPS(broadcast(signBit), mask, mask)
	VXORPS(mask, v, v)
	return v
}

// normals uses x (b×c) + y (c×a) + z (a×b) = x (b×c) + a × (z b - y c).
func normals() {
	function("normalsAVX2", "func(dst, src, matrices *float32, blocks int) (ok bool)",
		"is Normals for whole blocks. It gives up where a length needs more range than float32.")
	dst, src, matrices := pointer("dst"), pointer("src"), pointer("matrices")
	eachBlock(func() {
		n, b, c := loadPacked(src), loadColumn(matrices, 1), loadColumn(matrices, 2)
		mixed := b.times(n[2]).subTimes(c, n[1])
		bc, a := b.cross(c), loadColumn(matrices, 0)
		det := a.dot(bc)
		normal := bc.times(n[0]).addCross(a, mixed)
		storePacked(normal.times(negateWhereNegative(inverseLength(normal), det)), dst)
		advance(dst, blockSize)
		advance(src, blockSize)
		advance(matrices, blockVertices*matrixSize)
	})
}

func tangents() {
	function("tangentsAVX2", "func(dst, src, rest, matrices *float32, blocks int) (ok bool)",
		"is Tangents for whole blocks. It gives up where a length needs more range than float32.")
	dst, src, rest, matrices := pointer("dst"), pointer("src"), pointer("rest"), pointer("matrices")
	eachBlock(func() {
		t, b, c := loadPacked(src), loadColumn(matrices, 1), loadColumn(matrices, 2)
		tangent := b.times(t[1]).addTimes(c, t[2])
		bc, a := b.cross(c), loadColumn(matrices, 0)
		scale := inverseLength(tangent.addTimes(a, t[0]))
		det := a.times(scale).dot(bc) // scaled, so that it stays within range
		tangent = tangent.times(scale)
		storeRows(tangent, negateWhereNegative(loadRows(rest, vec4Size, 4)[3], det), dst, vec4Size)
		advance(dst, blockVertices*vec4Size)
		advance(rest, blockVertices*vec4Size)
		advance(src, blockSize)
		advance(matrices, blockVertices*matrixSize)
	})
}

// move turns p by the quaternion (v, w) as p + k v × (v × p + w p), with k = 2/|q|².
func move(name string, points bool) {
	function(name, "func(vectors, duals *float32, blocks int)", "is one case of Move, for whole blocks.")
	vectors, duals := pointer("vectors"), pointer("duals")
	repeat("block", integer("blocks"), func() {
		q := loadRows(duals, dualSize, 4)
		v, w := triple(q[:3]), q[3]
		square := v.dot(v)
		VFMADD231PS(w, w, square)
		k := binary(VDIVPS, broadcast(two), square)
		p := loadPacked(vectors)
		p.addCross(v, v.cross(p).addTimes(p, w).times(k))
		if points {
			d := loadRows(duals.Offset(vec4Size), dualSize, 4)
			p.addTimes(v.cross(triple(d[:3])).addTimes(triple(d[:3]), w).subTimes(v, d[3]), k)
		}
		storePacked(p, vectors)
		advance(vectors, blockSize)
		advance(duals, blockVertices*dualSize)
	})
	finish()
}
