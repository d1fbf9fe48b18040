package eventlog

import (
	"encoding/binary"
	"errors"
	"iter"
)

// An IDSet holds rising numbers as ranges, which is compact because ids are given out in order.
type IDSet []IDRange

// An IDRange includes both of its ends.
type IDRange struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
}

// Add takes a number higher than all in the set.
func (s *IDSet) Add(id int64) {
	if n := len(*s); n > 0 && (*s)[n-1].Last+1 == id {
		(*s)[n-1].Last = id
	} else {
		*s = append(*s, IDRange{id, id})
	}
}

// All yields the numbers in order.
func (s IDSet) All() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for _, r := range s {
			for id := r.First; id <= r.Last; id++ {
				if !yield(id) {
					return
				}
			}
		}
	}
}

// Len is how many numbers the set holds.
func (s IDSet) Len() (n int64) {
	for _, r := range s {
		n += r.Last - r.First + 1
	}
	return n
}

// Fields codes the set as one byte string: the varint distance from each end of a range to the next.
func (s *IDSet) Fields(c *Codec) {
	var packed []byte
	var end int64
	for _, r := range *s {
		packed = binary.AppendVarint(binary.AppendVarint(packed, r.First-end), r.Last-r.First)
		end = r.Last
	}
	for c.Bytes(&packed); c.Decoding() && len(packed) > 0; {
		gap, n := binary.Varint(packed)
		span, m := binary.Varint(packed[max(n, 0):])
		if n <= 0 || m <= 0 {
			c.fail(errors.New("a set of ids is cut short"))
			return
		}
		*s = append(*s, IDRange{end + gap, end + gap + span})
		end, packed = end+gap+span, packed[n+m:]
	}
}
