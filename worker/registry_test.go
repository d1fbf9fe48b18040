package worker_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestHandlePanicsAtAProgrammersMistake(t *testing.T) {
	for want, handlers := range map[string][]handler{"already has a handler": {untilStopped, untilStopped}, "is nil": {nil}} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, `"task" `+want) {
					t.Errorf("the panic was %s", got)
				}
			}()
			w := worker.New(nil)
			for _, h := range handlers {
				worker.Handle(w, task, h)
			}
		})
	}
}

func TestAHandlerSeesTheValuesOfRunsContext(t *testing.T) {
	type key struct{}
	withRig(t, func(t *testing.T, q rig) {
		q.enqueue(1)
		w := q.newWorker(func(ctx context.Context, job *job) error { return job.SetResult(ctx.Value(key{})) })
		q.ok(w.Drain(context.WithValue(t.Context(), key{}, "value")))
		equal(t, "the result", string(q.Jobs(queue.Filter{})[0].Result), `"value"`)
	})
}

func TestAVerdictOnNoErrorIsNoError(t *testing.T) {
	equal(t, "Permanent", worker.Permanent(nil), nil)
	equal(t, "RetryAfter", worker.RetryAfter(1, nil), nil)
	fails(t, worker.Permanent(worker.RetryAfter(1, errBoom)), errBoom)
}
