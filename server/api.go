package server

import (
	"net/http"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/wire"
	"github.com/rewindq/rewindq/queue"
)

const apiPrefix = "/v1/"

// A route is served and described from the same entry, so the two cannot drift apart.
type route struct {
	method, path  string
	name, summary string
	parameters    []parameter
	body, reply   reflect.Type // body is nil if there is none
	maxBody       int64
	creates       bool                                                 // it may answer 201
	serve         func(*api, http.ResponseWriter, *http.Request) error // The error is for the reply, of which it has sent nothing.
}

func routes() []route { return slices.Concat(plainRoutes(), callRoutes(), []route{openAPIRoute()}) }

type api struct {
	queue   *queue.Queue
	budgets *limits.Budgets
	calls   atomic.Pointer[wire.Server] // nil until the first call
	mux     *http.ServeMux
}

func newAPI(q *queue.Queue) http.Handler {
	a := &api{queue: stoppable(q), budgets: backend.HandleOf(q).Config.Budgets, mux: http.NewServeMux()}
	for _, rt := range routes() {
		a.mux.Handle(rt.method+" "+rt.path, a.handler(rt))
	}
	a.mux.HandleFunc("/", a.noRoute)
	return a
}

func (a *api) handler(rt route) http.Handler {
	return bounded(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := rt.serve(a, w, r); err != nil {
			wire.WriteError(w, err)
		}
	}), max(rt.maxBody, maxCallBytes))
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	a.mux.ServeHTTP(w, r)
}

func (a *api) noRoute(w http.ResponseWriter, r *http.Request) {
	folder, _ := path.Split(r.URL.Path)
	switch allowed := a.allowedAt(r); {
	case len(allowed) > 0:
		w.Header().Set("Allow", strings.Join(allowed, ", "))
		refuse(w, r, http.StatusMethodNotAllowed, errs.Invalid("%.100q takes %s, not %.20s", r.URL.Path, strings.Join(allowed, " or "), r.Method))
	case r.Method == http.MethodPost && folder == apiPrefix:
		// It may be a newer client's call, and the wire's refusal names both versions.
		a.handler(route{serve: (*api).serveCall}).ServeHTTP(w, r)
	default:
		refuse(w, r, http.StatusNotFound, errs.Refuse(queue.ErrNotFound, "there is no route %.100q; /v1/openapi.json lists them all", r.URL.Path))
	}
}

func (a *api) allowedAt(r *http.Request) []string {
	return slices.DeleteFunc([]string{http.MethodGet, http.MethodPost}, func(method string) bool {
		_, pattern := a.mux.Handler(&http.Request{Method: method, URL: r.URL})
		return pattern == "/"
	})
}
