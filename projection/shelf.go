package projection

import (
	"slices"

	"github.com/rewindq/rewindq/eventlog"
)

// A shelf is a table of job rows. Each finished state has its own, so that a
// list of dead jobs reads no others and opening reads none of them.
type shelf uint8

const (
	noShelf shelf = iota
	unfinishedShelf
	succeededShelf
	deadShelf
	cancelledShelf
)

var (
	shelfTables     = [...]eventlog.Table{succeededShelf: "succeeded", "dead", "cancelled"}
	shelfStates     = [...]State{succeededShelf: Succeeded, Dead, Cancelled}
	finishedShelves = []shelf{succeededShelf, deadShelf, cancelledShelf}
)

func shelfFor(s State) shelf {
	if !s.Finished() {
		return unfinishedShelf
	}
	return shelf(slices.Index(shelfStates[:], s))
}

// Row returns a job's row, from memory or from its shelf. Of a finished job,
// only the part that [Row.Fields] keeps is sure to be set.
func (l *Live) Row(id int64, archive Archive) (Row, error) {
	if job, found := l.jobs.Get(id); found {
		return job.Row, nil
	}
	if id >= 1 && id <= l.lastJob {
		for _, shelf := range finishedShelves {
			row := Row{ID: id}
			if found, err := archive.Get(shelfTables[shelf], eventlog.IntKey(id), &row); found {
				return row, err
			}
		}
	}
	return Row{}, notFound(id)
}
