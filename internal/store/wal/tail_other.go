//go:build !linux

package wal

import "os"

func bypassCache(*os.File) {}

// SyncData is F_FULLFSYNC on macOS, where fsync leaves data in the drive's cache.
func SyncData(file *os.File) error { return file.Sync() }

// Exists reports whether something is at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
