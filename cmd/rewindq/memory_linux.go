package main

import (
	"math"
	"syscall"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// limitMemory has the garbage collector keep below the process's limit, unless GOMEMLIMIT
// is set. Otherwise the heap grows to twice what is in use, whatever the limit.
func limitMemory() {
	// The rest is for large allocations, which the collector can neither foresee nor fit into gaps.
	const share = 0.7
	_, _ = memlimit.Set(memlimit.WithProvider(memoryLimit), memlimit.WithRatio(share)) // The command works without.
}

// memoryLimit returns the lower of the limits of the cgroup and of `ulimit -d`.
func memoryLimit() (uint64, error) {
	limit, err := memlimit.FromCgroup()
	if err != nil {
		limit = math.MaxUint64
	}
	var data syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_DATA, &data) == nil {
		limit = min(limit, data.Cur)
	}
	if limit == math.MaxUint64 {
		return 0, memlimit.ErrNoLimit
	}
	return limit, nil
}
