package damage_test

import (
	"bytes"
	"errors"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/store/block"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

// spoil damages each event that holds text, and no other: it gives every event a block of its own.
// It also damages the derived records that hold the text unpacked.
func (im image) spoil(t *testing.T, text string) image {
	path := im.write(t)
	db, err := bbolt.Open(path, 0, nil)
	expect.OK(t, err)
	var found bool
	expect.OK(t, errors.Join(db.Update(func(tx *bbolt.Tx) error {
		events := tx.Bucket([]byte("events"))
		for _, e := range soundEvents(events) {
			var packer block.Packer
			packer.Add(&e)
			blocks, err := packer.Take()
			expect.OK(t, err)
			if bytes.Contains(e.Body, []byte(text)) {
				found = true
				blocks[0][len(blocks[0])-1] ^= 1
			}
			expect.OK(t, events.Put(blocks[0][:8], blocks[0][8:]))
		}
		return nil
	}), db.Close()))
	im = imageOf(t, path).withoutOldCopies(t)
	if !found && !bytes.Contains(im.file, []byte(text)) {
		t.Fatalf("the file does not hold %q", text)
	}
	return image{bytes.ReplaceAll(im.file, []byte(text), []byte("#"+text[1:])), im.tail}
}

func soundEvents(events *bbolt.Bucket) (entries []codec.Entry) {
	c := events.Cursor()
	for key, value := c.First(); key != nil; key, value = c.Next() {
		var b block.Block
		if (block.Packed{}).Unpack(key, value, &b) == nil {
			entries = append(entries, b.Entries...)
		}
	}
	return entries
}

// withoutOldCopies clears the free pages, in which a salvage would find what was damaged elsewhere.
func (im image) withoutOldCopies(t *testing.T) image {
	kinds, _ := pagesOf(t, im)
	for id, kind := range kinds {
		if kind == "free" {
			clear(im.file[id*pageSize:][:pageSize])
		}
	}
	return im
}
