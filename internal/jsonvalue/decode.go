package jsonvalue

import (
	"encoding/json"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// The mirror of encoding/json/v2 has a Number of its own, and would take ours for a string.
var asEncodingJSON = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(),
	jsonv2.WithUnmarshalers(jsonv2.UnmarshalFromFunc(func(dec *jsontext.Decoder, n *json.Number) error {
		return (*jsonv1.Number)(n).UnmarshalJSONFrom(dec)
	})))

// Decode follows the rules of [json.Unmarshal], and is several times as fast.
func Decode(text []byte, into any) error { return jsonv2.Unmarshal(text, into, asEncodingJSON) }
