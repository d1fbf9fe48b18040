package index

import (
	"sort"

	"github.com/tidwall/btree"
)

// ordered is a sorted set of jobs. Jobs mostly join at the back and leave at the
// front, which a B-tree does in warm memory while a heap would touch cold.
// A job must leave the set before a field that orders it changes.
type ordered struct {
	tree *btree.BTreeG[*Job]
}

func newOrdered(less func(a, b *Job) bool) ordered {
	return ordered{btree.NewBTreeGOptions(less, btree.Options{NoLocks: true})}
}

func dueSooner(a, b *Job) bool {
	return a.RunAt < b.RunAt || a.RunAt == b.RunAt && a.ID < b.ID
}

func dueLonger(a, b *Job) bool {
	sinceA, sinceB := a.DueSince(), b.DueSince()
	return sinceA < sinceB || sinceA == sinceB && a.ID < b.ID
}

// claimedSooner is the claim order.
func claimedSooner(a, b *Job) bool {
	return a.Priority > b.Priority || a.Priority == b.Priority && dueSooner(a, b)
}

func (o ordered) len() int     { return o.tree.Len() }
func (o ordered) add(job *Job) { o.tree.Load(job) }

// before counts the jobs that come before job, which need not be in the set.
func (o ordered) before(job *Job) int {
	return sort.Search(o.len(), func(i int) bool {
		other, _ := o.tree.GetAt(i)
		return !o.tree.Less(other, job)
	})
}

// first is nil if the set is empty.
func (o ordered) first() *Job {
	job, _ := o.tree.Min()
	return job
}

func (o ordered) remove(job *Job) {
	if o.first() == job {
		o.tree.PopMin()
	} else {
		o.tree.Delete(job)
	}
}
