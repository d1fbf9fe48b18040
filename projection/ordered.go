package projection

import (
	"iter"
	"sort"

	"github.com/tidwall/btree"
)

// ordered is a sorted set of jobs. Jobs mostly join at the back and leave at the
// front, which a B-tree does in warm memory while a heap would touch cold.
// A job must leave the set before a field that orders it changes.
type ordered struct {
	tree *btree.BTreeG[*entry]
}

func newOrdered(less func(a, b *entry) bool) ordered {
	return ordered{btree.NewBTreeGOptions(less, btree.Options{NoLocks: true})}
}

func dueSooner(a, b *entry) bool {
	return a.runAt < b.runAt || a.runAt == b.runAt && a.ID < b.ID
}

func dueLonger(a, b *entry) bool {
	sinceA, sinceB := a.dueSince(), b.dueSince()
	return sinceA < sinceB || sinceA == sinceB && a.ID < b.ID
}

// claimedSooner is the claim order.
func claimedSooner(a, b *entry) bool {
	return a.priority > b.priority || a.priority == b.priority && dueSooner(a, b)
}

func (o ordered) len() int              { return o.tree.Len() }
func (o ordered) add(job *entry)        { o.tree.Load(job) }
func (o ordered) all() iter.Seq[*entry] { return o.tree.Scan }

// before counts the jobs that come before job, which need not be in the set.
func (o ordered) before(job *entry) int {
	return sort.Search(o.len(), func(i int) bool {
		other, _ := o.tree.GetAt(i)
		return !o.tree.Less(other, job)
	})
}

// first is nil if the set is empty.
func (o ordered) first() *entry {
	job, _ := o.tree.Min()
	return job
}

func (o ordered) remove(job *entry) {
	if o.first() == job {
		o.tree.PopMin()
	} else {
		o.tree.Delete(job)
	}
}
