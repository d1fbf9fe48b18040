package main

import "github.com/rewindq/rewindq/queue"

// yieldWhenSuspended has nothing to watch: Windows has no job control.
func yieldWhenSuspended(*queue.Queue) (stop func()) { return func() {} }
