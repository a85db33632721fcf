package ptx

// A row of the instruction table describes a family of forms.
//
// suffixes lists what follows the operation's name, in order. A bar separates
// choices, and a question mark makes the suffix optional.
//
// operands is PTX's own operand syntax, with "<-" after the destinations and
// with each operand replaced by what it must be:
//
//	T, U    a value of the instruction's first or second type
//	W       a value of twice T's size
//	u32     a value of that type
//	~T      the same, or a wider register
//	%T      a register, never a constant
//	T*4     a vector of four; T*v is as long as .v2 or .v4 says, or else a scalar
//	@       an address in the instruction's space; @shared names the space
//
// Other words are in namedOperand.
type row struct {
	op       Op
	suffixes string
	operands string
	need     need
}

// need is the least compute capability (80 for sm_80) and PTX version that
// something requires.
type need struct {
	capability int
	version    Version
}

func (n need) and(o need) need {
	return need{max(n.capability, o.capability), max(n.version, o.version)}
}

var (
	always = need{50, 40}
	halves = need{53, 42}
	synced = need{50, 60}
	ampere = need{80, 70}
	hopper = need{90, 78}
	bulk   = need{90, 80}
)

// modNeeds holds what a modifier requires on top of its row.
var modNeeds = [modCount]need{
	NaN: {80, 70}, ReLU: {80, 70}, Cluster: {90, 78},
	Relaxed: {70, 60}, Acquire: {70, 60}, Release: {70, 60}, AcqRel: {70, 60},
	L1EvictNormal: {70, 74}, L1EvictUnchanged: {70, 74}, L1EvictFirst: {70, 74},
	L1EvictLast: {70, 74}, L1NoAllocate: {70, 74},
	L2Prefetch64: {75, 74}, L2Prefetch128: {75, 74}, L2Prefetch256: {80, 74},
}

const (
	unsigned = "u16|u32|u64"
	signed   = "s16|s32|s64"
	integers = unsigned + "|" + signed
	anyInt   = "u8|s8|" + integers
	bitTypes = "b16|b32|b64"
	scalars  = bitTypes + "|" + integers + "|f32|f64"
	upTo32   = "b8|b16|b32|u8|u16|u32|s8|s16|s32|f32"
	only64   = "b64|u64|s64|f64"

	rounding      = "rn|rz|rm|rp"
	wholeRounding = "rni|rzi|rmi|rpi"
	floatCompare  = "eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan"
	eviction      = "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate"
	prefetchSize  = "L2::64B|L2::128B|L2::256B"
	scope         = "cta|cluster|gpu|sys"
	outOfBounds   = "trap|clamp|zero"

	oneSource    = "T <- T"
	twoSources   = "T <- T, T"
	threeSources = "T <- T, T, T"
	convert      = "~T <- ~U"
)

// tableRows returns the whole instruction table.
func tableRows() [][]row {
	return [][]row{integerRows, floatRows, halfRows, bitRows, moveRows, memoryRows(), atomicRows(), syncRows, imageRows, controlRows}
}

var integerRows = []row{
	{OpAdd, integers, twoSources, always},
	{OpAdd, "sat s32", twoSources, always},
	{OpSub, integers, twoSources, always},
	{OpSub, "sat s32", twoSources, always},
	{OpMul, "lo|hi " + integers, twoSources, always},
	{OpMul, "wide u16|u32|s16|s32", "W <- T, T", always},
	{OpMad, "lo|hi " + integers, threeSources, always},
	{OpMad, "wide u16|u32|s16|s32", "W <- T, T, W", always},
	{OpSad, integers, threeSources, always},
	{OpDiv, integers, twoSources, always},
	{OpRem, integers, twoSources, always},
	{OpAbs, signed, oneSource, always},
	{OpNeg, signed, oneSource, always},
	{OpMin, integers, twoSources, always},
	{OpMax, integers, twoSources, always},
	{OpDP4A, "u32 u32", "u32 <- T, U, u32", need{61, 50}},
	{OpDP4A, "u32 s32", "s32 <- T, U, s32", need{61, 50}},
	{OpDP4A, "s32 u32|s32", "s32 <- T, U, s32", need{61, 50}},
	{OpSetp, "eq|ne " + bitTypes, "pred <- T, T", always},
	{OpSetp, "eq|ne|lt|le|gt|ge " + integers, "pred <- T, T", always},
	{OpSetp, "lo|ls|hi|hs " + unsigned, "pred <- T, T", always},
}

