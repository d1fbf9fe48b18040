package eventlog

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"github.com/rewindq/rewindq/internal/codec"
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

// fields codes the set as the list of its ranges' ends.
func (s *IDSet) fields(c *codec.Codec) {
	var ends []int64
	for _, r := range *s {
		ends = append(ends, r.First, r.Last)
	}
	for c.IDs(&ends); c.Decoding() && len(ends) >= 2; ends = ends[2:] {
		*s = append(*s, IDRange{ends[0], ends[1]})
	}
}

// Has reports whether the set holds id.
func (s IDSet) Has(id int64) bool {
	i := sort.Search(len(s), func(i int) bool { return s[i].Last >= id })
	return i < len(s) && s[i].First <= id
}

// UnionOf sorts ranges, which may overlap.
func UnionOf(ranges []IDRange) (s IDSet) {
	slices.SortFunc(ranges, func(a, b IDRange) int { return cmp.Compare(a.First, b.First) })
	for _, r := range ranges {
		if n := len(s); n > 0 && r.First <= s[n-1].Last+1 {
			s[n-1].Last = max(s[n-1].Last, r.Last)
		} else {
			s = append(s, r)
		}
	}
	return s
}
