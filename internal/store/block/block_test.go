package block

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

// events returns n whose bodies have up to maxSize bytes, of which a share is noise.
func events(n, maxSize int, noise float64) []codec.Entry {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	entries := make([]codec.Entry, n)
	var seq int64
	for i := range entries {
		seq += 1 + random.Int64N(100)/99
		body := bytes.Repeat([]byte("x"), 1+random.IntN(maxSize))
		for at := range int(noise * float64(len(body))) {
			body[at] = byte(random.Uint32())
		}
		entries[i] = codec.Entry{Head: codec.Head{Seq: seq, Kind: i % 70, Time: random.Int64() >> (i % 64), Job: int64(i / 3), Prev: random.Int64N(seq)}, Count: i % 9, Body: body}
	}
	return entries
}

func packed(t testing.TB, entries []codec.Entry) [][]byte {
	var p Packer
	for i := range entries {
		p.Add(&entries[i])
	}
	blocks, err := p.Take()
	expect.OK(t, err)
	return blocks
}

func unpacked(stored []byte) ([]codec.Entry, error) {
	var b Block
	err := Packed{}.Unpack(stored[:codec.SeqSize], stored[codec.SeqSize:], &b)
	return b.Entries, err
}

func TestBlocksHoldTheirEventsAndFillHalfAPage(t *testing.T) {
	for name, want := range map[string][]codec.Entry{
		"tiny": events(20_000, 1, 0), "usual": events(5000, 200, 0.2), "noise": events(2000, 300, 1), "large": events(30, 100_000, 0.5),
	} {
		var got []codec.Entry
		var size int
		blocks := packed(t, want)
		for _, stored := range blocks {
			entries, err := unpacked(stored)
			expect.OK(t, err)
			if len(stored) > fullSize*9/8 && len(entries) > 1 {
				t.Errorf("%s: a block of %d events takes %d bytes", name, len(entries), len(stored))
			}
			got, size = append(got, entries...), size+len(stored)
		}
		expect.Equal(t, name, got, want)
		if mean := size / len(blocks); mean < fullSize*4/5 {
			t.Errorf("%s: blocks take %d bytes on average, and could take %d", name, mean, fullSize)
		}
	}
}

func TestAnyChangeToABlockOrItsKeyIsDamage(t *testing.T) {
	stored := packed(t, events(10, 20, 0.5))[0]
	for bit := range 8 * len(stored) {
		flipped := bytes.Clone(stored)
		flipped[bit/8] ^= 1 << (bit % 8)
		expect.Fails(t, expect.ErrorOf(unpacked(flipped)), errs.ErrDamaged, "the block")
	}
	for size := codec.SeqSize; size < len(stored); size++ {
		expect.Fails(t, expect.ErrorOf(unpacked(stored[:size])), errs.ErrDamaged, "the block")
	}
}

// forged returns a block with sound checksums around any content.
func forged(s Summary, frame []byte) []byte {
	stored := expect.Must(summarySalt.Append(nil, codec.IntKey(s.First), &s))
	stored = slices.Insert(stored, codec.SeqSize, byte(len(stored)-codec.SeqSize))
	return blockSalt.AppendChecksum(append(stored, frame...), 0)
}

func TestAnOversizedBlockIsRefusedInBoundedMemory(t *testing.T) {
	// A zstd frame that states no size, and then repeats one byte: 4 bytes for each 128 KiB of 64 GiB.
	endless := append([]byte{0x28, 0xb5, 0x2f, 0xfd, 0, 0x38}, bytes.Repeat([]byte{0x02, 0, 0x10, 0}, 1<<19)...)
	stated := append([]byte{0x28, 0xb5, 0x2f, 0xfd, 0xc0, 0x38}, binary.LittleEndian.AppendUint64(nil, 1<<40)...)
	sound := events(10, 20, 0)
	many := Summarize(sound)
	many.Count = 1 << 40
	frame := packed(t, sound)[0]
	frame = frame[codec.SeqSize+1+int(frame[codec.SeqSize]) : len(frame)-codec.ChecksumSize]
	for name, stored := range map[string][]byte{"endless": forged(Summarize(sound), endless), "a terabyte": forged(Summarize(sound), stated), "many events": forged(many, frame)} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		expect.Fails(t, expect.ErrorOf(unpacked(stored)), errs.ErrDamaged, "the block of events 1 to")
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 1<<20 {
			t.Errorf("%s: %d bytes were allocated", name, allocated)
		}
	}
}

func FuzzBlock(f *testing.F) {
	sound := events(12, 20, 0.5)
	s := Summarize(sound)
	stored := packed(f, sound)[0]
	f.Add(s.Count, bytes.Clone(expect.Must(Packed{}.Text(stored[:codec.SeqSize], stored[codec.SeqSize:], new(Block)))))
	packer := expect.Must(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithSingleSegment(true)))
	f.Fuzz(func(t *testing.T, count int64, columns []byte) {
		s.Count = count
		_, _ = unpacked(forged(s, columns))
		entries, err := unpacked(forged(s, packer.EncodeAll(columns, nil)))
		if err != nil {
			expect.Fails(t, err, errs.ErrDamaged)
			return
		}
		var again []codec.Entry
		for _, stored := range packed(t, entries) {
			again = append(again, expect.Must(unpacked(stored))...)
		}
		expect.Equal(t, "the events, packed again", again, entries)
	})
}
