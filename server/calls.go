package server

import (
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/wire"
	"github.com/rewindq/rewindq/queue"
)

// calls serves POST /v1/NAME. It learns the queue's id at the first of them.
type calls struct {
	queue  *queue.Queue
	server atomic.Pointer[wire.Server]
}

func (c *calls) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if c.server.Load() == nil {
		info, err := c.queue.Info(r.Context())
		if err != nil {
			wire.WriteError(w, err)
			return
		}
		c.server.Store(&wire.Server{Do: (*backend.Handle)(c.queue).Backend().Do, QueueID: info.ID})
	}
	c.server.Load().ServeHTTP(w, r)
}

// carriesJobs names the calls that hold any number of payloads or results.
var carriesJobs = []string{"enqueue", "batch", "exchange"}

func callRoutes() []route {
	empty := reflect.TypeFor[backend.Empty]()
	all := []route{
		callRoute("ping", nil, empty),
		callRoute("batch", reflect.TypeFor[wire.BatchRequest](), reflect.TypeFor[wire.BatchReply[json.RawMessage]]()),
	}
	for _, name := range slices.Sorted(maps.Keys(backend.Calls)) {
		request := backend.Calls[name]
		reply := reflect.TypeOf(reflect.New(request).Interface().(backend.Call).Answer()).Elem()
		all = append(all, callRoute(name, request, reply))
	}
	ping := all[0]
	ping.method, ping.name = http.MethodGet, "ping"
	return append(all, ping)
}

func callRoute(name string, request, reply reflect.Type) route {
	rt := route{
		method: http.MethodPost, path: apiPrefix + name,
		name: "call_" + name, summary: "The " + name + " call of the wire protocol",
		body: request, reply: reply,
		serve: func(a *api, w http.ResponseWriter, r *http.Request) { a.calls.ServeHTTP(w, r) },
	}
	if slices.Contains(carriesJobs, name) {
		rt.maxBody = maxJobsBytes
	}
	return rt
}
