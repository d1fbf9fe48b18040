// Package wal reads and writes the tail: the write-ahead log of a busy queue.
package wal

import (
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"unsafe"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/files"
)

// Suffix names the side file that holds a busy queue's latest commits.
const Suffix = ".tail"

// The tail is one block that names the queue, and then two halves: one is filled
// while the other moves into bbolt. It is written in full when it is made, so a
// sync never has to record growth.
//
// A frame holds one batch: the epoch, a length, a checksum and a [codec.Run]. It starts
// on a block of its own, so no write touches what was acknowledged before.
//
// Every sector ends in a checksum, from the moment that the tail is made. A crash
// leaves each sector old or new, and so sound; a bad sector shows later damage.
const (
	SectorSize    = 512
	sectorData    = SectorSize - codec.ChecksumSize
	BlockDataSize = BlockSize / SectorSize * sectorData
	BlockSize     = 4 << 10
	halfSize      = 2 << 20 // enough for what mostly comes between two checkpoints
	Size          = BlockSize + 2*halfSize
	FrameHeadSize = 16
	// MaxFrameSize is where writing a batch twice comes to cost more than a second sync.
	MaxFrameSize = 256 << 10
)

// A Tail is a tail that is being written.
type Tail struct {
	File        *os.File
	Epoch       int64
	offset, end int64  // the free part of the half in use
	frame       []byte // the frame being written
	sectors     []byte // that frame with its sectors' checksums; aligned, as direct writes need
}

// Create makes an empty tail beside the queue's file.
func Create(queuePath string) (*Tail, error) {
	file, err := os.OpenFile(queuePath+Suffix, os.O_CREATE|os.O_EXCL|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	bypassCache(file)
	t := &Tail{File: file, sectors: alignedBytes(MaxFrameSize)}
	FillSectors(t.sectors, nil)
	err = files.CopyAccess(file.Name(), queuePath)
	if !files.SameDevice(file.Name(), queuePath) {
		// A container was given the queue's file without its folder, and the tail would die with it.
		err = errors.New("the tail would be on another file system than the queue")
	}
	for at := int64(0); at < Size && err == nil; at += MaxFrameSize {
		_, err = file.WriteAt(t.sectors[:min(MaxFrameSize, Size-at)], at)
	}
	err = errors.Join(err, file.Sync(), files.SyncFolderOf(file.Name()))
	if err != nil {
		t.Discard()
		return nil, err
	}
	return t, nil
}

func alignedBytes(n int) []byte {
	b := make([]byte, n+BlockSize)
	skip := int(-uintptr(unsafe.Pointer(&b[0])) % BlockSize)
	return b[skip : skip+n]
}

// Restart gives the tail a new epoch, which voids all that it held.
func (t *Tail) Restart(queueID string) error {
	t.Epoch, t.offset = 1+rand.Int64N(math.MaxInt64), 0
	err := t.Append([]byte(queueID))
	t.end = t.offset + halfSize
	return err
}

// FrameSize is the room that a frame takes in the tail.
func FrameSize(body []byte) int {
	return (FrameHeadSize + len(body) + BlockDataSize - 1) / BlockDataSize * BlockSize
}

// HasRoom reports whether a frame fits in the half in use.
func (t *Tail) HasRoom(body []byte) bool { return t.offset+int64(FrameSize(body)) <= t.end }

// SwitchHalf goes on in the other half, whose batches must all be in bbolt.
func (t *Tail) SwitchHalf() {
	t.offset = t.end
	if t.offset == Size {
		t.offset = BlockSize
	}
	t.end = t.offset + halfSize
}

// Append returns once body is on disk.
func (t *Tail) Append(body []byte) error {
	frame := binary.BigEndian.AppendUint64(t.frame[:0], uint64(t.Epoch))
	frame = binary.BigEndian.AppendUint32(frame, uint32(len(body)))
	frame = binary.BigEndian.AppendUint32(frame, codec.Checksum(frame, body))
	frame = append(frame, body...)
	t.frame = frame

	sectors := t.sectors[:FrameSize(body)]
	FillSectors(sectors, t.frame)
	if _, err := t.File.WriteAt(sectors, t.offset); err != nil {
		return err
	}
	t.offset += int64(len(sectors))
	return SyncData(t.File)
}

// FillSectors spreads data over sectors, pads it with zeros, and ends each sector in its checksum.
func FillSectors(sectors, data []byte) {
	for sector := range slices.Chunk(sectors, SectorSize) {
		n := copy(sector[:sectorData], data)
		data = data[n:]
		clear(sector[n:sectorData])
		binary.BigEndian.PutUint32(sector[sectorData:], codec.Checksum(nil, sector[:sectorData]))
	}
}

// SectorIsSound reports whether a sector is whole, and its checksum matches.
func SectorIsSound(sector []byte) bool {
	return len(sector) == SectorSize && codec.NoTable.Checked(nil, sector) != nil
}

// ReadFrame returns the frame at the start of data, or epoch 0 if there is no sound one.
func ReadFrame(data []byte) (epoch int64, body []byte) {
	if len(data) < FrameHeadSize {
		return 0, nil
	}
	size := int64(binary.BigEndian.Uint32(data[8:]))
	if size > int64(min(len(data), MaxFrameSize)-FrameHeadSize) {
		return 0, nil
	}
	body = data[FrameHeadSize:][:size]
	if codec.Checksum(data[:12], body) != binary.BigEndian.Uint32(data[12:]) {
		return 0, nil
	}
	return int64(binary.BigEndian.Uint64(data)), body
}

// Discard deletes a tail that nothing needs, unless its name has gone to another file.
func (t *Tail) Discard() {
	info, err := t.File.Stat()
	_ = t.File.Close()
	if err == nil && files.StillAt(t.File.Name(), info) {
		_ = os.Remove(t.File.Name()) // If it stays, the next writer clears it away.
	}
}
