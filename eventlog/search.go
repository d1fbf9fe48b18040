package eventlog

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// maxRecordSize is more than any record takes. It bounds what a wrong length can cost.
const maxRecordSize = 64 << 20

// A search goes through every page as if it were a leaf. It believes no page's head
// and no pointer, only records whose checksums hold.
type search struct {
	*Remains
	size  int64
	codec Codec
	event Event

	// The header and the extent with the highest Seq, or those of the root page.
	header header
	extent extent
	sure   bool // they are the root page's, and no commit is missing
}

func (r *Remains) search(ctx context.Context) error {
	info, err := r.file.Stat()
	if err != nil {
		return err
	}
	s := search{Remains: r, size: info.Size()}
	meta, metaErr := newestMeta(r.file, pageSize)
	free, buffer := s.freelist(meta), make(page, pageSize)
	for id := int64(0); id*pageSize < s.size; id++ {
		n, _ := r.file.ReadAt(buffer, id*pageSize) // What cannot be read is lost.
		stale := free.has(id) || meta != nil && id >= meta.pages()
		err := s.searchLeaf(buffer[:n], id*pageSize, stale, metaErr == nil && id == meta.root())
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	if s.sure { // Whatever lies past the end was never committed.
		r.finds = slices.DeleteFunc(r.finds, func(f find) bool { return f.seq > s.extent.last })
	}
	whole, err := s.searchTail()
	switch {
	case err != nil:
		return err
	case len(r.finds) == 0 && s.header.id == "":
		return fmt.Errorf("%w: it holds no record that can be read", ErrNotQueue)
	case !s.sure && meta != nil:
		r.MoreAtMost = (max(s.size, meta.pages()*pageSize) + tailSize) / minEventSize
	case !s.sure:
		r.MoreAtMost = (s.size + tailSize) / minEventSize
	case !whole:
		r.MoreAtMost = tailSize / minEventSize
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

func (s *search) freelist(meta metaPage) (free freelist) {
	if meta == nil {
		return nil
	}
	at := meta.freelist() * pageSize
	if head := page(s.read(at, pageHeadSize)); head != nil && head.id() == meta.freelist() {
		if p := page(s.read(at, head.length()*pageSize)); p != nil {
			free, _ = p.freelist()
		}
	}
	return free
}

// searchLeaf tries each place in p that could hold an element. The page begins at the given offset.
func (s *search) searchLeaf(p page, offset int64, stale, root bool) error {
	var h header
	var x extent
	var metas int
	for i := 0; pageHeadSize+(i+1)*elementSize <= len(p); i++ {
		e := p.leafElement(i)
		if e.value == e.key || e.value-e.key > seqSize {
			continue
		}
		var stored []byte
		if e.end <= int64(len(p)) {
			stored = p[e.key:e.end]
		} else if e.value-e.key == seqSize {
			stored = s.read(offset+e.key, e.end-e.key)
		}
		if stored == nil {
			continue
		}
		var err error
		switch key, value := stored[:e.value-e.key], stored[e.value-e.key:]; {
		case len(key) == seqSize:
			err = s.take(stored, offset+e.key, stale)
		case bytes.Equal(key, headerKey):
			err, metas = s.codec.decodeValue(key, value, &h), metas+1
		case bytes.Equal(key, extentKey):
			err, metas = s.codec.decodeValue(key, value, &x), metas+1
		case len(value) > bucketHeadSize && (e.flags == 1 || partRoles[string(key)] != rootTree):
			err = s.searchLeaf(value[bucketHeadSize:], offset+e.value+bucketHeadSize, stale, root) // A small bucket lies inline.
		}
		if errors.Is(err, ErrFormatTooNew) {
			return err
		} else if err != nil {
			metas = 0
		}
	}
	if metas == 2 && h.id != "" && !s.sure && (root || x.last >= s.extent.last) {
		s.header, s.extent, s.sure = h, x, root
	}
	return nil
}

// take notes an event, given as its key and value, if it is sound.
func (s *search) take(stored []byte, at int64, stale bool) error {
	key, value := stored[:seqSize], stored[seqSize:]
	if checked(key, value) == nil {
		return nil
	}
	if err := s.codec.decodeEvent(key, value, &s.event); err != nil {
		return err
	}
	s.finds = append(s.finds, find{
		seq: s.event.Seq, job: s.event.Job, prunes: s.event.Kind == Pruned || s.event.Kind == IDsSkipped, stale: stale,
		at: at, size: uint32(len(stored)), sum: binary.BigEndian.Uint32(value[len(value)-checksumSize:]),
	})
	return nil
}

// searchTail reports whether the log's end is in the file, or in a tail that is all there.
func (s *search) searchTail() (whole bool, _ error) {
	if s.sure && s.header.epoch == 0 {
		return true, nil
	}
	file, _ := readTail(s.file.Name() + TailSuffix) // What cannot be read is lost.
	epoch, id := readFrame(file)
	format := s.header.format
	if format == 0 && epoch != 0 && !sectorIsSound(file[:min(sectorSize, len(file))]) {
		format = 1
	}
	image := imageOf(file, format)
	s.tail = image.data
	whole = len(file) == tailSize && epoch == s.header.epoch && len(image.badBlocks) == 0
	if s.sure || epoch == 0 || s.header.id != "" && s.header.id != string(id) {
		epoch = s.header.epoch
	}
	// Each event is tried by itself, so a bad frame costs only what is bad in it.
	for at := image.blockData; epoch != 0 && at+frameHeadSize < len(s.tail); at += image.blockData {
		if int64(binary.BigEndian.Uint64(s.tail[at:])) != epoch {
			continue
		}
		found, body := readFrame(s.tail[at:])
		if found != epoch {
			whole, body = false, s.tail[at+frameHeadSize:]
		}
		place := int64(at + frameHeadSize - len(s.tail))
		for stored, rest := Run(body).cut(); stored != nil; stored, rest = rest.cut() {
			if err := s.take(stored, place+lengthSize, found != epoch); err != nil {
				return false, err
			}
			place += int64(lengthSize + len(stored))
		}
	}
	return whole, nil
}