var floatRows = []row{
	{OpAdd, rounding + "? ftz? sat? f32", twoSources, always},
	{OpAdd, rounding + "? f64", twoSources, always},
	{OpSub, rounding + "? ftz? sat? f32", twoSources, always},
	{OpSub, rounding + "? f64", twoSources, always},
	{OpMul, rounding + "? ftz? sat? f32", twoSources, always},
	{OpMul, rounding + "? f64", twoSources, always},
	{OpFMA, rounding + " ftz? sat? f32", threeSources, always},
	{OpFMA, rounding + " f64", threeSources, always},
	{OpMad, rounding + " ftz? sat? f32", threeSources, always},
	{OpMad, rounding + " f64", threeSources, always},
	{OpDiv, rounding + "|approx|full ftz? f32", twoSources, always},
	{OpDiv, rounding + " f64", twoSources, always},
	{OpAbs, "ftz? f32", oneSource, always},
	{OpAbs, "f64", oneSource, always},
	{OpNeg, "ftz? f32", oneSource, always},
	{OpNeg, "f64", oneSource, always},
	{OpMin, "ftz? NaN? f32", twoSources, always},
	{OpMin, "f64", twoSources, always},
	{OpMax, "ftz? NaN? f32", twoSources, always},
	{OpMax, "f64", twoSources, always},
	{OpRcp, rounding + "|approx ftz? f32", oneSource, always},
	{OpRcp, rounding + " f64", oneSource, always},
	{OpSqrt, rounding + "|approx ftz? f32", oneSource, always},
	{OpSqrt, rounding + " f64", oneSource, always},
	{OpRsqrt, "approx ftz? f32", oneSource, always},
	{OpRsqrt, "approx f64", oneSource, always},
	{OpSin, "approx ftz? f32", oneSource, always},
	{OpCos, "approx ftz? f32", oneSource, always},
	{OpEx2, "approx ftz? f32", oneSource, always},
	{OpLg2, "approx ftz? f32", oneSource, always},
	{OpTanh, "approx f32", oneSource, need{75, 70}},
	{OpCopysign, "f32|f64", twoSources, always},
	{OpTestp, "finite|infinite|number|notanumber|normal|subnormal f32|f64", "pred <- T", always},
	{OpSetp, floatCompare + " ftz? f32", "pred <- T, T", always},
	{OpSetp, floatCompare + " f64", "pred <- T, T", always},
}

var halfRows = []row{
	{OpAdd, "rn? ftz? sat? f16|f16x2", twoSources, halves},
	{OpSub, "rn? ftz? sat? f16|f16x2", twoSources, halves},
	{OpMul, "rn? ftz? sat? f16|f16x2", twoSources, halves},
	{OpFMA, "rn ftz? sat? f16|f16x2", threeSources, halves},
	{OpNeg, "f16|f16x2", oneSource, need{53, 60}},
	{OpAbs, "f16|f16x2", oneSource, need{53, 65}},
	{OpMin, "NaN? f16|f16x2|bf16|bf16x2", twoSources, ampere},
	{OpMax, "NaN? f16|f16x2|bf16|bf16x2", twoSources, ampere},
	{OpSetp, floatCompare + " f16", "pred <- T, T", halves},
	{OpAdd, "rn? bf16|bf16x2", twoSources, hopper},
	{OpSub, "rn? bf16|bf16x2", twoSources, hopper},
	{OpMul, "rn? bf16|bf16x2", twoSources, hopper},
	{OpFMA, "rn bf16|bf16x2", threeSources, ampere},
	{OpNeg, "bf16|bf16x2", oneSource, ampere},
	{OpAbs, "bf16|bf16x2", oneSource, ampere},
	{OpSetp, floatCompare + " bf16", "pred <- T, T", hopper},
}

var bitRows = []row{
	{OpAnd, "pred|" + bitTypes, twoSources, always},
	{OpOr, "pred|" + bitTypes, twoSources, always},
	{OpXor, "pred|" + bitTypes, twoSources, always},
	{OpNot, "pred|" + bitTypes, oneSource, always},
	{OpCnot, bitTypes, oneSource, always},
	{OpLop3, "b32", "T <- T, T, T, truthTable", need{50, 43}},
	{OpShl, bitTypes, "T <- T, u32", always},
	{OpShr, bitTypes + "|" + integers, "T <- T, u32", always},
	{OpShf, "l|r clamp|wrap b32", "T <- T, T, u32", always},
	{OpPopc, "b32|b64", "u32 <- T", always},
	{OpClz, "b32|b64", "u32 <- T", always},
	{OpBfind, "shiftamt? u32|u64|s32|s64", "u32 <- T", always},
	{OpBrev, "b32|b64", oneSource, always},
	{OpBfe, "u32|u64|s32|s64", "T <- T, bitIndex, bitIndex", always},
	{OpBfi, "b32|b64", "T <- T, T, bitIndex, bitIndex", always},
	{OpPrmt, "b32", threeSources, always},
}

