package main

import (
	"math"
	"syscall"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// limitMemory has the garbage collector keep below the process's limit, unless GOMEMLIMIT
// is set. Otherwise the heap grows to twice what is in use, whatever the limit.
func limitMemory() {
	_, _ = memlimit.Set(memlimit.WithProvider(memoryLimit), memlimit.WithRatio(0.9)) // The command works without.
}

// memoryLimit returns the lower of the limits of the cgroup and of `ulimit -d`.
func memoryLimit() (uint64, error) {
	limit, err := memlimit.FromCgroup()
	if err != nil {
		limit = math.MaxUint64
	}
	var data syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_DATA, &data) == nil && data.Cur != math.MaxUint64 {
		// This limit also counts freed gaps in the heap, into which a large allocation may not fit.
		limit = min(limit, data.Cur/5*3)
	}
	if limit == math.MaxUint64 {
		return 0, memlimit.ErrNoLimit
	}
	return limit, nil
}
