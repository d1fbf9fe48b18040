//go:build !linux

package main

// limitMemory knows the limits only of Linux.
func limitMemory() {}
