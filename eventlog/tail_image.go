package eventlog

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// A tailImage is what a tail holds, without the checksums of its sectors.
type tailImage struct {
	data      []byte
	blockData int   // the bytes of data in each block
	badBlocks []int // those with a bad sector, in order
}

// imageOf takes the bytes of a tail file. In format 1, sectors had no checksums.
func imageOf(file []byte, format int) tailImage {
	if format == 1 {
		return tailImage{data: file, blockData: blockSize}
	}
	image := tailImage{data: make([]byte, 0, len(file)), blockData: blockData}
	for at := 0; at < len(file); at += sectorSize {
		sector := file[at:min(at+sectorSize, len(file))]
		image.data = append(image.data, sector[:min(sectorData, len(sector))]...)
		if !sectorIsSound(sector) {
			image.badBlocks = append(image.badBlocks, at/blockSize)
		}
	}
	image.badBlocks = slices.Compact(image.badBlocks)
	return image
}

// runs returns the sound batches of an epoch, oldest first.
func (t tailImage) runs(epoch int64) (runs []Run) {
	for at := t.blockData; at < len(t.data); at += t.blockData {
		if found, body := readFrame(t.data[at:]); found == epoch {
			runs = append(runs, body)
		}
	}
	slices.SortFunc(runs, func(a, b Run) int { return cmp.Compare(a.first(), b.first()) })
	return runs
}

// begunFrame returns the batch whose frame begins in a block, unchecked, or nil if none of the epoch does.
func (t tailImage) begunFrame(block int, epoch int64) Run {
	frame := t.data[block*t.blockData:]
	if len(frame) < frameHeadSize || int64(binary.BigEndian.Uint64(frame)) != epoch {
		return nil
	}
	size := int64(binary.BigEndian.Uint32(frame[8:]))
	return frame[frameHeadSize:min(frameHeadSize+size, maxFrameSize, int64(len(frame)))]
}

// A TailEnd says what follows the last sound frame of a tail.
type TailEnd int

// The ends that a tail can have.
const (
	// CleanEnd means that nothing does.
	CleanEnd TailEnd = iota
	// TornEnd is part of a frame, as a crash leaves it. It was never acknowledged.
	TornEnd
	// BadEnd is one frame with a bad sector. It may have been acknowledged.
	BadEnd
	// damagedEnd is more than one crash can explain.
	damagedEnd
)

// MaxFrameEvents bounds the events that are lost with one frame.
const MaxFrameEvents = maxFrameSize / minEventSize

// end judges what follows the event numbered last, which is the last that is sound.
func (t tailImage) end(epoch, last int64) TailEnd {
	suspect := slices.Clone(t.badBlocks)
	for block := 1; block*t.blockData < len(t.data); block++ {
		if t.begunFrame(block, epoch).first() > last {
			suspect = append(suspect, block)
		}
	}
	if len(suspect) == 0 {
		return CleanEnd
	}
	first := slices.Min(suspect)
	frameBlocks := frameSize(t.begunFrame(first, epoch)) / blockSize
	switch {
	case slices.Max(suspect) >= first+frameBlocks:
		return damagedEnd
	case len(t.badBlocks) > 0:
		return BadEnd
	}
	return TornEnd
}
