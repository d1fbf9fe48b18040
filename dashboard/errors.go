package dashboard

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/rewindq/rewindq/queue"
)

const errorGroupsShown = 100

type errorsPage struct {
	*visit
	Window string
	Groups excerpt[queue.ErrorGroup]
	Cut    bool // time ran out
}

func loadErrors(ctx context.Context, v *visit) (page errorsPage, err error) {
	v.Title = "Errors"
	page = errorsPage{visit: v, Window: cmp.Or(v.Here.Get("window"), "24h")}
	if v.Past { // The queue groups errors only up to the present.
		return page, nil
	}
	filter := queue.ErrorFilter{State: queue.State(v.Here.Get("state")), Task: v.Here.Get("task"), Queue: v.Here.Get("queue")}
	if page.Window != "all" {
		w, err := windowNamed(page.Window)
		if err != nil {
			return page, err
		}
		filter.Since = v.Now.Add(-w.Span)
	}
	err = v.briefly(ctx, v.scanLimit, func(ctx context.Context) error {
		groups, err := v.q.Errors(ctx, filter)
		page.Groups = firstOf(groups, errorGroupsShown)
		return err
	})
	page.Cut = errors.Is(err, errSlow)
	if page.Cut {
		return page, nil
	}
	return page, err
}

// What a group's message has in place of the text that varies or was left out.
var placeholders = regexp.MustCompile(`<n>|<address>|…|^\(other messages\)$`)

// JobsOf links to the failed jobs whose last error has the longest fixed part of a group's message.
func (p errorsPage) JobsOf(group queue.ErrorGroup) link {
	var longest string
	for _, part := range placeholders.Split(group.Message, -1) {
		part = strings.TrimSpace(part)
		if len(part) > len(longest) {
			longest = part
		}
	}
	return p.To("jobs").With("state", cmp.Or(p.Here.Get("state"), string(queue.Failed))).
		With("queue", p.Here.Get("queue")).With("task", group.Task).With("search", longest)
}
