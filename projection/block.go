package projection

import (
	"slices"

	"github.com/rewindq/rewindq/eventlog"
)

// The rows of unfinished jobs are stored in blocks of neighbouring ids, which
// makes a backlog about twice as cheap to write and to load. All of a block's jobs
// are in memory, so a checkpoint writes it anew without reading it.
const blockIDs = 64

const unfinishedTable eventlog.Table = "unfinished"

type block []*entry

func (b *block) Fields(c *eventlog.Codec) {
	n := len(*b)
	eventlog.Int(c, &n)
	// Large backlogs mostly come in batches, in which each row follows from the one before.
	var next Row
	for i := range min(n, blockIDs) {
		if c.Decoding() {
			*b = append(*b, &entry{shelf: unfinishedShelf})
		}
		row := &(*b)[i].Row
		follows := *row == next
		c.Bool(&follows)
		if !follows {
			eventlog.Offset(c, &row.ID, next.ID)
			row.Fields(c)
		} else if c.Decoding() {
			*row = next
		}
		next = *row
		next.ID, next.First, next.Last = row.ID+1, row.First+1, row.Last+1
	}
}

// checkpointBlock stores the block with the given number.
func (l *Live) checkpointBlock(number int64, batch *eventlog.Batch) {
	jobs := make(block, 0, blockIDs)
	l.jobs.Ascend(number*blockIDs, func(id int64, job *entry) bool {
		inBlock := id/blockIDs == number
		if inBlock && !job.State.Finished() {
			jobs = append(jobs, job)
		}
		return inBlock
	})
	if key := eventlog.IntKey(number); len(jobs) > 0 {
		batch.Put(unfinishedTable, key, &jobs)
	} else {
		batch.Delete(unfinishedTable, key)
	}
}

// storedUnfinished visits the jobs that were unfinished at the last checkpoint,
// in order from the given id on, for as long as visit returns true.
func storedUnfinished(archive Archive, from int64, visit func(*entry) bool) error {
	var jobs block
	for stored := range archive.Scan(unfinishedTable, eventlog.IntKey(from/blockIDs), false) {
		jobs = jobs[:0]
		if err := stored.Decode(&jobs); err != nil {
			return err
		}
		if slices.ContainsFunc(jobs, func(job *entry) bool { return job.ID >= from && !visit(job) }) {
			break
		}
	}
	return nil
}
