package server_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

func TestAWaitForRoomOutlastsThePatience(t *testing.T) {
	t.Parallel()
	s := newImpatientRig(t)
	s.ask("GET /v1/ping", "").is(200)
	stalled, resume := make(chan struct{}), make(chan struct{})
	s.WrapNextCommit(func(commit func() error) error {
		close(stalled)
		<-resume
		return commit()
	})
	padding := strings.Repeat(" ", 5<<20)
	post := func(path, body string) func() reply {
		conn := s.begin("POST "+path, len(padding)+len(body), bearer(token))
		go func() { _, _ = io.WriteString(conn, padding+body) }() // The reply shows a failure.
		return func() reply { return s.replyOn(conn) }
	}
	first := post("/v1/jobs", `{"task":"t"}`)
	expect.Receive(t, stalled)
	second, third := post("/v1/jobs", `{"task":"t"}`), post("/v1/enqueue", `{"jobs":[{"task":"t"}]}`)
	time.Sleep(timeout * 3 / 2)
	s.ask("GET /v1/ping", "").is(200)
	close(resume)
	first().is(201)
	second().is(201)
	third().is(200)
}

func TestALargeArrayIsAnsweredJobByJob(t *testing.T) {
	t.Parallel()
	s := newRig(t)
	var asked []string
	for i := range 1100 {
		asked = append(asked, fmt.Sprintf(`{"task":"t","unique":"%d","payload":[%d,%s"\u00e9<"]}`, i%1000, i%1000, strings.Repeat(" ", 1<<10)))
	}
	jobs := decode[[]queue.Job](s.ask("POST /v1/jobs", "["+strings.Join(asked, ",")+"]").is(201).has("Content-Type", "application/json"))
	expect.Equal(t, "the number of jobs", len(jobs), len(asked))
	for i, job := range jobs {
		want := s.MustGet(int64(1 + i%1000))
		want.Duplicate = i >= 1000
		expect.Equal(t, "the job", job, want)
		expect.Equal(t, "the stored payload", string(want.Payload), fmt.Sprintf(`[%d,"\u00e9<"]`, i%1000))
	}
	expect.Equal(t, "the reply to no jobs", s.ask("POST /v1/jobs", "[]").is(200).body, "[]\n")
}
