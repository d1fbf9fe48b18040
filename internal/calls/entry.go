package calls

import (
	"context"
	"reflect"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/query"
	"github.com/rewindq/rewindq/internal/settings"
	"github.com/rewindq/rewindq/internal/txn"
)

// An Owner has the queue's file, and carries out calls by their entries.
type Owner interface {
	backend.Backend
	query.Source
	Config() *backend.Config
	// Schemas are those of the last commit, or nil.
	Schemas() *settings.Schemas

	Info(context.Context, *backend.Info) error
	Measure(context.Context, *backend.Measure) error
	Verify(context.Context, *backend.Verify) error
	Exchange(context.Context, *backend.Exchange) error
	Rewrite(context.Context, *backend.Rewrite) error
	Prune(context.Context, *backend.Prune) error
}

// An Entry describes one call. It has either Run, or Prepare, Decide and Finish.
type Entry struct {
	Name    string
	Type    reflect.Type // of the struct
	changes func(backend.Call) bool
	// Large says that a request may hold any number of payloads or results.
	Large bool

	// Run carries out the whole call on its caller's goroutine.
	Run func(context.Context, Owner, backend.Call) error

	// Prepare runs on the caller's goroutine, and returns roughly the bytes that the call adds to a commit.
	Prepare func(Owner, backend.Call) int
	// Decide runs in the writer, unless the call's request id shows that it has before.
	Decide func(*txn.Txn, backend.Call) error
	// Finish runs on the caller's goroutine after the commit. Earlier is set if the call was sent before.
	Finish func(ctx context.Context, o Owner, call backend.Call, earlier *query.Earlier) error
}

// byType is filled by byName.
var byType = map[reflect.Type]*Entry{}

func byName(entries ...*Entry) map[string]*Entry {
	names := map[string]*Entry{}
	for _, e := range entries {
		names[e.Name] = e
		byType[reflect.PointerTo(e.Type)] = e
	}
	return names
}

// Of returns a call's entry, or nil for a [backend.Batch].
func Of(call backend.Call) *Entry { return byType[reflect.TypeOf(call)] }

// Changes reports whether a call can change the queue.
func Changes(call backend.Call) bool {
	e := Of(call)
	return e == nil || e.changes(call)
}

func (e *Entry) large() *Entry {
	e.Large = true
	return e
}

// read is the entry of a call that only looks.
func read[C backend.Call](name string, run func(context.Context, query.Source, C) error) *Entry {
	return ofOwner(name, func(o Owner, ctx context.Context, c C) error { return run(ctx, o, c) }, nil) //nolint:revive // It has the shape of a method.
}

// ofOwner is the entry of a call that needs more of the owner than a view or a command.
func ofOwner[C backend.Call](name string, run func(Owner, context.Context, C) error, changes func(C) bool) *Entry {
	return &Entry{
		Name: name, Type: reflect.TypeFor[C]().Elem(),
		changes: func(call backend.Call) bool { return changes != nil && changes(call.(C)) },
		Run:     func(ctx context.Context, o Owner, call backend.Call) error { return run(o, ctx, call.(C)) },
	}
}

// A write is a call that the writer decides as one command. It needs a name and decide.
type write[C backend.Write] struct {
	name    string
	prepare func(Owner, C) (size int)
	decide  func(*txn.Txn, C) error
	// A call that is sent again is answered by resend or, if its reply is empty, checked by began,
	// which gets the first event of its request. With neither, that event must be of a setting.
	resend func(context.Context, Owner, C, *query.Earlier) error
	began  func(C, *eventlog.Event) bool
	finish func(context.Context, Owner, C) error
}

func (w write[C]) entry() *Entry {
	return &Entry{
		Name: w.name, Type: reflect.TypeFor[C]().Elem(),
		changes: func(backend.Call) bool { return true },
		Prepare: func(o Owner, call backend.Call) int {
			if w.prepare == nil {
				return 0
			}
			return w.prepare(o, call.(C))
		},
		Decide: func(t *txn.Txn, call backend.Call) error { return w.decide(t, call.(C)) },
		Finish: func(ctx context.Context, o Owner, call backend.Call, earlier *query.Earlier) error {
			if err := w.answerAgain(ctx, o, call.(C), earlier); err != nil || w.finish == nil {
				return err
			}
			return w.finish(ctx, o, call.(C))
		},
	}
}

func (w *write[C]) answerAgain(ctx context.Context, o Owner, call C, earlier *query.Earlier) error {
	switch {
	case earlier == nil:
		return nil
	case w.resend != nil:
		return w.resend(ctx, o, call, earlier)
	case w.began != nil && w.began(call, &earlier.First), w.began == nil && settings.IsSetting(earlier.First.Kind):
		return nil
	}
	return errOtherRequest(call)
}

func errOtherRequest(call backend.Write) error {
	return errs.Invalid("the request id %q was used for another request; each needs its own", *call.RequestID())
}
