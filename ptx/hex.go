package ptx

import (
	"encoding/binary"
	"math/bits"
)

// These work on the eight bytes of an integer at once, which is several times as fast as strconv.

func hexDigits(n uint64) int { return (bits.Len64(n) + 3) / 4 }

// appendHex appends the low digits of n, from 1 to 16 of them.
func appendHex(text []byte, n uint64, digits int) []byte {
	n <<= 64 - 4*digits
	end := len(text) + digits
	text = binary.BigEndian.AppendUint64(text, hexOf(uint32(n>>32)))
	text = binary.BigEndian.AppendUint64(text, hexOf(uint32(n)))
	return text[:end]
}

const eachByte = 0x0101010101010101

// hexOf returns the eight hexadecimal digits of n, the first in the top byte.
func hexOf(n uint32) uint64 {
	x := uint64(n)
	x = (x | x<<16) & 0x0000FFFF0000FFFF
	x = (x | x<<8) & 0x00FF00FF00FF00FF
	return nibbleDigits((x | x<<4) & (0x0F * eachByte))
}

// nibbleDigits turns each byte of x, from 0 to 15, into its hexadecimal digit.
func nibbleDigits(x uint64) uint64 {
	isLetter := (x + 6*eachByte) >> 4 & eachByte
	return x + '0'*eachByte + isLetter*('A'-'9'-1)
}

// readHex reads up to 16 upper-case hexadecimal digits from text, which has at least 16 bytes.
func readHex(text []byte) (n uint64, digits int) {
	high, highFaults := unhex(binary.BigEndian.Uint64(text))
	low, lowFaults := unhex(binary.BigEndian.Uint64(text[8:]))
	switch n = uint64(high)<<32 | uint64(low); {
	case highFaults != 0:
		digits = bits.LeadingZeros64(highFaults) / 8
	case lowFaults != 0:
		digits = 8 + bits.LeadingZeros64(lowFaults)/8
	default:
		return n, 16
	}
	return n >> (64 - 4*digits), digits
}

// unhex undoes hexOf. Each byte of faults is zero if that character was a digit.
func unhex(chars uint64) (n uint32, faults uint64) {
	x := (chars&(0x0F*eachByte) + (chars>>6&eachByte)*9) & (0x0F * eachByte)
	faults = nibbleDigits(x) ^ chars
	x = (x | x>>4) & 0x00FF00FF00FF00FF
	x = (x | x>>8) & 0x0000FFFF0000FFFF
	return uint32(x | x>>16), faults
}
