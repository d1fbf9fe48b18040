package server

import (
	stdjson "encoding/json"
	"maps"
	"net/http"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rewindq/rewindq/internal/buildinfo"
	"github.com/rewindq/rewindq/internal/wire"
)

// These are the parts of OpenAPI 3.1 that the API needs.
type (
	document struct {
		OpenAPI string `json:"openapi"`
		Info    struct {
			Title   string `json:"title"`
			Version string `json:"version"`
		} `json:"info"`
		Servers    []location                      `json:"servers"`
		Security   []map[string][]string           `json:"security"`
		Paths      map[string]map[string]operation `json:"paths"` // by path, then by method
		Components struct {
			SecuritySchemes map[string]securityScheme `json:"securitySchemes"`
			Schemas         map[string]*schema        `json:"schemas"`
		} `json:"components"`
	}
	location struct {
		URL string `json:"url"`
	}
	securityScheme struct {
		Type   string `json:"type"`
		Scheme string `json:"scheme"`
	}
	operation struct {
		ID          string             `json:"operationId"`
		Summary     string             `json:"summary"`
		Parameters  []parameter        `json:"parameters,omitzero"`
		RequestBody *message           `json:"requestBody,omitzero"`
		Responses   map[string]message `json:"responses"`
	}
	message struct {
		Description string           `json:"description"`
		Required    bool             `json:"required,omitzero"`
		Content     map[string]media `json:"content"`
	}
	media struct {
		Schema *schema `json:"schema"`
	}
)

func openAPIRoute() route {
	return route{
		method: http.MethodGet, path: "/v1/openapi.json", name: "get_openapi", summary: "This file",
		reply: reflect.TypeFor[map[string]stdjson.RawMessage](),
		serve: func(_ *api, w http.ResponseWriter, _ *http.Request) error {
			w.Header().Set("Content-Type", "application/json")
			_ = json.MarshalWrite(w, describe(routes()), json.Deterministic(true), jsontext.WithIndent("  ")) // It fails only if the client has gone.
			return nil
		},
	}
}

func describe(routes []route) *document {
	d := &document{
		OpenAPI:  "3.1.0",
		Servers:  []location{{".."}}, // relative to this file, to hold under any prefix
		Security: []map[string][]string{{"token": {}}},
		Paths:    map[string]map[string]operation{},
	}
	d.Info.Title, d.Info.Version = "rewindq", buildinfo.Rewindq()
	d.Components.SecuritySchemes = map[string]securityScheme{"token": {Type: "http", Scheme: "bearer"}}
	replies := components{named: map[string]*schema{}}
	for _, rt := range routes { // Replies have the first choice of names.
		replies.of(rt.reply)
	}
	requests := components{named: map[string]*schema{}, replies: replies.named}
	for _, rt := range routes {
		if d.Paths[rt.path] == nil {
			d.Paths[rt.path] = map[string]operation{}
		}
		d.Paths[rt.path][strings.ToLower(rt.method)] = describeRoute(rt, requests, replies)
	}
	d.Components.Schemas = replies.named
	maps.Copy(d.Components.Schemas, requests.named)
	return d
}

func describeRoute(rt route, requests, replies components) operation {
	op := operation{ID: rt.name, Summary: rt.summary, Parameters: rt.parameters, Responses: map[string]message{
		"200":     replies.message("Done.", rt.reply),
		"default": replies.message("Refused or failed; the code says how.", reflect.TypeFor[wire.Failure]()),
	}}
	if rt.creates {
		op.Responses["200"] = replies.message("Nothing was new: each job is a duplicate.", rt.reply)
		op.Responses["201"] = replies.message("On disk.", rt.reply)
	}
	if rt.body != nil {
		op.RequestBody = requests.requestBody(rt.body)
	}
	return op
}

func (c components) message(description string, body reflect.Type) message {
	return message{Description: description, Content: map[string]media{"application/json": {c.of(body)}}}
}

// requestBody is optional if {} will do, which is what an empty body means.
func (c components) requestBody(body reflect.Type) *message {
	m := c.message("A field that the server does not know is refused.", body)
	m.Required = body.Kind() != reflect.Struct || len(requestNeeds[body].Required) > 0
	return &m
}
