package store

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store/bolt"
	"github.com/rewindq/rewindq/internal/testkit"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

func blocksOf(t *testing.T, l *File) (n int) {
	must(t, l.db.View(func(tx *bbolt.Tx) error {
		n = tx.Bucket(bolt.EventsBucket).Stats().KeyN
		return nil
	}))
	return n
}

func seqsOf(t *testing.T, l *File, want Selection) (seqs []int64) {
	must(t, l.Read(func(r *Reader) error {
		for e, err := range r.Entries(want) {
			must(t, err)
			seqs = append(seqs, e.Seq)
		}
		return nil
	}))
	return seqs
}

func TestEventsThatComeOneByOneEndUpInFullBlocks(t *testing.T) {
	quiet, _ := emptyLog(t)
	busy, _ := emptyLog(t)
	var all Batch
	for seq := int64(1); seq <= 300; seq++ {
		var one Batch
		text := new(note(testkit.Noise(100)))
		appendEvent(&one, codec.Head{Seq: seq, Kind: 1}, text)
		appendEvent(&all, codec.Head{Seq: seq, Kind: 1}, text)
		must(t, quiet.CommitToFile(&one))
	}
	must(t, busy.CommitToFile(&all))
	if got, want := blocksOf(t, quiet), blocksOf(t, busy); got > want+1 {
		t.Errorf("they take %d blocks, and %d if they come at once", got, want)
	}
}

func TestAnErasureTakesEffectAtOnceAndIsSweptInSteps(t *testing.T) {
	const events, jobs, keptJob, keptOwn = 100_000, 50, 7, 500
	l, path := emptyLog(t)
	b := Batch{PacksEarly: true}
	var want []int64
	for seq := int64(1); seq <= events; seq++ {
		appendEvent(&b, codec.Head{Seq: seq, Kind: 1, Job: seq % jobs}, noteAt(seq, 120))
		if seq%jobs == keptJob || seq == keptOwn {
			want = append(want, seq)
		}
	}
	must(t, l.Commit(&b))
	expect.Equal(t, "events before", len(seqsOf(t, l, From(1))), events)
	before := blocksOf(t, l)
	b = Batch{}
	b.Erase(Erasure{Jobs: codec.Ranges{1, keptJob - 1, keptJob + 1, jobs}, Own: codec.Ranges{1, keptOwn - 1, keptOwn + 1, events}, First: 1, Last: events})
	steps := 0
	for unswept := true; unswept; steps++ {
		must(t, errors.Join(l.Commit(&b), l.Close()))
		l = expect.Must(Open(path))
		expect.Equal(t, "the events", seqsOf(t, l, From(1)), want)
		must(t, l.Read(func(r *Reader) (err error) {
			expect.Equal(t, "events that exist", []bool{r.Has(keptOwn), r.Has(events - jobs + keptJob), r.Has(events - 1), r.Has(events)}, []bool{true, true, false, false})
			unswept, err = r.Unswept()
			if !unswept {
				expect.Equal(t, "the count", r.stored.Count, int64(len(want)))
			}
			return err
		}))
		b = Batch{}
		b.Sweep()
	}
	if after := blocksOf(t, l); steps < 3 || after > before/20 {
		t.Errorf("%d steps left %d of %d blocks", steps, after, before)
	}
	must(t, errors.Join(l.CheckPages(), l.Close()))
}

func TestAScanReadsNoBlockThatLacksItsKinds(t *testing.T) {
	l, path := emptyLog(t)
	var b Batch
	large := testkit.Noise(100_000)
	appendEvent(&b, codec.Head{Seq: 1, Kind: 2}, noteAt(1, 10))
	appendEvent(&b, codec.Head{Seq: 2, Kind: 1}, new(note(large)))
	appendEvent(&b, codec.Head{Seq: 3, Kind: 2}, noteAt(3, 10))
	must(t, errors.Join(l.Commit(&b), l.Close()))
	file := readFile(t, path)
	file[bytes.Index(file, []byte("1111111111"))+30_000] ^= 1
	must(t, os.WriteFile(path, file, 0o600))
	l = expect.Must(OpenReadOnly(path))
	defer l.Close()
	expect.Equal(t, "the small events", seqsOf(t, l, Selection{1, 3, codec.KindOf(2)}), []int64{1, 3})
	expect.Fails(t, l.Read(func(r *Reader) error { return expect.ErrorOf(r.Entry(2)) }), errs.ErrDamaged, "the block of events 2 to 2")
}
