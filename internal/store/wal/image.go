package wal

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"os"
	"slices"

	"github.com/rewindq/rewindq/internal/codec"
)

// An Image is what a tail holds, without the checksums of its sectors.
type Image struct {
	Data      []byte
	BlockData int   // the bytes of data in each block
	BadBlocks []int // those with a bad sector, in order
}

// ImageOf takes the bytes of a tail file.
func ImageOf(file []byte) Image {
	image := Image{Data: make([]byte, 0, len(file)), BlockData: BlockDataSize}
	for at := 0; at < len(file); at += SectorSize {
		sector := file[at:min(at+SectorSize, len(file))]
		image.Data = append(image.Data, sector[:min(sectorData, len(sector))]...)
		if !SectorIsSound(sector) {
			image.BadBlocks = append(image.BadBlocks, at/BlockSize)
		}
	}
	image.BadBlocks = slices.Compact(image.BadBlocks)
	return image
}

// Runs returns the sound batches of an epoch, oldest first.
func (t Image) Runs(epoch int64) (runs []codec.Run) {
	for at := t.BlockData; at < len(t.Data); at += t.BlockData {
		if found, body := ReadFrame(t.Data[at:]); found == epoch {
			runs = append(runs, body)
		}
	}
	slices.SortFunc(runs, func(a, b codec.Run) int { return cmp.Compare(a.First(), b.First()) })
	return runs
}

// begunFrame returns the batch whose frame begins in a block, unchecked, or nil if none of the epoch does.
func (t Image) begunFrame(block int, epoch int64) codec.Run {
	frame := t.Data[block*t.BlockData:]
	if len(frame) < FrameHeadSize || int64(binary.BigEndian.Uint64(frame)) != epoch {
		return nil
	}
	size := int64(binary.BigEndian.Uint32(frame[8:]))
	return frame[FrameHeadSize:min(FrameHeadSize+size, MaxFrameSize, int64(len(frame)))]
}

// An End says what follows the last sound frame of a tail.
type End int

// The ends that a tail can have.
const (
	// CleanEnd means that nothing does.
	CleanEnd End = iota
	// TornEnd is part of a frame, as a crash leaves it. It was never acknowledged.
	TornEnd
	// BadEnd is one frame with a bad sector. It may have been acknowledged.
	BadEnd
	// DamagedEnd is more than one crash can explain.
	DamagedEnd
)

// MinEventSize is less than any event takes in the tail.
const MinEventSize = 32

// MaxFrameEvents bounds the events that are lost with one frame.
const MaxFrameEvents = MaxFrameSize / MinEventSize

// End judges what follows the event numbered last, which is the last that is sound.
func (t Image) End(epoch, last int64) End {
	suspect := slices.Clone(t.BadBlocks)
	for block := 1; block*t.BlockData < len(t.Data); block++ {
		if t.begunFrame(block, epoch).First() > last {
			suspect = append(suspect, block)
		}
	}
	if len(suspect) == 0 {
		return CleanEnd
	}
	first := slices.Min(suspect)
	frameBlocks := FrameSize(t.begunFrame(first, epoch)) / BlockSize
	switch {
	case slices.Max(suspect) >= first+frameBlocks:
		return DamagedEnd
	case len(t.BadBlocks) > 0:
		return BadEnd
	}
	return TornEnd
}

// Read returns a tail's first bytes, up to limit.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := bytes.NewBuffer(make([]byte, 0, limit+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(file, limit))
	return data.Bytes(), err
}
