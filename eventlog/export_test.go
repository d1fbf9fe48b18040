package eventlog

import "slices"

// WithExtraKind runs f as a later release would, which knows one more kind of event.
func WithExtraKind(kind Kind, f func()) {
	defer func(known []Kind) { kinds = known }(kinds)
	kinds = append(slices.Clip(kinds), kind)
	f()
}
