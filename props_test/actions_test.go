package props_test

import (
	"slices"

	"pgregory.net/rapid"
)

type action struct {
	name   string
	weight int
	do     func(*machine)
}

// rapid favours the first few.
var actions = []action{
	{"start", 7, (*machine).start},
	{"enqueue", 3, (*machine).enqueue},
	{"finish", 6, (*machine).finish},
	{"advance", 4, (*machine).advance},
	{"cancel", 3, (*machine).cancel},
	{"retry", 4, (*machine).retry},
	{"enqueue many", 1, (*machine).enqueueMany},
	{"look back", 3, (*machine).lookBack},
	{"ask", 2, (*machine).ask},
	{"shut a worker down", 1, (*machine).shutDown},
	{"interrupt and finish", 3, (*machine).interruptAndFinish},
	{"retry under a handler", 1, (*machine).retryUnderHandler},
	{"set the clock back", 2, (*machine).setClockBack},
	{"drain", 1, (*machine).drain},
	{"ask the invalid", 1, (*machine).askTheInvalid},
	{"verify", 1, (*machine).verify},
	{"prune", 1, (*machine).prune},
	{"reopen", 2, upheaval((*machine).reopen)},
	{"fail a commit", 3, upheaval((*machine).failACommit)},
	{"crash", 1, upheaval((*machine).crash)},
	{"crash in a commit", 2, upheaval((*machine).crashInACommit)},
	{"crash in the background", 1, upheaval((*machine).crashInTheBackground)},
	{"fail in the background", 1, upheaval((*machine).failInTheBackground)},
	{"crash in a rewrite", 1, upheaval((*machine).crashInARewrite)},
	{"fail a rewrite", 1, upheaval((*machine).failARewrite)},
	{"crash loop", 1, upheaval((*machine).crashLoop)},
	{"compact or rebuild", 1, upheaval((*machine).rewrite)},
	{"export", 1, upheaval((*machine).export)},
	{"read a backup", 1, upheaval((*machine).readBackup)},
	{"restore a backup", 1, upheaval((*machine).restore)},
}

// upheaval marks a costly action, which calm runs mostly leave out. Their tails grow longer.
func upheaval(do func(*machine)) func(*machine) {
	return func(m *machine) {
		if m.holdsBack() {
			m.t.Skip("the run is calm")
		}
		do(m)
	}
}

func (m *machine) holdsBack() bool {
	return m.calm && rapid.IntRange(0, 9).Draw(m.t, "upheaval") != 2
}

var guestActions = append(slices.Clip(actions), action{"change the owner", 4, (*machine).changeOwner})
