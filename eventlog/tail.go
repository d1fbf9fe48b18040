package eventlog

import (
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"unsafe"

	"github.com/rewindq/rewindq/internal/files"
)

// TailSuffix names the side file that holds a busy queue's latest commits.
const TailSuffix = ".tail"

// The tail is one block that names the queue, and then two halves: one is filled
// while the other moves into bbolt. It is written in full when it is made, so a
// sync never has to record growth.
//
// A frame holds one batch: the epoch, a length, a checksum and a [Run]. It starts
// on a block of its own, so no write touches what was acknowledged before.
//
// Every sector ends in a checksum, from the moment that the tail is made. A crash
// leaves each sector old or new, and so sound; a bad sector shows later damage.
const (
	sectorSize    = 512
	sectorData    = sectorSize - checksumSize
	blockData     = blockSize / sectorSize * sectorData
	blockSize     = 4 << 10
	halfSize      = 2 << 20 // enough for what mostly comes between two checkpoints
	tailSize      = blockSize + 2*halfSize
	frameHeadSize = 16
	// maxFrameSize is where writing a batch twice comes to cost more than a second sync.
	maxFrameSize = 256 << 10
)

type tail struct {
	file      *os.File
	epoch     int64
	next, end int64  // the free part of the half in use
	frame     []byte // the frame being written
	sectors   []byte // that frame with its sectors' checksums; aligned, as direct writes need
}

// createTail makes an empty tail beside the queue's file.
func createTail(queuePath string) (*tail, error) {
	file, err := os.OpenFile(queuePath+TailSuffix, os.O_CREATE|os.O_EXCL|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	bypassCache(file)
	t := &tail{file: file, sectors: alignedBytes(maxFrameSize)}
	fillSectors(t.sectors, nil)
	err = files.CopyAccess(file.Name(), queuePath)
	if !files.SameDevice(file.Name(), queuePath) {
		// A container was given the queue's file without its folder, and the tail would die with it.
		err = errors.New("the tail would be on another file system than the queue")
	}
	for at := int64(0); at < tailSize && err == nil; at += maxFrameSize {
		_, err = file.WriteAt(t.sectors[:min(maxFrameSize, tailSize-at)], at)
	}
	err = errors.Join(err, file.Sync(), files.SyncFolderOf(file.Name()))
	if err != nil {
		t.discard()
		return nil, err
	}
	return t, nil
}

func alignedBytes(n int) []byte {
	b := make([]byte, n+blockSize)
	skip := int(-uintptr(unsafe.Pointer(&b[0])) % blockSize)
	return b[skip : skip+n]
}

// restart gives the tail a new epoch, which voids all that it held.
func (t *tail) restart(queueID string) error {
	t.epoch, t.next = 1+rand.Int64N(math.MaxInt64), 0
	err := t.append([]byte(queueID))
	t.end = t.next + halfSize
	return err
}

// frameSize is the room that a frame takes in the tail.
func frameSize(body []byte) int {
	return (frameHeadSize + len(body) + blockData - 1) / blockData * blockSize
}

func (t *tail) hasRoom(body []byte) bool { return t.next+int64(frameSize(body)) <= t.end }

// turn goes on in the other half, whose batches must all be in bbolt.
func (t *tail) turn() {
	t.next = t.end
	if t.next == tailSize {
		t.next = blockSize
	}
	t.end = t.next + halfSize
}

// append returns once body is on disk.
func (t *tail) append(body []byte) error {
	frame := binary.BigEndian.AppendUint64(t.frame[:0], uint64(t.epoch))
	frame = binary.BigEndian.AppendUint32(frame, uint32(len(body)))
	frame = binary.BigEndian.AppendUint32(frame, checksum(frame, body))
	t.frame = append(frame, body...)

	sectors := t.sectors[:frameSize(body)]
	fillSectors(sectors, t.frame)
	if _, err := t.file.WriteAt(sectors, t.next); err != nil {
		return err
	}
	t.next += int64(len(sectors))
	return syncData(t.file)
}

// fillSectors spreads data over sectors, pads it with zeros, and ends each sector in its checksum.
func fillSectors(sectors, data []byte) {
	for sector := range slices.Chunk(sectors, sectorSize) {
		n := copy(sector[:sectorData], data)
		data = data[n:]
		clear(sector[n:sectorData])
		binary.BigEndian.PutUint32(sector[sectorData:], checksum(nil, sector[:sectorData]))
	}
}

func sectorIsSound(sector []byte) bool {
	return len(sector) == sectorSize && checked(nil, sector) != nil
}

// readFrame returns the frame at the start of data, or epoch 0 if there is no sound one.
func readFrame(data []byte) (epoch int64, body []byte) {
	if len(data) < frameHeadSize {
		return 0, nil
	}
	size := int64(binary.BigEndian.Uint32(data[8:]))
	if size > int64(min(len(data), maxFrameSize)-frameHeadSize) {
		return 0, nil
	}
	body = data[frameHeadSize:][:size]
	if checksum(data[:12], body) != binary.BigEndian.Uint32(data[12:]) {
		return 0, nil
	}
	return int64(binary.BigEndian.Uint64(data)), body
}

// discard deletes a tail that nothing needs, unless its name has gone to another file.
func (t *tail) discard() {
	info, err := t.file.Stat()
	_ = t.file.Close()
	if err == nil && files.StillAt(t.file.Name(), info) {
		_ = os.Remove(t.file.Name()) // If it stays, the next writer clears it away.
	}
}
