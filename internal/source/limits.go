package source

import "fmt"

// The limits on an input. Each is well above real use, and is checked before memory is allocated.
const (
	// MaxFileSize bounds the bytes of an input, and of each file that it refers to.
	MaxFileSize int64 = 8 << 30

	// MaxVertices bounds the vertices of one primitive.
	MaxVertices = 250_000_000

	// MaxIndices bounds the indices of one primitive.
	MaxIndices = 1_500_000_000

	// MaxObjects bounds the length of each list in a file: its nodes, meshes, materials and so on.
	MaxObjects = 4_000_000

	// MaxJoints bounds the joints of a skin, which vertices name in 16 bits.
	MaxJoints = 65_535

	// An input may decode to DecodedAllowance bytes, plus DecodedRatio times the bytes that were
	// read, but never to more than MaxDecodedSize.
	DecodedAllowance int64 = 512 << 20
	DecodedRatio     int64 = 128
	MaxDecodedSize   int64 = 32 << 30

	// ZerosCost is how many decoded bytes it counts as when an input asks for a byte of zeros.
	// Real files ask for few, and unlike compressed data they take no room in the file.
	ZerosCost = 16
)

// CheckFileSize refuses a file of more than [MaxFileSize] bytes.
func CheckFileSize(size int64) error {
	if size > MaxFileSize {
		return fmt.Errorf("it is larger than the limit of %d GiB", MaxFileSize>>30)
	}
	return nil
}

// CheckCount refuses a count that is negative or above its limit. What is a plural, such as "vertices".
func CheckCount(what string, count, limit int) error {
	if count < 0 || count > limit {
		return fmt.Errorf("it has %d %s, but the limit is %d", count, what, limit)
	}
	return nil
}

// Reserve accounts for count elements of size bytes each. An importer calls it before it
// allocates memory whose size the input states but does not itself occupy.
func (f *File) Reserve(count, size int) error {
	read := int64(len(f.Data)) + f.referredBytes.Load()
	limit := min(DecodedAllowance+DecodedRatio*read, MaxDecodedSize)
	fits := count >= 0 && size >= 0 && int64(count) <= limit/int64(max(size, 1))
	if !fits || f.reservedBytes.Add(int64(count)*int64(size)) > limit {
		return fmt.Errorf("the data would decode to more than %d MiB, the limit for an input of %d bytes", limit>>20, read)
	}
	return nil
}