var moveRows = []row{
	{OpSelp, scalars, "T <- T, T, %pred", always},
	{OpMov, "pred|" + scalars, "T <- anything", always},
	{OpPack, "b32", "T <- b16*2", always},
	{OpPack, "b64", "T <- b32*2", always},
	{OpPack, "b64", "T <- b16*4", always},
	{OpUnpack, "b32", "b16*2 <- %T", always},
	{OpUnpack, "b64", "b32*2 <- %T", always},
	{OpUnpack, "b64", "b16*4 <- %T", always},
	{OpCvta, "to? global|shared|local|const u64", "T <- %T", always},
	{OpIsspacep, "global|shared|local|const", "pred <- %u64", always},

	{OpCvt, anyInt + " " + anyInt, convert, always},
	// Saturation is legal only where the source can overflow the destination.
	{OpCvt, "sat u8 s8|" + integers, convert, always},
	{OpCvt, "sat s8 u8|" + integers, convert, always},
	{OpCvt, "sat u16 s8|u32|u64|" + signed, convert, always},
	{OpCvt, "sat s16 s32|s64|" + unsigned, convert, always},
	{OpCvt, "sat u32 s8|u64|" + signed, convert, always},
	{OpCvt, "sat s32 u32|u64|s64", convert, always},
	{OpCvt, "sat u64 s8|" + signed, convert, always},
	{OpCvt, "sat s64 u64", convert, always},
	{OpCvt, rounding + " f16|f32|f64 " + anyInt, "T <- ~U", always},
	{OpCvt, wholeRounding + " " + anyInt + " f16|f64", "~T <- U", always},
	{OpCvt, wholeRounding + " ftz? " + anyInt + " f32", "~T <- U", always},
	{OpCvt, wholeRounding + " f16 f16", "T <- U", always},
	{OpCvt, wholeRounding + "? ftz? sat? f32 f32", "T <- U", always},
	{OpCvt, wholeRounding + "? sat? f64 f64", "T <- U", always},
	{OpCvt, rounding + " sat? f16 f32|f64", "T <- U", always},
	{OpCvt, rounding + " ftz? sat? f32 f64", "T <- U", always},
	{OpCvt, "f32|f64 f16", "T <- U", always},
	{OpCvt, "ftz? f64 f32", "T <- U", always},
	{OpCvt, "rn|rz relu? bf16 f32", "T <- U", ampere},
	{OpCvt, "rn|rz relu? f16x2|bf16x2 f32", "T <- U, U", ampere},
	{OpCvt, "f32 bf16", "T <- U", need{80, 71}},
	{OpCvt, "rna tf32 f32", "T <- U", ampere},
}

var syncRows = []row{
	{OpBarSync, "", "barrier", always},
	{OpBarSync, "", "barrier, threads", always},
	{OpBarArrive, "", "barrier, threads", always},
	{OpBarRed, "popc u32", "T <- barrier, %pred", always},
	{OpBarRed, "popc u32", "T <- barrier, threads, %pred", always},
	{OpBarRed, "and|or pred", "T <- barrier, %pred", always},
	{OpBarRed, "and|or pred", "T <- barrier, threads, %pred", always},
	{OpBarWarp, "", "u32", synced},
	{OpMembar, "cta|gl|sys", "", always},
	{OpFence, "sc|acq_rel " + scope, "", need{70, 60}},
	{OpFenceProxyAsync, "", "", bulk},
	{OpVote, "all|any|uni pred", "T <- %pred, u32", synced},
	{OpVote, "ballot b32", "T <- %pred, u32", synced},
	{OpShfl, "up|down|bfly|idx b32", "T <- T, b32, b32, u32", synced},
	{OpShfl, "up|down|bfly|idx b32", "T|pred <- T, b32, b32, u32", synced},
	{OpRedux, "add|min|max u32|s32", "T <- T, u32", ampere},
	{OpRedux, "and|or|xor b32", "u32 <- u32, u32", ampere},
	{OpActivemask, "b32", "T <-", need{50, 62}},

	{OpMMA, "m16n8k8 row col f32 f16 f16 f32", "f32*4 <- f16x2*2, f16x2*1, f32*4", need{75, 65}},
	{OpMMA, "m16n8k16 row col f32 f16 f16 f32", "f32*4 <- f16x2*4, f16x2*2, f32*4", ampere},
	{OpMMA, "m16n8k8 row col f32 bf16 bf16 f32", "f32*4 <- bf16x2*2, bf16x2*1, f32*4", ampere},
	{OpMMA, "m16n8k16 row col f32 bf16 bf16 f32", "f32*4 <- bf16x2*4, bf16x2*2, f32*4", ampere},
	{OpMMA, "m16n8k4 row col f32 tf32 tf32 f32", "f32*4 <- tf32*2, tf32*1, f32*4", ampere},
	{OpMMA, "m16n8k8 row col f32 tf32 tf32 f32", "f32*4 <- tf32*4, tf32*2, f32*4", ampere},
	{OpLdmatrix, "x1 trans? shared b16", "b32*1 <- [@]", need{75, 65}},
	{OpLdmatrix, "x2 trans? shared b16", "b32*2 <- [@]", need{75, 65}},
	{OpLdmatrix, "x4 trans? shared b16", "b32*4 <- [@]", need{75, 65}},
}

