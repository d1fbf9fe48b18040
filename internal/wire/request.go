package wire

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/buildinfo"
	"github.com/rewindq/rewindq/internal/calls"
	"github.com/rewindq/rewindq/internal/errs"
)

// A clientVersion words the refusal of what the owner does not know: to ignore a
// newer client's field would be to do something other than what was asked.
type clientVersion string

var knownCalls = errs.List(slices.Sorted(maps.Keys(calls.ByName)))

// call returns the call of that name, as decode has filled it.
func (v clientVersion) call(name string, decode func(into any) error) (backend.Call, error) {
	entry := calls.ByName[name]
	if entry == nil {
		return nil, v.unknown(fmt.Sprintf("call %.50q (the calls are %s)", name, knownCalls))
	}
	call := reflect.New(entry.Type).Interface().(backend.Call)
	if err := decode(call); err != nil {
		return nil, v.explain(err)
	}
	return call, nil
}

func (v clientVersion) explain(err error) error {
	if field, ok := errors.AsType[unknownField](err); ok {
		return v.unknown(fmt.Sprintf("field %.100q", string(field)))
	}
	return err
}

func (v clientVersion) unknown(what string) error {
	return errs.Invalid("the queue's owner, version %s, does not know the %s sent by a client of version %.50q; check its spelling or upgrade the owner",
		buildinfo.Rewindq(), what, string(v))
}
