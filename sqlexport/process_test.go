package sqlexport_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/sqlexport"
)

const childVariable = "SQLEXPORT_TEST_CHILD"

func TestMain(m *testing.M) {
	if verb := os.Getenv(childVariable); verb != "" {
		writeAndStall(verb, os.Args[1], os.Args[2])
	}
	os.Exit(m.Run())
}

// writeAndStall stops in the middle of a transaction, to be killed there.
func writeAndStall(verb, queuePath, path string) {
	q := must(queue.Open(queuePath))
	stall := sqlexport.WithProgress(func(done, total int64) {
		if done > total/2 && done < total {
			fmt.Println("stalled")
			_, _ = io.Copy(io.Discard, os.Stdin) // It ends if the test dies first.
			os.Exit(1)
		}
	})
	if verb == "follow" {
		check(sqlexport.Follow(context.Background(), q, path, stall))
	} else {
		must(sqlexport.Export(context.Background(), q, path, stall))
	}
	os.Exit(1)
}

func TestKilledWriterLeavesAWholeFile(t *testing.T) {
	t.Parallel()
	for _, verb := range []string{"export", "follow"} {
		t.Run(verb, func(t *testing.T) {
			t.Parallel()
			queuePath, path := tempPath(t), tempPath(t)
			q := openQueue(t, queuePath)
			runChores(q, 10)
			export(t, q, path)
			addChores(q, 9000) // More than SQLite's cache holds, so uncommitted pages reach the disk.
			ok(t, q.Close())

			child := exec.CommandContext(t.Context(), must(os.Executable()), queuePath, path)
			child.Env, child.Stderr = append(os.Environ(), childVariable+"="+verb), os.Stderr
			defer must(child.StdinPipe()).Close()
			output := bufio.NewReader(must(child.StdoutPipe()))
			ok(t, child.Start())
			_, err := output.ReadString('\n')
			ok(t, err)
			wantRefused(t, path, sqlexport.ErrBusy)
			ok(t, child.Process.Kill())
			_ = child.Wait()

			q = openQueue(t, queuePath)
			wantAnswer(t, path, `SELECT count(*) FROM jobs`, "10")
			wantFaithful(t, q, path)
			follow(t, q, path)
			awaitCurrent(t, q, path)
			wantFaithful(t, q, path)
		})
	}
}

// If a refusal dropped the follower's locks, the next process to close the file
// would think itself the last, and delete the write-ahead log under the follower.
func TestRefusingASecondWriterDoesNotDisturbTheFirst(t *testing.T) {
	t.Parallel()
	needSQLite3(t)
	q, path := openQueue(t, tempPath(t)), tempPath(t)
	follow(t, q, path)
	for jobs := 1; jobs <= 3; jobs++ {
		addChores(q, 1)
		awaitCurrent(t, q, path)
		wantRefused(t, path, sqlexport.ErrBusy)
		wantLines(t, "jobs", sqlite3(t, path, `SELECT count(*) FROM jobs`), []string{line(jobs)})
	}
}
