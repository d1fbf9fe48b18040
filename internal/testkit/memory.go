package testkit

import "os"

// MemoryDir makes a temporary folder in memory, if the system has such a place. It
// suits tests that cut no real power, and would spend most of their time on syncs.
func MemoryDir() (string, error) {
	if dir, err := os.MkdirTemp("/dev/shm", "rewindq-test-"); err == nil {
		return dir, nil
	}
	return os.MkdirTemp("", "rewindq-test-")
}
