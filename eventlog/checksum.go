package eventlog

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
)

// bbolt checksums only its meta pages, so every value ends in a CRC-32C. It
// covers the key too, which exposes a sound value under the wrong key.

const checksumSize = 4

var (
	castagnoli  = crc32.MakeTable(crc32.Castagnoli)
	errChecksum = errors.New("its checksum does not match")
)

func checksum(key, body []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, body)
}

// encodeValue appends the value that holds r to c.out, where its key begins at start.
func (c *Codec) encodeValue(start int, r Record) {
	c.encode(r)
	c.out = binary.BigEndian.AppendUint32(c.out, crc32.Checksum(c.out[start:], castagnoli))
}

// checked returns a value without its checksum, or nil if that does not match.
func checked(key, value []byte) []byte { return Table("").checked(key, value) }

// salt is mixed into the checksums of a table's records, so that none passes for an event or for another table's.
func (t Table) salt() (salt uint32) {
	for i := range len(t) {
		salt = 31*salt + uint32(t[i])
	}
	return salt
}

func (t Table) checked(key, value []byte) []byte {
	end := len(value) - checksumSize
	if end < 0 || checksum(key, value[:end])^t.salt() != binary.BigEndian.Uint32(value[end:]) {
		return nil
	}
	return value[:end]
}

// decodeValue checks a stored value and only then decodes it into r.
func (c *Codec) decodeValue(key, value []byte, r Record) error {
	body := checked(key, value)
	if body == nil {
		return errChecksum
	}
	return c.decode(body, r)
}
