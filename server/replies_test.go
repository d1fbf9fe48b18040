package server

import (
	"encoding/json"
	"maps"
	"net/http/httptest"
	"reflect"
	"slices"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/wire"
	"github.com/rewindq/rewindq/queue"
)

// The emptiest value of a type has just the fields that are always sent.
func TestAReplyRequiresExactlyWhatIsAlwaysSent(t *testing.T) {
	schemas := describe(routes()).Components.Schemas
	seen := map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(typ reflect.Type) {
		if seen[typ] || leaves[typ] != nil {
			return
		}
		seen[typ] = true
		switch typ.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
			visit(typ.Elem())
		case reflect.Struct:
			if described := schemas[nameOf(typ)]; described != nil { // One that is only embedded has no name.
				reply := httptest.NewRecorder()
				value := reflect.New(typ)
				if spec := value.Elem().FieldByName("Spec"); slices.Contains(wholeSpecs, typ) {
					spec.Set(reflect.ValueOf(queue.Spec{Task: "t", Queue: "q", Payload: json.RawMessage("{}"), MaxAttempts: 1}))
				}
				wire.WriteJSON(reply, 200, value.Interface())
				var sent map[string]json.RawMessage
				expect.OK(t, json.Unmarshal(reply.Body.Bytes(), &sent))
				expect.Equal(t, typ.String(), slices.Sorted(slices.Values(described.Required)), slices.Sorted(maps.Keys(sent)))
			}
			for field := range typ.Fields() {
				if field.IsExported() && !field.Anonymous && field.Tag.Get("json") != "-" {
					visit(field.Type)
				} else if field.Anonymous {
					for inner := range field.Type.Fields() {
						visit(inner.Type)
					}
				}
			}
		}
	}
	visit(reflect.TypeFor[wire.Failure]())
	for _, rt := range routes() {
		visit(rt.reply)
	}
}
