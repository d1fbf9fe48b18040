package jsonvalue_test

import (
	"encoding/json"
	"errors"
	"math/big"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/jsonvalue"
)

type (
	private struct{ id int }
	skipped struct {
		ID int `json:"-"`
	}
	left        struct{ ID int }
	right       struct{ ID int }
	conflicting struct {
		left
		right
	}
	optional struct {
		ID int       `json:",omitempty"`
		At time.Time `json:",omitzero"`
	}
	list struct{ *list }
	tree []tree

	// needsValue cannot marshal its zero value.
	needsValue struct{ id *int }
)

func (n needsValue) MarshalJSON() ([]byte, error) { return json.Marshal(*n.id) }

func TestAStructWithNoEncodedFieldIsRefusedByName(t *testing.T) {
	for name, values := range map[string][]any{
		"jsonvalue_test.private": {
			private{}, &private{1}, (*private)(nil), []private{}, [1]*private{{1}}, map[string][]private{"a": {{1}}},
			new(any(private{1})), map[string]any{"a": []any{private{1}}},
			struct{ Inner private }{private{1}}, struct{ Inner any }{&private{1}}, struct{ *private }{&private{1}},
		},
		"jsonvalue_test.skipped":     {skipped{1}},
		"jsonvalue_test.conflicting": {conflicting{left{1}, right{2}}},
		"jsonvalue_test.list":        {list{&list{}}},
		"errors.errorString":         {errors.New("text")},
		"use *big.Int":               {*big.NewInt(1), map[string]big.Int{"a": *big.NewInt(1)}},
	} {
		for _, value := range values {
			if got, err := jsonvalue.EncodeExact(value); err == nil || !strings.Contains(err.Error(), name) {
				t.Errorf("%#v became %s, %v", value, got, err)
			}
		}
	}
}

func TestAStructThatLosesNothingIsEncoded(t *testing.T) {
	type locked struct {
		private
		Lock sync.Mutex
		ID   int
	}
	for _, value := range []any{
		struct{}{}, map[string]struct{}{"a": {}}, struct{ _ struct{} }{}, tree{{}},
		optional{}, struct{ optional }{}, struct{ *optional }{}, struct{ *left }{}, &locked{private: private{1}},
		time.Now(), struct{ time.Time }{}, big.NewInt(1), []big.Int{*big.NewInt(1)}, &struct{ N big.Int }{*big.NewInt(1)},
		struct{ N needsValue }{needsValue{new(1)}},
	} {
		want, _ := json.Marshal(value)
		if got, err := jsonvalue.EncodeExact(value); err != nil || string(got) != string(want) {
			t.Errorf("%#v became %s, %v", value, got, err)
		}
	}
}
