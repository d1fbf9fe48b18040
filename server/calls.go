package server

import (
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"slices"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/calls"
	"github.com/rewindq/rewindq/internal/wire"
)

// serveCall serves POST /v1/NAME. It learns the queue's id at the first of them.
func (a *api) serveCall(w http.ResponseWriter, r *http.Request) error {
	if a.calls.Load() == nil {
		info, err := a.queue.Info(r.Context())
		if err != nil {
			return err
		}
		a.calls.Store(&wire.Server{Do: backend.HandleOf(a.queue).Backend.Do, QueueID: info.ID, Budgets: a.budgets})
	}
	a.calls.Load().ServeHTTP(w, r)
	return nil
}

func callRoutes() []route {
	empty := reflect.TypeFor[backend.Empty]()
	all := []route{
		callRoute("ping", nil, empty, false),
		callRoute("batch", reflect.TypeFor[wire.BatchRequest](), reflect.TypeFor[wire.BatchReply[json.RawMessage]](), true),
	}
	for _, name := range slices.Sorted(maps.Keys(calls.ByName)) {
		entry := calls.ByName[name]
		reply := reflect.TypeOf(reflect.New(entry.Type).Interface().(backend.Call).Answer()).Elem()
		all = append(all, callRoute(name, entry.Type, reply, entry.Large))
	}
	ping := all[0]
	ping.method, ping.name = http.MethodGet, "ping"
	return append(all, ping)
}

func callRoute(name string, request, reply reflect.Type, large bool) route {
	rt := route{
		method: http.MethodPost, path: apiPrefix + name,
		name: "call_" + name, summary: "The " + name + " call of the wire protocol",
		body: request, reply: reply, serve: (*api).serveCall,
	}
	if large {
		rt.maxBody = maxJobsBytes
	}
	return rt
}
