package damage_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

// sweepSize gives the log and the larger tables several pages each.
const sweepSize = 240

// A subject is a sound queue with its right answers.
type subject struct {
	image
	reads, writes answers
	jobs          []queue.Job
}

func study(t *testing.T, im image) *subject {
	q, err := open(im.write(t))
	expect.OK(t, err)
	defer q.Close()
	s := &subject{image: im, reads: ask(t.Context(), q)}
	s.jobs, err = collect(q.List(t.Context(), queue.Filter{}))
	expect.OK(t, err)
	var whole bool
	s.writes, whole = change(t.Context(), q)
	if !whole || slices.Concat(s.reads, s.writes).expect(t, slices.Concat(s.reads, s.writes)) > 0 {
		t.Fatalf("the sound queue fails: %v", s.writes[len(s.writes)-1].err)
	}
	expect.OK(t, q.Verify(t.Context()))
	return s
}

func TestADamagedFileGivesRightAnswersOrSaysSo(t *testing.T) {
	random, s := rand.New(rand.NewPCG(*seed, 0)), study(t, tell(t, sweepSize, false))
	s.sweep(t, harmsToFile(t, s.image, random), 2, random)
}

func TestADamagedCrashedQueueGivesRightAnswersOrSaysSo(t *testing.T) {
	random, s := rand.New(rand.NewPCG(*seed, 1)), study(t, tell(t, sweepSize, true))
	all, toFile := harmsToTail(s.image, tell(t, 2, true), random), harmsToFile(t, s.image, random)
	for _, kind := range []string{"zeroed page", "cut at", "zeroed meta pages", "smaller count", "bucket root", "free page"} {
		all[kind] = toFile[kind]
	}
	s.sweep(t, all, 1, random)
}

// Such a frame could also have been the last, so the open skips ids, which the sweep would take for a wrong answer.
func TestABadFrameThatTheFileHoldsTooLosesNoJob(t *testing.T) {
	s := study(t, tell(t, sweepSize, true))
	older, _ := framesOf(s.tail)
	im := s.clone()
	clear(im.tail[older[0] : older[0]+blockSize])
	q, err := open(im.write(t))
	if err != nil { // The crash came before the frame's move.
		expectReport(t, err)
		return
	}
	defer q.Close()
	jobs, err := collect(q.List(t.Context(), queue.Filter{}))
	expect.OK(t, errors.Join(err, q.Verify(t.Context())))
	expect.Equal(t, "the jobs", jobs, s.jobs)
}

// sweep tries some harms of each kind, or all of them.
func (s *subject) sweep(t *testing.T, all harms, some int, random *rand.Rand) {
	for _, kind := range slices.Sorted(maps.Keys(all)) {
		harms := all[kind]
		if !*exhaustive {
			random.Shuffle(len(harms), reflect.Swapper(harms))
			harms = harms[:min(some, len(harms))]
		}
		for _, harm := range harms {
			t.Run(harm.name, func(t *testing.T) {
				t.Parallel()
				im := s.clone()
				harm.apply(&im)
				path := im.write(t)
				verdict := s.tryReading(t, path)
				s.trySalvage(t, path, verdict == nil)
				im.expectAt(t, path, "reading and salvaging")
				s.tryWriting(t, im, path, verdict == nil)
				if verdict != nil {
					s.tryRebuild(t, im, strings.Contains(verdict.Error(), "rewindq rebuild"))
				}
			})
		}
	}
}

// tryReading returns what opening or verifying has to say.
func (s *subject) tryReading(t *testing.T, path string) error {
	q, err := open(path, queue.ReadOnly())
	if err == nil {
		defer q.Close()
		reports := ask(t.Context(), q).expect(t, s.reads)
		err = q.Verify(t.Context())
		if err == nil && reports > 0 {
			t.Error("reads report damage, and Verify does not")
		}
	}
	if err != nil {
		expectReport(t, err)
	}
	return err
}

