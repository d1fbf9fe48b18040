package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// measureFloor returns how many synced writes the disk takes in a second. They
// go over blocks that are already written, which spares the file system's journal.
func measureFloor(ctx context.Context, s settings) (float64, error) {
	const slots = 1024
	file, err := os.CreateTemp(s.dir, "bench-")
	if err != nil {
		return 0, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	record := []byte(noise[:payloadBytes])
	for range slots {
		if _, err := file.Write(record); err != nil {
			return 0, err
		}
	}
	if err := file.Sync(); err != nil {
		return 0, err
	}
	var writes atomic.Int64
	return s.rate(ctx, &writes, func(ctx context.Context) error {
		return repeat(ctx, 1, func() error {
			if _, err := file.WriteAt(record, writes.Add(1)%slots*payloadBytes); err != nil {
				return err
			}
			return syscall.Fdatasync(int(file.Fd()))
		})
	})
}

// measureAppends returns the MiB that the disk takes in a second, as synced appends of 4 MiB.
func measureAppends(ctx context.Context, s settings) (float64, error) {
	file, err := os.CreateTemp(s.dir, "bench-")
	if err != nil {
		return 0, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if err := syncDisk(s.dir); err != nil {
		return 0, err
	}
	block := []byte(strings.Repeat(noise[:1<<20], 4))
	var written atomic.Int64
	rate, err := s.rate(ctx, &written, func(ctx context.Context) (err error) {
		for err == nil && ctx.Err() == nil && written.Load() < maxWritten {
			written.Add(int64(len(block)))
			err = errors.Join(errorOf(file.Write(block)), syscall.Fdatasync(int(file.Fd())))
		}
		return err
	})
	return rate / (1 << 20), err
}

// syncDisk keeps what set-up and earlier trials have left unwritten out of the next run.
func syncDisk(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	return unix.Syncfs(int(folder.Fd()))
}

// diskUsage counts blocks, as du does: a file's length may include holes.
func diskUsage(dir string) (size int64, err error) {
	const blockBytes = 512
	err = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			size += info.Sys().(*syscall.Stat_t).Blocks * blockBytes
		}
		return err
	})
	return size, err
}
