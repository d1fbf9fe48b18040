package dashboard

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/rewindq/rewindq/queue"
)

// Metrics serves the series of [NewCollector], and no others, to Prometheus. If
// the queue cannot answer, the scrape fails.
func Metrics(q *queue.Queue) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(NewCollector(q))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}
