package kernels

import (
	"slices"

	"github.com/meshexport/meshexport/kernels/internal/plan"
	"github.com/meshexport/meshexport/ptx"
)

// wordBytes is the size of the widest load and store.
const wordBytes = 16

// vertexBytes returns the size of one vertex of an attribute in the output.
func (g *generator) vertexBytes(a plan.Attribute) int { return components(a) * g.numberType().Size() }

// stagingPitch returns the bytes between two instances in a staging buffer. There is room to
// shift a row by up to a word, and a cluster's four lanes fall in different banks.
func (g *generator) stagingPitch(s schedule, a plan.Attribute) int {
	return roundUp(s.places()*g.vertexBytes(a)+wordBytes, lineBytes, lineBytes/plan.Lanes)
}

// stagingBytes returns the size of the two staging buffers.
func (g *generator) stagingBytes(s schedule, a plan.Attribute) int {
	return 2 * plan.Lanes * g.stagingPitch(s, a)
}

// stager is the sink that writes vertices. They return to the source's order through shared
// memory, in two buffers that take turns so that a pass needs one barrier, and leave as whole
// aligned words, with a team of threads for each row.
//
// All of a block's rows have the same alignment in the output, and are staged with it, so what
// each thread copies is worked out once.
type stager struct {
	*deformer
	pitch int

	places []ptx.Address // of the thread's vertices, in its lane's row of the first buffer

	// The thread copies words of one row of each pass, starting at these addresses.
	row      ptx.Value
	from, to ptx.Address // in the first buffer, and for instance 0
	left     ptx.Value   // the bytes from there to the end of the row's words

	// A row may start or end with less than a word, of which the thread may copy one number.
	ragged, raggedOffset ptx.Value // whether it does, and how far that is from its first word
}

// newStager returns the stager for a block whose rows are aligned as that of an instance is.
func (d *deformer) newStager(t *tile, instance ptx.Value) *stager {
	s := &stager{deformer: d, pitch: d.g.stagingPitch(d.schedule, d.attribute)}
	vertex, number := d.g.vertexBytes(d.attribute), d.g.numberType().Size()
	shift := s.And(s.Convert(ptx.S32, s.Pointer(s.Index(s.share(s.buffer, instance), t.first, vertex))), ptx.Int(wordBytes-1))
	staging := s.Index(d.allocate(d.g.stagingBytes(d.schedule, d.attribute)), shift, 1)
	s.places = each(s.Members, func(v int) ptx.Address {
		return s.Index(s.Index(staging, s.lane, s.pitch), t.places[v], vertex)
	})

	// Offsets are in bytes from the tile's first vertex.
	end := s.Mul(s.Bitcast(ptx.S32, t.count), ptx.Int(vertex))
	wordsBegin := s.And(s.Neg(shift), ptx.Int(wordBytes-1))
	wordsEnd := s.Sub(end, s.And(s.Add(shift, end), ptx.Int(wordBytes-1)))

	var member ptx.Value
	s.row, member = s.divMod(s.thread, s.team())
	member = s.Bitcast(ptx.S32, member)
	own := s.Mad(member, ptx.Int(wordBytes), wordsBegin)
	s.from = s.Index(s.Index(staging, s.row, s.pitch), own, 1)
	s.to = s.Index(s.Index(ptx.At(ptx.Global, s.params[s.buffer]), t.first, vertex), own, 1)
	s.left = s.Sub(wordsEnd, own)

	isHead := s.Less(member, ptx.Int(wordBytes/number))
	offset := s.Mad(member, ptx.Int(number), s.Select(isHead, ptx.Int(0), s.Sub(s.Max(wordsEnd, wordsBegin), ptx.Int(wordBytes))))
	s.ragged, s.raggedOffset = s.Less(offset, s.Select(isHead, s.Min(wordsBegin, end), end)), s.Sub(offset, own)
	return s
}

// turn returns the offset of a pass's buffer.
func (s *stager) turn(pass int) int { return pass % 2 * plan.Lanes * s.pitch }

func (s *stager) put(pass int, vertices []vector) {
	for v, value := range vertices {
		s.stage(s.places[v].Plus(s.turn(pass)), value)
	}
}

func (s *stager) flush(first ptx.Value, pass int) {
	instance := s.Add(s.Mad(s.row, ptx.Int(s.stride), first), ptx.Int(pass*plan.Lanes*s.stride))
	s.If(s.Less(instance, s.instances()), func() {
		to, from := s.Index(s.to, instance, int(s.g.Manifest.Buffer(s.buffer).Bytes(1))), s.from.Plus(s.turn(pass))
		s.copyWords(to, from)
		s.If(s.ragged, func() {
			s.write(s.Index(to, s.raggedOffset, 1), s.LoadVector(s.g.numberType(), 1, s.Index(from, s.raggedOffset, 1)))
		})
	})
}

// copyWords copies the thread's words of a row. It loads them all before it stores any, so that
// the loads overlap. They are variables because ptxas would keep a guarded result live for ever.
func (s *stager) copyWords(to, from ptx.Address) {
	load := func(at ptx.Address) vector { return s.LoadVector(ptx.U32, wordBytes/4, at) }
	step := s.team() * wordBytes
	rounds := ceilDiv(s.Places()*s.g.vertexBytes(s.attribute), step)
	words := each(rounds, func(int) vector { return s.vars(slices.Repeat(vector{ptx.U32.Int(0)}, wordBytes/4)) })
	for k, word := range words {
		s.Guard(s.Greater(s.left, ptx.Int(k*step)), func() { s.setAll(word, load(from.Plus(k*step))) })
	}
	for k, word := range words {
		s.Guard(s.Greater(s.left, ptx.Int(k*step)), func() { s.write(to.Plus(k*step), word) })
	}
}

// write stores to the output, which the block never reads, so it need not displace the tables.
func (s *stager) write(at ptx.Address, values vector) {
	if s.Target().Has(ptx.FeatureEvictionHints) {
		s.StoreVector(at, values, ptx.L1NoAllocate)
	} else {
		s.StoreVector(at, values)
	}
}

func (s *stager) stage(at ptx.Address, value vector) {
	number := s.g.numberType()
	value = each(len(value), func(c int) ptx.Value { return s.Convert(number, value[c]) })
	if len(value) == 4 {
		s.StoreVector(at, value)
		return
	}
	for c, x := range value {
		s.Store(at.Plus(c*number.Size()), x)
	}
}
