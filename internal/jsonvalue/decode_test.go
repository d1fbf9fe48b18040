package jsonvalue_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/rewindq/rewindq/internal/jsonvalue"
)

func TestDecodeReadsEveryTagThatTheEncoderWrites(t *testing.T) {
	type tagged struct {
		Euro   int      `json:"price_€"`
		Quoted int      `json:"'quoted'"`
		Spaced int      `json:"a b"`
		Inline embedded `json:",inline"`
		Format []byte   `json:",format:hex"`
	}
	want := tagged{1, 2, 3, embedded{"text"}, []byte{5}}
	text, err := jsonvalue.EncodeExact(want)
	if err != nil {
		t.Fatal(err)
	}
	var got tagged
	if err := jsonvalue.Decode(text, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s became %+v, %v", text, got, err)
	}
}

func TestOnlyAnIntegerThatAFloatWouldRoundStaysANumber(t *testing.T) {
	type item struct{ Value any }
	type untyped struct {
		item
		Items  map[string]item
		Next   *item
		Number json.Number
	}
	want := untyped{
		item: item{[]any{
			1.0, 0.12345678901234568, 1e300, float64(1 << 53), nil, "12345678901234567890",
			json.Number("9007199254740993"), json.Number("-9007199254740993"), json.Number("18446744073709551615"),
			map[string]any{"small": 2.0, "none": nil},
		}},
		Items: map[string]item{"a": {3.0}, "b": {}}, Next: &item{4.0}, Number: "5",
	}
	text, _ := json.Marshal(want)
	var got untyped
	if err := jsonvalue.Decode(text, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s became %#v, %v", text, got, err)
	}
}
