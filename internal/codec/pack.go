package codec

import (
	"fmt"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// MaxUnpacked is more than any block takes. It bounds what a forged one can cost.
const MaxUnpacked = 128 << 20

// Both hold a channel. It is made at start-up, because one from within a testing/synctest bubble cannot be used outside it.
// Their options are constant and valid, so making them cannot fail.
var (
	compressor      = newCompressor()
	decompressor, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(MaxUnpacked), zstd.WithDecodeAllCapLimit(true))
)

func newCompressor() *zstd.Encoder {
	compressor, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(3),
		zstd.WithEncoderCRC(false), zstd.WithWindowSize(512<<10)) // Values have checksums of their own.
	compressor.EncodeAll(nil, nil) // This makes the channel.
	return compressor
}

// pack appends the compressed form of raw to dst.
func pack(dst, raw []byte) ([]byte, error) {
	if len(raw) > MaxUnpacked {
		return nil, fmt.Errorf("a block of %d MiB is too large to store; the limit is %d MiB", len(raw)>>20, MaxUnpacked>>20)
	}
	return compressor.EncodeAll(raw, dst), nil
}

// unpack overwrites dst with what [pack] was given. It takes no more memory than the frame says that it needs.
func unpack(dst, packed []byte) ([]byte, error) {
	const unstated, slack = 256, 16 // Only a small frame leaves its size out. Some room to spare makes unpacking quicker.
	var frame zstd.Header
	if err := frame.Decode(packed); err != nil {
		return nil, fmt.Errorf("it cannot be unpacked: %w", err)
	}
	if frame.FrameContentSize > MaxUnpacked {
		return nil, fmt.Errorf("it would unpack to %d MiB; the limit is %d MiB", frame.FrameContentSize>>20, MaxUnpacked>>20)
	}
	raw, err := decompressor.DecodeAll(packed, slices.Grow(dst[:0], max(int(frame.FrameContentSize), unstated)+slack))
	if err != nil {
		return nil, fmt.Errorf("it cannot be unpacked: %w", err)
	}
	return raw, nil
}
