package main

import (
	"runtime"
	"runtime/metrics"
	"time"
)

// heapBytes counts objects, garbage included, and not the pages of a mapped file.
func heapBytes() float64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64())
}

func liveHeapBytes() float64 {
	runtime.GC()
	return heapBytes()
}

// watchHeap samples the heap until peak is called.
func watchHeap() (peak func() float64) {
	most, stop, result := liveHeapBytes(), make(chan struct{}), make(chan float64)
	go func() {
		for tick := time.Tick(2 * time.Millisecond); ; most = max(most, heapBytes()) {
			select {
			case <-tick:
			case <-stop:
				result <- max(most, heapBytes())
				return
			}
		}
	}()
	return func() float64 {
		close(stop)
		return <-result
	}
}
