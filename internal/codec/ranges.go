package codec

import "slices"

// Ranges is a set of numbers, as the first and the last of each of its ranges, in rising order.
type Ranges []int64

// Has reports whether the set holds n.
func (r Ranges) Has(n int64) bool { return r.HasAny(n, n) }

// HasAny reports whether the set holds some number from first to last.
func (r Ranges) HasAny(first, last int64) bool {
	i, _ := slices.BinarySearch(r, first)
	return i < len(r) && r[i&^1] <= last
}

// HasAll reports whether one of the ranges holds every number from first to last.
func (r Ranges) HasAll(first, last int64) bool {
	i, _ := slices.BinarySearch(r, last)
	return i < len(r) && r[i&^1] <= first
}

// Add takes a range that lies above all in the set.
func (r *Ranges) Add(first, last int64) {
	if n := len(*r); n > 0 && (*r)[n-1]+1 == first {
		(*r)[n-1] = last
	} else {
		*r = append(*r, first, last)
	}
}
