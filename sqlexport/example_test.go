package sqlexport_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/sqlexport"
)

func ExampleExport() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)
	q, err := queue.Open(filepath.Join(dir, "rewindq.db"))
	check(err)
	defer q.Close()
	_, err = q.Enqueue(ctx, "send_email", map[string]string{"to": "reader@example.com"})
	check(err)

	path := filepath.Join(dir, "jobs.sqlite")
	summary, err := sqlexport.Export(ctx, q, path)
	check(err)
	fmt.Printf("%+v\n", summary)

	db, err := sql.Open("sqlite", path)
	check(err)
	defer db.Close()
	var state, to string
	check(db.QueryRow(`SELECT state, payload_json ->> 'to' FROM jobs`).Scan(&state, &to))
	fmt.Println(state, to)
	// Output:
	// {Jobs:1 Events:1 Seq:1}
	// queued reader@example.com
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleFollow() {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)
	q, err := queue.Open(filepath.Join(dir, "rewindq.db"))
	check(err)
	defer q.Close()
	path := filepath.Join(dir, "jobs.sqlite")
	_, err = sqlexport.Export(context.Background(), q, path) // So that there is a file to read at once.
	check(err)

	ctx, stop := context.WithCancel(context.Background())
	var following sync.WaitGroup
	following.Go(func() { check(sqlexport.Follow(ctx, q, path)) })
	defer following.Wait()
	defer stop()
	_, err = q.Enqueue(ctx, "send_email", nil)
	check(err)

	db, err := sql.Open("sqlite", path+"?_pragma=busy_timeout(10000)")
	check(err)
	defer db.Close()
	var jobs int
	for jobs == 0 { // The mirror is a moment behind.
		time.Sleep(10 * time.Millisecond)
		check(db.QueryRow(`SELECT count(*) FROM jobs`).Scan(&jobs))
	}
	fmt.Println(jobs, "job")
	// Output: 1 job
}
