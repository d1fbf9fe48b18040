//go:build !linux && !darwin

package share

func peerPIDOf(uintptr) int { return 0 }
