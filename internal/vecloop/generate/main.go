// Command generate writes the AVX2 loops of package vecloop. It is a module of its own, so that
// users of meshexport do not download avo.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of vecloop's types, in bytes unless they count something else.
const (
	floatSize   = 4
	vec3Size    = 12
	vec4Size    = 16
	ymmSize     = 32
	slotSize    = 8
	matrixSize  = 64
	matrixShift = 6
	dualSize    = 32
	dualShift   = 5

	blockVertices = 8
	blockSize     = blockVertices * vec3Size
	tileBlocks    = 8
	tileSize      = tileBlocks * blockSize
	lanes         = 4
)

type vector = reg.VecVirtual

func main() {
	ConstraintExpr("!purego")
	skin()
	blend()
	sumDuals()
	move("movePointsAVX2", true)
	move("turnAVX2", false)
	normals()
	tangents()
	extend()
	morph()
	Generate()
}

func function(name, signature, doc string) {
	TEXT(name, NOSPLIT, signature)
	Doc(name + " " + doc)
	Pragma("noescape")
}

func finish() {
	VZEROUPPER()
	RET()
}

func integer(name string) reg.Register { return Load(Param(name), GP64()) }
func pointer(name string) Mem          { return Mem{Base: integer(name)} }

func advance(m Mem, bytes int) { ADDQ(U32(bytes), m.Base) }

// repeat runs body count times, which must be at least once, and leaves count at zero.
func repeat(label string, count reg.Register, body func()) {
	Label(label)
	body()
	DECQ(count)
	JNZ(LabelRef(label))
}

func broadcast(from Op) vector {
	v := YMM()
	VBROADCASTSS(from, v)
	return v
}

func load(from Mem) vector {
	v := YMM()
	VMOVUPS(from, v)
	return v
}

func constants(name string, values ...Constant) Mem {
	table := GLOBL(name, RODATA|NOPTR)
	for i, value := range values {
		DATA(i*floatSize, value)
	}
	return table
}

var (
	one      = constants("one", F32(1))
	two      = constants("two", F32(2))
	signBit  = constants("signBit", U32(1<<31))
	halfRuns = constants("halfRuns", U32(0), U32(0), U32(0), U32(0), U32(1), U32(1), U32(1), U32(1))

	quarterMargin = constants("quarterMargin", F32(1e-4/4)) // of HalfTurnMargin, for each of four products

	// Within these, a squared length and the products that it came from keep their precision.
	leastSquare    = constants("leastSquare", U32(0x0d800000))    // 2^-100
	greatestSquare = constants("greatestSquare", U32(0x71800000)) // 2^100
)
