package sqlexport_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"path/filepath"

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
