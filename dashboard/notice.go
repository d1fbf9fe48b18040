package dashboard

import (
	"strconv"

	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

// An action's outcome travels as numbers, so that no link can put words on a page.
var noticeParams = []string{"retried", "cancelled", "conflicts"}

func (l link) withNotice(done string, result queue.BulkResult) link {
	if result.Conflicts > 0 {
		l = l.With("conflicts", strconv.FormatInt(result.Conflicts, 10))
	}
	return l.With(done, strconv.FormatInt(result.Jobs, 10))
}

func notice(l link) (text string) {
	count := func(name string) (string, bool) {
		n, err := strconv.ParseInt(l.Get(name), 10, 64)
		return words.Count(n, "job"), err == nil
	}
	if jobs, ok := count("retried"); ok {
		text = "Retried " + jobs + "."
	}
	if jobs, ok := count("cancelled"); ok {
		text = "Cancelled " + jobs + "."
	}
	if jobs, ok := count("conflicts"); ok {
		text += " Left " + jobs + " alone, because another job is in the way. Retry one by itself to see which."
	}
	return text
}
