package jsonvalue

import (
	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Verbatim lets any payload pass byte for byte, even with repeated keys or half a surrogate pair.
var Verbatim = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))

var sorted = jsonv2.JoinOptions(Verbatim, jsonv2.Deterministic(true))

// EncodeOwn is a faster [Encode] for this module's types, which suit the rules of encoding/json/v2.
func EncodeOwn(v any) ([]byte, error) { return jsonv2.Marshal(v, sorted) }

// DecodeOwn is a faster [Decode] for this module's types. It must not get a user's
// type: it reads some struct tags differently from encoding/json.
func DecodeOwn(text []byte, into any) error { return jsonv2.Unmarshal(text, into, lenient) }

var lenient = jsonv1.DefaultOptionsV1()
