package wire

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/buildinfo"
	"github.com/rewindq/rewindq/projection"
)

// A requestDecoder refuses what it does not know: to ignore a newer client's
// field would be to do something other than what was asked.
type requestDecoder struct {
	clientVersion string
}

func (d requestDecoder) call(name string, body []byte) (backend.Call, error) {
	t := backend.Calls[name]
	if t == nil {
		return nil, d.unknown(fmt.Sprintf("call %.50q (the calls are %s)", name, projection.List(slices.Sorted(maps.Keys(backend.Calls)))))
	}
	call := reflect.New(t).Interface().(backend.Call)
	if err := d.decode(body, call); err != nil {
		return nil, err
	}
	return call, nil
}

func (d requestDecoder) decode(body []byte, into any) error {
	err := json.Unmarshal(body, into, Strict)
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok && errors.Is(err, json.ErrUnknownName) {
		return d.unknown(fmt.Sprintf("field %.100q", semantic.JSONPointer))
	}
	if err != nil {
		return projection.Invalid("the request is malformed: %.500v", err)
	}
	return nil
}

func (d requestDecoder) unknown(what string) error {
	return projection.Invalid("the queue's owner, version %s, does not know the %s sent by a client of version %.50q; check its spelling or upgrade the owner",
		buildinfo.Rewindq(), what, d.clientVersion)
}