// A texture or surface is named by the 64-bit handle of its object. The fourth
// coordinate of a 3D access is ignored.
var imageRows = []row{
	{OpTex, "1d v4 u32|s32|f32 s32|f32", "T*4 <- [%u64, U*1]", always},
	{OpTex, "2d v4 u32|s32|f32 s32|f32", "T*4 <- [%u64, U*2]", always},
	{OpTex, "3d v4 u32|s32|f32 s32|f32", "T*4 <- [%u64, U*4]", always},
	{OpTex, "level 1d v4 u32|s32|f32 f32", "T*4 <- [%u64, U*1], U", always},
	{OpTex, "level 2d v4 u32|s32|f32 f32", "T*4 <- [%u64, U*2], U", always},
	{OpTex, "level 3d v4 u32|s32|f32 f32", "T*4 <- [%u64, U*4], U", always},
	{OpTld4, "r|g|b|a 2d v4 u32|s32|f32 f32", "T*4 <- [%u64, U*2]", always},
	{OpTxq, "width|height|depth b32", "T <- [%u64]", always},
	{OpSuq, "width|height|depth b32", "T <- [%u64]", always},

	{OpSuld, "1d v2|v4? b8|b16|b32 " + outOfBounds, "~T*v <- [%u64, s32*1]", always},
	{OpSuld, "2d v2|v4? b8|b16|b32 " + outOfBounds, "~T*v <- [%u64, s32*2]", always},
	{OpSuld, "3d v2|v4? b8|b16|b32 " + outOfBounds, "~T*v <- [%u64, s32*4]", always},
	{OpSuld, "1d v2? b64 " + outOfBounds, "T*v <- [%u64, s32*1]", always},
	{OpSuld, "2d v2? b64 " + outOfBounds, "T*v <- [%u64, s32*2]", always},
	{OpSuld, "3d v2? b64 " + outOfBounds, "T*v <- [%u64, s32*4]", always},
	{OpSust, "1d v2|v4? b8|b16|b32 " + outOfBounds, "[%u64, s32*1], ~%T*v", always},
	{OpSust, "2d v2|v4? b8|b16|b32 " + outOfBounds, "[%u64, s32*2], ~%T*v", always},
	{OpSust, "3d v2|v4? b8|b16|b32 " + outOfBounds, "[%u64, s32*4], ~%T*v", always},
	{OpSust, "1d v2? b64 " + outOfBounds, "[%u64, s32*1], %T*v", always},
	{OpSust, "2d v2? b64 " + outOfBounds, "[%u64, s32*2], %T*v", always},
	{OpSust, "3d v2? b64 " + outOfBounds, "[%u64, s32*4], %T*v", always},
	{OpSured, "add|min|max 1d u32|s32 " + outOfBounds, "[%u64, s32*1], T", always},
	{OpSured, "add|min|max 2d u32|s32 " + outOfBounds, "[%u64, s32*2], T", always},
	{OpSured, "add|min|max 3d u32|s32 " + outOfBounds, "[%u64, s32*4], T", always},
	{OpSured, "and|or 1d b32 " + outOfBounds, "[%u64, s32*1], T", always},
	{OpSured, "and|or 2d b32 " + outOfBounds, "[%u64, s32*2], T", always},
	{OpSured, "and|or 3d b32 " + outOfBounds, "[%u64, s32*4], T", always},
}

var controlRows = []row{
	{OpBra, "uni?", "label", always},
	{OpCall, "", "", always}, // the callee gives the operands
	{OpRet, "uni?", "", always},
	{OpExit, "", "", always},
	{OpTrap, "", "", always},
	{OpBrkpt, "", "", always},
}
