package dashboard_test

import (
	"log"
	"net/http"

	"github.com/rewindq/rewindq/dashboard"
	"github.com/rewindq/rewindq/queue"
)

func ExampleNew() {
	q, err := queue.Open("rewindq.db")
	if err != nil {
		log.Fatal(err)
	}
	defer q.Close()

	// Neither handler has a login: wrap them in your application's.
	mux := http.NewServeMux()
	mux.Handle("/admin/queue/", http.StripPrefix("/admin/queue", dashboard.New(q)))
	mux.Handle("/metrics", dashboard.Metrics(q))
	log.Print(http.ListenAndServe("127.0.0.1:8080", mux))
}
