package emu

import (
	"encoding/binary"

	"github.com/meshexport/meshexport/ptx"
)

// maxAccess is the bytes in the widest load or store.
const maxAccess = 16

// payload holds each lane's bytes on their way between memory and registers.
type payload struct {
	words [maxAccess / 8]lanes
	bytes [maxAccess]byte
}

// take makes data, of 1, 2, 4, 8 or 16 bytes, a lane's payload.
func (p *payload) take(lane int, data []byte) {
	p.words[0][lane] = element(data)
	if len(data) == maxAccess {
		p.words[1][lane] = binary.LittleEndian.Uint64(data[8:])
	}
}

// gather takes each active lane's payload from its address in data, which starts at base.
func (p *payload) gather(data []byte, base uint64, addr *lanes, active mask, size uint64) {
	switch size {
	case 4:
		for lane := range active.all {
			p.words[0][lane] = uint64(binary.LittleEndian.Uint32(data[addr[lane]-base:]))
		}
	case maxAccess:
		for lane := range active.all {
			from := (*[maxAccess]byte)(data[addr[lane]-base:])
			p.words[0][lane], p.words[1][lane] = binary.LittleEndian.Uint64(from[:]), binary.LittleEndian.Uint64(from[8:])
		}
	default:
		for lane := range active.all {
			p.words[0][lane] = element(data[addr[lane]-base:][:size])
		}
	}
}

// scatter writes each active lane's payload to its offset in data.
func (p *payload) scatter(data []byte, offset *lanes, active mask, size uint64) {
	for lane := range active.all {
		if size == 4 {
			binary.LittleEndian.PutUint32(data[offset[lane]:], uint32(p.words[0][lane]))
		} else {
			copy(data[offset[lane]:], p.give(lane, size))
		}
	}
}

// give returns the first bytes of a lane's payload, which last until the next call.
func (p *payload) give(lane int, size uint64) []byte {
	binary.LittleEndian.PutUint64(p.bytes[:], p.words[0][lane])
	binary.LittleEndian.PutUint64(p.bytes[8:], p.words[1][lane])
	return p.bytes[:size]
}

// element reads a value of 1, 2, 4 or 8 bytes.
func element(data []byte) uint64 {
	switch len(data) {
	case 1:
		return uint64(data[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(data))
	case 4:
		return uint64(binary.LittleEndian.Uint32(data))
	}
	return binary.LittleEndian.Uint64(data)
}

// accessSize returns the bytes that a form moves for each lane.
func accessSize(form *ptx.Form) uint64 { return uint64(form.Type().Size() * form.Vector()) }

// unpacker returns the function that spreads the payload over an instruction's destinations,
// extending each element to its register's width.
func (d *decoder) unpacker(in *ptx.Instr) func(w *warp, active mask) {
	dst, n, sign := d.destinations(in.Dst), width(in.Form.Type()), signFlip(in.Form.Type())
	var keeps [4]uint64
	for i, v := range in.Dst {
		keeps[i] = ones(width(v.Type()))
	}
	return func(w *warp, active mask) {
		for i, r := range dst {
			words, out := &w.payload.words[uint(i)*n/64], w.output(r, active)
			shift, cut, keep := uint(i)*n%64, ones(n), keeps[i]
			out.extract(words, shift, cut, sign, keep)
			w.commit(r, active)
		}
	}
}

// extract sets each lane to a field of a word, extended by its sign bit if it has one.
func (v *lanes) extract(words *lanes, shift uint, cut, sign, keep uint64) {
	if shift == 0 && sign == 0 {
		for lane := range v {
			v[lane] = words[lane] & cut
		}
		return
	}
	if shift == 32 && sign == 0 {
		for lane := range v {
			v[lane] = words[lane] >> 32 & cut
		}
		return
	}
	for lane := range v {
		v[lane] = (words[lane]>>(shift&63)&cut ^ sign - sign) & keep
	}
}

// packer returns the function that makes the payload from values of a type, end to end.
func (d *decoder) packer(t ptx.Type, values []ptx.Value) func(w *warp) {
	src, n := d.sources(values), width(t)
	return func(w *warp) {
		for i, o := range src {
			words, in := &w.payload.words[uint(i)*n/64], w.read(o)
			shift := uint(i) * n % 64
			below := ones(shift)
			for lane := range words {
				words[lane] = words[lane]&below | in[lane]<<(shift&63)
			}
		}
	}
}
