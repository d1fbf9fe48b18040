package store

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store/bolt"
)

// longKey makes a tree deep with few records.
func longKey(n int) codec.Key { return codec.Key(fmt.Sprintf("%0900d", n)) }

func emptyLog(t *testing.T) (*File, string) {
	path := filepath.Join(t.TempDir(), "q.db")
	must(t, Create(path))
	l, err := Open(path)
	must(t, err)
	t.Cleanup(func() { must(t, l.Close()) })
	return l, path
}

func keysOf(l *File, from codec.Key, down bool) (keys []string, err error) {
	err = l.Read(func(r *Reader) error {
		for stored := range r.Scan("table", from, down) {
			keys = append(keys, string(stored.Key))
		}
		return nil
	})
	return keys, err
}

// deepLog returns the path of a closed log whose table holds the keys 0 to 299, three levels deep.
func deepLog(t *testing.T) string {
	l, path := emptyLog(t)
	var b Batch
	for n := range 300 {
		b.Put("table", longKey(n), noFields{})
	}
	must(t, errors.Join(l.Commit(&b), l.Close()))
	return path
}

// spoilPage changes a page on the way to a key of the table. The root's depth is 0.
func spoilPage(t *testing.T, path string, key, depth int, spoil func(p bolt.Page, way []bolt.Level)) {
	l, err := OpenReadOnly(path)
	must(t, err)
	data := readFile(t, path)
	must(t, l.Read(func(r *Reader) error {
		_, err := r.Get("table", longKey(key), noFields{})
		spoil(data[r.records.Path[depth].Page.ID()*bolt.PageSize:], r.records.Path)
		return err
	}))
	must(t, errors.Join(l.Close(), os.WriteFile(path, data, 0o600)))
}

func TestWhateverBboltWritesPassesTheChecks(t *testing.T) {
	l, _ := emptyLog(t)
	random, want := rand.New(rand.NewPCG(1, 1)), map[string]bool{}
	for round := range 60 {
		var b Batch
		first, n, deletes := random.IntN(600), random.IntN(600), random.IntN(11)
		if round%10 == 9 {
			first, n, deletes = 0, 1200, 10
		}
		for key := range n {
			if key := longKey(first + key); random.IntN(10) < deletes {
				b.Delete("table", key)
				delete(want, string(key))
			} else {
				b.Put("table", key, noteAt(1, random.IntN(100)*random.IntN(100)))
				want[string(key)] = true
			}
		}
		must(t, errors.Join(l.CommitToFile(&b), l.ResetPageChecks(), l.CheckPages()))
		up, upErr := keysOf(l, nil, false)
		down, downErr := keysOf(l, codec.Key("9"), true)
		slices.Reverse(down)
		must(t, errors.Join(upErr, downErr))
		if !slices.Equal(up, slices.Sorted(maps.Keys(want))) || !slices.Equal(up, down) {
			t.Fatalf("round %d: read %d keys up and %d down, want %d", round, len(up), len(down), len(want))
		}
	}
	must(t, l.db.View(func(tx *bbolt.Tx) error { return <-tx.Check() }))
}

func TestACircleOfPagesIsNamed(t *testing.T) {
	for _, key := range []int{0, 150} {
		path := deepLog(t)
		spoilPage(t, path, key, 1, func(p bolt.Page, way []bolt.Level) {
			bolt.Native.PutUint64(p[bolt.PageHeadSize+8:], uint64(way[0].Page.ID()))
		})
		l, err := OpenReadOnly(path)
		must(t, err)
		_, readErr := keysOf(l, nil, false)
		must(t, l.Close())
		if _, openErr := Open(path); !errors.Is(readErr, errs.ErrDerived) || !errors.Is(openErr, errs.ErrDerived) {
			t.Errorf("reading gave %v, and opening to write %v", readErr, openErr)
		}
	}
}

func TestACommitNeverCopiesABadPage(t *testing.T) {
	var next int // the first key after the bad page
	for name, change := range map[string]func(*Batch){
		"a record in it": func(b *Batch) { b.Put("table", longKey(150), noFields{}) },
		"its table":      func(b *Batch) { b.Drop("table"); b.Put("table", longKey(0), noFields{}) },
		"a merge with it": func(b *Batch) {
			for n := next; n < 300; n++ {
				b.Delete("table", longKey(n))
			}
		},
	} {
		path := deepLog(t)
		spoilPage(t, path, 150, 2, func(p bolt.Page, way []bolt.Level) {
			next = 150 - way[2].Index + p.Count()
			bolt.Native.PutUint16(p[10:], uint16(p.Count()-1))
		})
		before := readFile(t, path)
		l, err := Open(path)
		must(t, err)
		var b Batch
		change(&b)
		if err := l.Commit(&b); !errors.Is(err, errs.ErrDerived) || !strings.Contains(err.Error(), "page") {
			t.Errorf("%s: got %v", name, err)
		}
		must(t, l.Close())
		if !slices.Equal(before, readFile(t, path)) {
			t.Errorf("%s: the file has changed", name)
		}
	}
}
