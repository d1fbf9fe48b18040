package index

import (
	"fmt"
	"maps"
	"slices"
	"unique"

	"github.com/tidwall/btree"
)

// A view is what there is to claim, for all workers or for those with the same tasks and queues.
type view struct {
	ready     *btree.BTreeG[*lane] // the lanes of open queues, by their first jobs
	suspects  *btree.BTreeG[*lane] // those of them that are not [Trusted]
	throttled map[route]int        // how many lanes and keys a rate holds back

	worker Worker // one of those that it is for
	used   bool   // since the last sweep
}

// A viewKey stands for a worker's tasks and queues.
type viewKey = unique.Handle[string]

// views holds the view of everything, and narrower ones for the workers that would skip much of it.
// A worker gets the same answers from either.
type views struct {
	all     *view
	narrow  map[viewKey]*view
	changes int // of lanes, since the last sweep
}

// maxSkipped is how many entries a worker may skip in one search before it gets a narrow view.
const maxSkipped = 32

func newViews() views { return views{all: newView(), narrow: map[viewKey]*view{}} }

func newView() *view {
	byFirst := func(a, b *lane) bool { return claimedSooner(a.first, b.first) }
	options := btree.Options{NoLocks: true}
	return &view{ready: btree.NewBTreeGOptions(byFirst, options), suspects: btree.NewBTreeGOptions(byFirst, options), throttled: map[route]int{}}
}

func (v *view) add(lane *lane) {
	v.ready.Set(lane)
	if lane.suspicion != Trusted {
		v.suspects.Set(lane)
	}
}

func (v *view) remove(lane *lane) {
	v.ready.Delete(lane)
	if lane.suspicion != Trusted {
		v.suspects.Delete(lane)
	}
}

func (v *view) countThrottled(r route, n int) {
	v.throttled[r] += n
	if v.throttled[r] == 0 {
		delete(v.throttled, r)
	}
}

func (vs *views) of(w *Worker) *view {
	v := vs.narrow[w.viewKey]
	if v == nil {
		return vs.all
	}
	v.used = true
	return v
}

func (vs *views) add(lane *lane) {
	vs.all.add(lane)
	for _, v := range lane.views {
		v.add(lane)
	}
}

func (vs *views) remove(lane *lane) {
	vs.all.remove(lane)
	for _, v := range lane.views {
		v.remove(lane)
	}
}

// countChange drops a narrow view once keeping it current, unused, has cost more than building it again would.
func (vs *views) countChange(lanes int) {
	vs.changes++
	if vs.changes < 1024+4*(lanes+len(vs.all.throttled)) {
		return
	}
	vs.changes = 0
	for key, v := range vs.narrow {
		if !v.used {
			vs.drop(key)
		}
		v.used = false
	}
}

func (vs *views) drop(key viewKey) {
	dropped := vs.narrow[key]
	delete(vs.narrow, key)
	dropped.ready.Scan(func(lane *lane) bool {
		lane.views = slices.DeleteFunc(lane.views, func(v *view) bool { return v == dropped })
		return true
	})
}

// followAnnouncement drops the views of the workers that no longer take a task, now that others handle it.
func (vs *views) followAnnouncement(task string) {
	for key, v := range vs.narrow {
		if !v.worker.Tasks[task] {
			vs.drop(key)
		}
	}
}

// noteSkipped gives a worker a narrow view if its search skipped much.
func (x *Index) noteSkipped(w *Worker, skipped int) {
	if skipped <= maxSkipped {
		return
	}
	w.viewKey = unique.Make(fmt.Sprintf("%q %q", slices.Sorted(maps.Keys(w.Tasks)), slices.Sorted(maps.Keys(w.Queues))))
	if x.views.narrow[w.viewKey] != nil {
		return
	}
	v := newView()
	v.worker, v.used = *w, true
	x.views.narrow[w.viewKey] = v
	x.views.all.ready.Scan(func(lane *lane) bool {
		if x.takes(w, lane.route) {
			lane.views = append(lane.views, v)
			v.add(lane)
		}
		return true
	})
	for r, n := range x.views.all.throttled {
		if x.takes(w, r) {
			v.throttled[r] = n
		}
	}
}

// show enters a lane in the views, as its queue stands. Call [Index.hide] before that changes.
func (x *Index) show(lane *lane) {
	if lane.queue.wakeAt != 0 {
		x.countThrottled(lane.route, 1)
	}
	if lane.queue.closed {
		return
	}
	for _, v := range x.views.narrow {
		if x.takes(&v.worker, lane.route) {
			lane.views = append(lane.views, v)
		}
	}
	x.views.add(lane)
}

func (x *Index) hide(lane *lane) {
	if lane.queue.wakeAt != 0 {
		x.countThrottled(lane.route, -1)
	}
	if !lane.queue.closed {
		x.views.remove(lane)
		lane.views = nil
	}
}

func (x *Index) countThrottled(r route, n int) {
	x.views.all.countThrottled(r, n)
	for _, v := range x.views.narrow {
		if x.takes(&v.worker, r) {
			v.countThrottled(r, n)
		}
	}
}
