package checkpoint

import (
	"slices"

	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/store"
)

// The rows of unfinished jobs are stored in blocks of neighbouring ids, which
// makes a backlog about twice as cheap to write and to load. All of a block's jobs
// are in memory, so a checkpoint writes it anew without reading it.
const blockIDs = 64

type block []*index.Job

func (b *block) Fields(c *codec.Codec) {
	n := len(*b)
	codec.Int(c, &n)
	// Large backlogs mostly come in batches, in which each row follows from the one before.
	var next index.Row
	for i := range min(n, blockIDs) {
		if c.Decoding() {
			*b = append(*b, &index.Job{Table: inUnfinished})
		}
		row := &(*b)[i].Row
		follows := *row == next
		c.Bool(&follows)
		if !follows {
			codec.Offset(c, &row.ID, next.ID)
			row.Fields(c)
		} else if c.Decoding() {
			*row = next
		}
		next = *row
		next.ID, next.First, next.Last = row.ID+1, row.First+1, row.Last+1
	}
}

// storeBlock stores the block with the given number.
func (l *Live) storeBlock(number int64, batch *store.Batch) {
	jobs := make(block, 0, blockIDs)
	l.Jobs.Ascend(number*blockIDs, func(id int64, job *index.Job) bool {
		inBlock := id/blockIDs == number
		if inBlock && !job.State.Finished() {
			jobs = append(jobs, job)
		}
		return inBlock
	})
	if key := codec.IntKey(number); len(jobs) > 0 {
		batch.Put(rowTables[inUnfinished], key, &jobs)
	} else {
		batch.Delete(rowTables[inUnfinished], key)
	}
}

// storedUnfinished visits the jobs that were unfinished at the last checkpoint,
// in order from the given id on, for as long as visit returns true.
func storedUnfinished(r archive.Reader, from int64, visit func(*index.Job) bool) error {
	var jobs block
	for stored := range r.Scan(rowTables[inUnfinished], codec.IntKey(from/blockIDs), false) {
		jobs = jobs[:0]
		if err := stored.Decode(&jobs); err != nil {
			return err
		}
		if slices.ContainsFunc(jobs, func(job *index.Job) bool { return job.ID >= from && !visit(job) }) {
			break
		}
	}
	return nil
}
