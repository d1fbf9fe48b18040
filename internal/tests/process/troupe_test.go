//go:build linux

package process_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

// A troupe is a set of actors in which each that is killed is replaced.
type troupe struct {
	*site
	random   *rand.Rand
	living   []*actor
	all      []*actor
	killedAt map[string]time.Time
}

func newTroupe(t *testing.T, roles ...role) *troupe {
	t.Helper()
	tr := &troupe{site: newSite(t), random: seeded(t), killedAt: map[string]time.Time{}}
	for _, r := range roles {
		tr.living = append(tr.living, tr.recruit(r))
	}
	return tr
}

func (tr *troupe) recruit(r role) *actor {
	a := tr.launch(part{
		Role: r, Seed: tr.random.Uint64(), CheckpointEvery: 500, Concurrency: 32,
		Chores: []chore{compact, rebuild, backup, pruneNothing},
	})
	tr.all = append(tr.all, a)
	return a
}

func (tr *troupe) placeOfOwner() int {
	tr.t.Helper()
	place := -1
	expect.Eventually(tr.t, "a living actor is the owner", func() bool {
		pid := tr.owner()
		place = slices.IndexFunc(tr.living, func(a *actor) bool { return a.Pid() == pid })
		return place >= 0
	})
	return place
}

// replace kills an actor, and returns its successor.
func (tr *troupe) replace(place int) *actor {
	tr.t.Helper()
	victim := tr.living[place]
	if victim.HasExited() {
		tr.t.Fatalf("%s ended by itself", victim.Name)
	}
	tr.killedAt[victim.Name] = time.Now()
	victim.Kill()
	tr.living[place] = tr.recruit(victim.role)
	return tr.living[place]
}

func (tr *troupe) finish(roles ...role) {
	tr.t.Helper()
	for _, a := range tr.living {
		if slices.Contains(roles, a.role) {
			a.Finish()
		}
	}
}

func (tr *troupe) remarks(kind child.Kind) (remarks []child.Remark) {
	for _, a := range tr.all {
		remarks = append(remarks, a.Said(kind)...)
	}
	return remarks
}
