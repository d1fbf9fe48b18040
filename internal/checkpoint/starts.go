package checkpoint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/store"
)

// Each checkpoint appends the starts that count towards a rate to a table, and deletes those that no longer do.
const startsTable codec.Table = "starts"

// savedStarts describes one record of that table.
type savedStarts struct{ seq, expires int64 }

func (l *Live) storeStarts(batch *store.Batch) {
	l.savedStarts = slices.DeleteFunc(l.savedStarts, func(s savedStarts) bool {
		if s.expires <= l.Now {
			batch.Delete(startsTable, codec.IntKey(s.seq))
		}
		return s.expires <= l.Now
	})
	if starts := startList(l.Rates.TakeRecent(l.Now)); len(starts) > 0 {
		batch.Put(startsTable, codec.IntKey(l.Seq), &starts)
		l.savedStarts = append(l.savedStarts, savedStarts{l.Seq, starts.expires()})
	}
}

func (l *Live) restoreStarts(r archive.Reader) error {
	var all []index.Start
	for stored := range r.Scan(startsTable, nil, false) {
		var starts startList
		if err := stored.Decode(&starts); err != nil {
			return err
		}
		all = append(all, starts...)
		l.savedStarts = append(l.savedStarts, savedStarts{stored.Key.Int(), starts.expires()})
	}
	l.RestoreStarts(all)
	return nil
}

type startList []index.Start

func (l startList) expires() (last int64) {
	for _, s := range l {
		last = max(last, s.Expires)
	}
	return last
}

// Fields codes the list as columns.
func (l *startList) Fields(c *codec.Codec) {
	var names []byte
	var at, expires []int64
	for _, s := range *l {
		names = fmt.Appendf(names, "%s\x00%s\x00", s.Queue, s.Key)
		at = append(at, s.At)
		expires = append(expires, s.Expires)
	}
	c.Bytes(&names)
	c.IDs(&at)
	c.IDs(&expires)
	if c.Decoding() {
		parts := strings.Split(string(names), "\x00")
		for i := range min(len(at), len(expires), len(parts)/2) {
			*l = append(*l, index.Start{Queue: parts[2*i], Key: parts[2*i+1], At: at[i], Expires: expires[i]})
		}
	}
}
