package codec

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
)

// ChecksumSize is that of the CRC-32C in which every value ends, because bbolt checks
// only its meta pages. It covers the key too, which exposes a sound value under the wrong key.
const ChecksumSize = 4

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// ErrChecksum completes a sentence that names a record.
var ErrChecksum = errors.New("its checksum does not match")

// Checksum is the CRC-32C of key and body.
func Checksum(key, body []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, body)
}

// NoTable is the [Table] of the events and of the header.
const NoTable Table = ""

// Salt is mixed into the checksums of a table's records, so that none passes for an event or for another table's.
func (t Table) Salt() (salt uint32) {
	for i := range len(t) {
		salt = 31*salt + uint32(t[i])
	}
	return salt
}

// Checked returns a value without its checksum, or nil if that does not match.
func (t Table) Checked(key, value []byte) []byte {
	end := len(value) - ChecksumSize
	if end < 0 || Checksum(key, value[:end])^t.Salt() != binary.BigEndian.Uint32(value[end:]) {
		return nil
	}
	return value[:end]
}

// AppendChecksum completes a value whose key begins at the given offset in dst.
func (t Table) AppendChecksum(dst []byte, keyAt int) []byte {
	return binary.BigEndian.AppendUint32(dst, Checksum(nil, dst[keyAt:])^t.Salt())
}