func (s *subject) tryWriting(t *testing.T, im image, path string, verified bool) {
	q, err := open(path)
	if err != nil {
		expectReport(t, err)
		if verified {
			t.Errorf("Verify passed, and then: %v", err)
		}
		im.expectAt(t, path, "a refusal to open")
		return
	}
	defer q.Close()
	reports := ask(t.Context(), q).expect(t, s.reads)
	writes, _ := change(t.Context(), q)
	reports += writes.expect(t, s.writes)
	if verified && reports > 0 {
		t.Error("Verify passed, and then calls report damage")
	}
}

// tryRebuild expects a whole queue or an untouched one, and the first if a rebuild was advised.
func (s *subject) tryRebuild(t *testing.T, im image, advised bool) {
	path := im.write(t)
	q, err := open(path, queue.Repair())
	if err == nil {
		defer q.Close()
		im = imageOf(t, path) // An owner moves a sound tail into the file.
		err = q.Rebuild(t.Context())
	}
	if err != nil {
		expectReport(t, err)
		if advised || !strings.Contains(err.Error(), "rewindq salvage") {
			t.Errorf("the advice to rebuild leads nowhere: %v", err)
		}
		im.expectAt(t, path, "a refusal to rebuild")
		return
	}
	expect.OK(t, q.Verify(t.Context()))
	if ask(t.Context(), q).expect(t, s.reads) > 0 {
		t.Error("the rebuilt queue reports damage")
	}
}

// trySalvage expects each job to be as it was, or to be listed with what became of it.
func (s *subject) trySalvage(t *testing.T, path string, verified bool) {
	losses, err := queue.Salvage(t.Context(), path, path+".saved")
	if errors.Is(err, queue.ErrNotQueue) && len(imageOf(t, path).file) < 16*pageSize {
		return // Nothing is left of it.
	}
	// Verify passes over a bad frame that the log does not need, whereas a salvage suspects it of being the last.
	expect.OK(t, err)
	if verified && (len(losses.Events) > 0 || s.tail == nil && !losses.None()) {
		t.Errorf("Verify passed, and the losses are %+v", losses)
	}
	q, err := open(path + ".saved")
	expect.OK(t, err)
	defer q.Close()
	jobs, err := collect(q.List(t.Context(), queue.Filter{}))
	expect.OK(t, err)
	saved := map[int64]queue.Job{}
	for _, job := range jobs {
		saved[job.ID] = job
	}
	for _, was := range s.jobs {
		if now, found := saved[was.ID]; !accountedFor(&losses, was, now, found) {
			t.Fatalf("job %d was %s and is %q, and the losses are %s", was.ID, was.State, now.State, fmt.Sprintf("%+v", losses))
		}
		delete(saved, was.ID)
	}
	for id, job := range saved {
		if losses.Settings && job.Schedule != "" && job.CreatedAt.Equal(later) {
			continue // Its schedule's removal was lost, and it has just ticked.
		}
		if !losses.EndUnknown || !job.State.Finished() && !losses.MayRunAgain.Has(id) {
			t.Fatalf("the pruned job %d has come back as %s, and the losses are %+v", id, job.State, losses)
		}
	}
	job, err := task.Enqueue(t.Context(), q, "new")
	expect.OK(t, err)
	if job.ID <= s.jobs[len(s.jobs)-1].ID {
		t.Errorf("id %d is given out again", job.ID)
	}
}

func accountedFor(l *queue.Losses, was, now queue.Job, found bool) bool {
	switch id := was.ID; {
	case !found:
		return l.Jobs.Has(id) || l.FinishedJobs.Has(id) && was.State.Finished() || l.JobsFrom != 0 && id >= l.JobsFrom
	case l.MayRunAgain.Has(id):
		return !now.State.Finished()
	case l.Mended.Has(id):
		return now.State == was.State
	case l.Cancelled.Has(id):
		return now.State == queue.Cancelled
	}
	return reflect.DeepEqual(was, now)
}
