//go:build !linux

package wal

import "os"

func bypassCache(*os.File) {}

// syncData is F_FULLFSYNC on macOS, where fsync leaves data in the drive's cache.
func syncData(file *os.File) error { return file.Sync() }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
