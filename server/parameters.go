package server

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/queue"
)

const (
	defaultPageJobs = 100
	maxPageJobs     = 1000
	longestWait     = 10 * time.Minute
)

// arguments holds what a request's parameters said.
type arguments struct {
	id             int64
	filter         queue.Filter
	at             *queue.Point
	wait           time.Duration
	idempotencyKey string
}

// A place is where in a request a parameter is, in OpenAPI's words.
type place string

const (
	inPath   place = "path"
	inQuery  place = "query"
	inHeader place = "header"
)

// A parameter is its own entry in the OpenAPI file.
type parameter struct {
	Name        string  `json:"name"`
	In          place   `json:"in"`
	Description string  `json:"description"`
	Required    bool    `json:"required,omitzero"`
	Schema      *schema `json:"schema"`
	read        func(*arguments, string) error
}

func newParameter[T any](in place, name, description string, n notation[T], field func(*arguments) *T) parameter {
	return parameter{name, in, description, in == inPath, n.schema, func(args *arguments, text string) (err error) {
		*field(args), err = n.parse(text)
		return err
	}}
}

var (
	idParameter = newParameter(inPath, "id", "The job's id.",
		asAtLeast(1), func(a *arguments) *int64 { return &a.id })
	nameParameter = newParameter(inPath, "name", "The named queue.",
		asText, func(a *arguments) *string { return &a.filter.Queue })
	idempotencyParameter = newParameter(inHeader, "Idempotency-Key", "The idempotent key of a job that has none; in an array, entry N gets KEY/N.",
		asText, func(a *arguments) *string { return &a.idempotencyKey })
	atParameter = newParameter(inQuery, "at", "Answer as of this RFC 3339 time, or this event's sequence number.",
		asPoint, func(a *arguments) **queue.Point { return &a.at })
	waitParameter = newParameter(inQuery, "wait", "Wait this long for the job to finish, as in 30s or 30, then answer with it as it is.",
		asWait, func(a *arguments) *time.Duration { return &a.wait })

	selectionParameters = []parameter{
		newParameter(inQuery, "state", "Only jobs in this state; failed means retrying or dead.",
			asState, func(a *arguments) *queue.State { return &a.filter.State }),
		newParameter(inQuery, "task", "Only jobs of this task.",
			asText, func(a *arguments) *string { return &a.filter.Task }),
		newParameter(inQuery, "queue", "Only jobs in this named queue.",
			asText, func(a *arguments) *string { return &a.filter.Queue }),
		newParameter(inQuery, "since", "Only what changed or failed at this time or later.",
			asTime, func(a *arguments) *time.Time { return &a.filter.Since }),
	}
	listParameters = slices.Concat(selectionParameters, []parameter{
		newParameter(inQuery, "key", "Only jobs with this key.",
			asText, func(a *arguments) *string { return &a.filter.Key }),
		newParameter(inQuery, "parent", "Only jobs that were enqueued after this one.",
			asAtLeast(1), func(a *arguments) *int64 { return &a.filter.Parent }),
		newParameter(inQuery, "search", "Only jobs with this text in their payload or last error, in any case.",
			asText, func(a *arguments) *string { return &a.filter.Search }),
		newParameter(inQuery, "unfinished", "Only jobs that are not succeeded, dead or cancelled.",
			asSwitch, func(a *arguments) *bool { return &a.filter.Unfinished }),
		newParameter(inQuery, "newest", "Highest id first.",
			asSwitch, func(a *arguments) *bool { return &a.filter.Newest }),
		newParameter(inQuery, "limit", "The most jobs in the page; 100 by default.",
			asPageSize, func(a *arguments) *int { return &a.filter.Limit }),
		newParameter(inQuery, "from", "The first id to consider: the next of the page before.",
			asAtLeast(0), func(a *arguments) *int64 { return &a.filter.From }),
		atParameter,
	})
)

// readArguments refuses a query parameter that it does not know: to ignore a
// misspelt filter would be to answer another question.
func readArguments(r *http.Request, parameters []parameter) (*arguments, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, errs.Invalid("the query is malformed: %.200v", err)
	}
	args, known := &arguments{}, []string{}
	for _, p := range parameters {
		var texts []string
		switch p.In {
		case inPath:
			texts = []string{r.PathValue(p.Name)}
		case inHeader:
			texts = r.Header.Values(p.Name)
		case inQuery:
			texts, known = query[p.Name], append(known, p.Name)
		}
		if err := p.readOnce(args, texts); err != nil {
			return nil, errs.Invalid("the parameter %s %v", p.Name, err)
		}
	}
	for name := range query {
		if !slices.Contains(known, name) {
			return nil, errs.Invalid("unknown parameter %.50q; this route takes [%s]", name, errs.List(known))
		}
	}
	return args, nil
}

func (p parameter) readOnce(args *arguments, texts []string) error {
	switch len(texts) {
	case 0:
		return nil
	case 1:
		return p.read(args, texts[0])
	}
	return errors.New("can be given only once")
}
