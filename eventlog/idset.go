package eventlog

import (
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

// Fields codes the set as the list of its ranges' ends.
func (s *IDSet) Fields(c *Codec) {
	var ends []int64
	for _, r := range *s {
		ends = append(ends, r.First, r.Last)
	}
	for c.IDs(&ends); c.Decoding() && len(ends) >= 2; ends = ends[2:] {
		*s = append(*s, IDRange{ends[0], ends[1]})
	}
}
