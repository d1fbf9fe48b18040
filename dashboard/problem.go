package dashboard

import (
	"errors"
	"net/http"

	"github.com/rewindq/rewindq/queue"
)

var (
	errRestricted = errors.New("you may look at this queue, but not change it")
	errPast       = errors.New("the past cannot be changed; go back to now first")
	errNotYet     = errors.New("this page shows the past")
	errNoPage     = errors.New("the dashboard has no page at this address")
)

var problemKinds = []struct {
	cause  error
	status int
	title  string
}{
	{errSlow, http.StatusOK, "This will take a while"},
	{errNoPage, http.StatusNotFound, "No such page"},
	{errNotYet, http.StatusNotFound, "The job did not exist yet"},
	{errRestricted, http.StatusForbidden, "Read only"},
	{errPast, http.StatusBadRequest, "Actions are off in the past"},
	{queue.ErrReadOnly, http.StatusForbidden, "Read only"},
	{queue.ErrNotFound, http.StatusNotFound, "No such job"},
	{queue.ErrPruned, http.StatusGone, "That part of the history was pruned"},
	{queue.ErrInvalid, http.StatusBadRequest, "That request cannot be answered"},
	{queue.ErrFinished, http.StatusConflict, "The job has already finished"},
	{queue.ErrNotRetryable, http.StatusConflict, "The job cannot be retried"},
	{queue.ErrConflict, http.StatusConflict, "Another job is in the way"},
	{queue.ErrUnavailable, http.StatusServiceUnavailable, "The queue is not answering"},
	{queue.ErrClosed, http.StatusServiceUnavailable, "The queue is closed"},
}

type problem struct {
	*visit
	Detail string
	Slow   bool
}

// fail shows err in place of the view.
func (v *visit) fail(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	v.Title, v.Live = "Something went wrong", false
	for _, kind := range problemKinds {
		if errors.Is(err, kind.cause) {
			status, v.Title = kind.status, kind.title
			break
		}
	}
	render(w, status, "problem", problem{v, err.Error(), errors.Is(err, errSlow)})
}
