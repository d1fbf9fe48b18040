package query

import (
	"iter"
	"runtime"
	"sync"
)

// inParallel runs read for each part, on all cores, and yields what they emit in the order of the
// parts. Emit reports whether more is wanted. An error is the last thing that it yields.
func inParallel[Part, T any](parts iter.Seq2[Part, error], read func(part Part, emit func(T) bool) error) iter.Seq2[T, error] {
	type output struct {
		items chan T
		err   error // set before items is closed
	}
	return func(yield func(T, error) bool) {
		var readers sync.WaitGroup
		defer readers.Wait()
		stop := make(chan struct{})
		defer close(stop)
		start := func(part Part, partErr error) *output {
			out := &output{items: make(chan T, 2), err: partErr}
			readers.Go(func() {
				defer close(out.items)
				if partErr == nil {
					out.err = read(part, func(item T) bool { return send(out.items, item, stop) })
				}
			})
			return out
		}
		drain := func(out *output) bool {
			for item := range out.items {
				if !yield(item, nil) {
					return false
				}
			}
			if out.err != nil {
				yield(*new(T), out.err)
			}
			return out.err == nil
		}
		var running []*output
		for part, err := range parts {
			running = append(running, start(part, err))
			if err != nil {
				break
			}
			if len(running) > runtime.GOMAXPROCS(0) {
				if !drain(running[0]) {
					return
				}
				running = running[1:]
			}
		}
		for len(running) > 0 && drain(running[0]) {
			running = running[1:]
		}
	}
}

func send[T any](to chan<- T, item T, stop <-chan struct{}) bool {
	select {
	case to <- item:
		return true
	case <-stop:
		return false
	}
}
