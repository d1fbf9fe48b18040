package salvage

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/store/block"
	"github.com/rewindq/rewindq/internal/store/bolt"
	"github.com/rewindq/rewindq/internal/store/wal"
)

// maxRecordSize is more than any record takes. It bounds what a wrong length can cost.
const maxRecordSize = codec.MaxUnpacked

// A search goes through every page as if it were a leaf. It believes no page's head
// and no pointer, only records whose checksums hold.
type search struct {
	*Scan
	size int64

	// The header and the extent with the highest Seq, or those of the root page.
	header store.Header
	extent store.Extent
	sure   bool // they are the root page's, and no commit is missing
}

func (r *Scan) search(ctx context.Context) error {
	info, err := r.file.Stat()
	if err != nil {
		return err
	}
	s := search{Scan: r, size: info.Size()}
	meta, metaErr := bolt.NewestMeta(r.file, bolt.PageSize)
	free, buffer := s.freelist(meta), make(bolt.Page, bolt.PageSize)
	for id := int64(0); id*bolt.PageSize < s.size; id++ {
		n, _ := r.file.ReadAt(buffer, id*bolt.PageSize) // What cannot be read is lost.
		stale := free.Has(id) || meta != nil && id >= meta.Pages()
		err := s.searchLeaf(buffer[:n], id*bolt.PageSize, stale, metaErr == nil && id == meta.Root())
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	if s.sure { // Whatever lies past the end was never committed.
		r.found = slices.DeleteFunc(r.found, func(f foundEvent) bool { return f.seq > s.extent.Last })
	}
	whole, err := s.searchTail()
	switch {
	case err != nil:
		return err
	case len(r.found) == 0 && s.header.ID == "":
		return fmt.Errorf("%w: it holds no record that can be read", errs.ErrNotQueue)
	case !s.sure && meta != nil:
		r.MoreAtMost = max(s.size, meta.Pages()*bolt.PageSize)*block.MostEventsPerByte + wal.Size/wal.MinEventSize
	case !s.sure:
		r.MoreAtMost = s.size*block.MostEventsPerByte + wal.Size/wal.MinEventSize
	case !whole:
		r.MoreAtMost = wal.Size / wal.MinEventSize
	}
	return r.choose(s.extent, s.sure)
}

// read returns nil unless the file has those bytes.
func (s *search) read(at, size int64) []byte {
	if at < 0 || size > min(maxRecordSize, s.size-at) {
		return nil
	}
	data := make([]byte, size)
	if _, err := s.file.ReadAt(data, at); err != nil {
		return nil
	}
	return data
}

func (s *search) freelist(meta bolt.MetaPage) (free bolt.Freelist) {
	if meta == nil {
		return nil
	}
	at := meta.Freelist() * bolt.PageSize
	if head := bolt.Page(s.read(at, bolt.PageHeadSize)); head != nil && head.ID() == meta.Freelist() {
		if p := bolt.Page(s.read(at, head.Length()*bolt.PageSize)); p != nil {
			free, _ = p.Freelist()
		}
	}
	return free
}

// searchLeaf tries each place in p that could hold an element. The page begins at the given offset.
func (s *search) searchLeaf(p bolt.Page, offset int64, stale, root bool) error {
	var h store.Header
	var x store.Extent
	var metas int
	for i := 0; bolt.PageHeadSize+(i+1)*bolt.ElementSize <= len(p); i++ {
		e := p.LeafElement(i)
		if e.Value == e.Key || e.Value-e.Key > codec.SeqSize {
			continue
		}
		var stored []byte
		if e.End <= int64(len(p)) {
			stored = p[e.Key:e.End]
		} else if e.Value-e.Key == codec.SeqSize {
			stored = s.read(offset+e.Key, e.End-e.Key)
		}
		if stored == nil {
			continue
		}
		var err error
		switch key, value := stored[:e.Value-e.Key], stored[e.Value-e.Key:]; {
		case len(key) == codec.SeqSize:
			err = s.take(stored, offset+e.Key, stale)
		case bytes.Equal(key, store.HeaderKey):
			err, metas = codec.NoTable.Decode(key, value, &h), metas+1
		case bytes.Equal(key, store.ExtentKey):
			err, metas = codec.NoTable.Decode(key, value, &x), metas+1
		case len(value) > bolt.BucketHeadSize && (e.Flags == 1 || bolt.PartRoles[string(key)] != bolt.RootTree):
			err = s.searchLeaf(value[bolt.BucketHeadSize:], offset+e.Value+bolt.BucketHeadSize, stale, root) // A small bucket lies inline.
		}
		if errors.Is(err, errs.ErrFormatTooNew) {
			return err
		} else if err != nil {
			metas = 0
		}
	}
	if metas == 2 && h.ID != "" && !s.sure && (root || x.Last >= s.extent.Last) {
		s.header, s.extent, s.sure = h, x, root
	}
	return nil
}

var pruningKinds = archive.KindsOf(eventlog.Pruned, eventlog.IDsSkipped)

// take notes the events of a record, given as its key and value, if it is sound.
func (s *search) take(stored []byte, at int64, stale bool) error {
	in := place{at, uint32(len(stored))}
	if err := s.unpack(stored, in); errors.Is(err, errs.ErrDamaged) {
		return nil
	} else if err != nil {
		return err
	}
	for i := range s.block.Entries {
		e := &s.block.Entries[i]
		sum := uint32(maphash.Comparable(sumSeed, e.Head) + maphash.Bytes(sumSeed, e.Body))
		s.found = append(s.found, foundEvent{seq: e.Seq, job: e.Job, in: in, sum: sum, prunes: pruningKinds&codec.KindOf(e.Kind) != 0, stale: stale})
	}
	return nil
}

var sumSeed = maphash.MakeSeed()

// searchTail reports whether the log's end is in the file, or in a tail that is all there.
func (s *search) searchTail() (whole bool, _ error) {
	if s.sure && s.header.Epoch == 0 {
		return true, nil
	}
	file, _ := wal.Read(s.file.Name()+wal.Suffix, wal.Size+1) // What cannot be read is lost.
	epoch, id := wal.ReadFrame(file)
	format := cmp.Or(s.header.Format, store.Format)
	if s.header.Format == 0 && epoch != 0 && !wal.SectorIsSound(file[:min(wal.SectorSize, len(file))]) {
		format = 1
	}
	image := store.Readings[format].TailImage(file)
	s.tail = image.Data
	whole = len(file) == wal.Size && epoch == s.header.Epoch && len(image.BadBlocks) == 0
	if s.sure || epoch == 0 || s.header.ID != "" && s.header.ID != string(id) {
		epoch = s.header.Epoch
	}
	// Each event is tried by itself, so a bad frame costs only what is bad in it.
	for at := image.BlockData; epoch != 0 && at+wal.FrameHeadSize < len(s.tail); at += image.BlockData {
		if int64(binary.BigEndian.Uint64(s.tail[at:])) != epoch {
			continue
		}
		found, body := wal.ReadFrame(s.tail[at:])
		if found != epoch {
			whole, body = false, s.tail[at+wal.FrameHeadSize:]
		}
		place := int64(at + wal.FrameHeadSize - len(s.tail))
		for stored, rest := codec.Run(body).Cut(); stored != nil; stored, rest = rest.Cut() {
			if err := s.take(stored, place+codec.LengthSize, found != epoch); err != nil {
				return false, err
			}
			place += int64(codec.LengthSize + len(stored))
		}
	}
	return whole, nil
}
