package jsonvalue

import (
	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Verbatim lets any payload pass byte for byte, even with repeated keys or half a surrogate pair.
var Verbatim = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))

var sorted = jsonv2.JoinOptions(Verbatim, jsonv2.Deterministic(true))

// EncodeOwn is a faster [Encode] for this module's types, which suit the rules of encoding/json/v2.
func EncodeOwn(v any) ([]byte, error) { return jsonv2.Marshal(v, sorted) }
