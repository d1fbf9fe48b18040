package jsonvalue

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
)

// Decode is [json.Unmarshal] for a user's value, with two exceptions that keep data
// from being lost. It refuses a type that [CheckType] refuses. And in an interface it
// stores an integer beyond ±2^53 as a [json.Number], because a float64 would round it.
func Decode(text []byte, into any) error {
	if _, ok := into.(*json.RawMessage); ok {
		return DecodeOwn(text, into)
	}
	info := infoOf(reflect.TypeOf(into))
	if info.err != nil {
		return info.err
	}
	if !info.holdsInterface || !hasLongDigitRun(text) || !json.Valid(text) {
		return json.Unmarshal(text, into)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(into)
	restoreFloats(reflect.ValueOf(into).Elem())
	return err
}

// A float64 holds every integer up to maxExactInteger.
const (
	maxExactInteger       = 1 << 53
	maxExactIntegerDigits = 16
)

func hasLongDigitRun(text []byte) bool {
	run := 0
	for _, c := range text {
		run++
		if c < '0' || c > '9' {
			run = 0
		}
		if run == maxExactIntegerDigits {
			return true
		}
	}
	return false
}

// restoreFloats makes a float64 of each number in an interface, apart from large integers.
func restoreFloats(v reflect.Value) {
	if !v.IsValid() {
		return
	}
	info := infoOf(v.Type())
	if !info.holdsInterface || info.unmarshals {
		return
	}
	switch v.Kind() {
	case reflect.Interface:
		if number, ok := reflect.TypeAssert[json.Number](v); ok {
			v.Set(reflect.ValueOf(floatUnlessLarge(number)))
		} else {
			restoreFloats(v.Elem())
		}
	case reflect.Pointer:
		restoreFloats(v.Elem())
	case reflect.Struct:
		for _, f := range info.fields {
			restoreFloats(v.Field(f.index))
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			restoreFloats(v.Index(i))
		}
	case reflect.Map:
		settable := reflect.New(v.Type().Elem()).Elem()
		for key, value := range v.Seq2() {
			settable.Set(value)
			restoreFloats(settable)
			v.SetMapIndex(key, settable)
		}
	}
}

func floatUnlessLarge(number json.Number) any {
	integer, err := number.Int64()
	isLarge := err != nil || integer > maxExactInteger || integer < -maxExactInteger
	if isLarge && !strings.ContainsAny(number.String(), ".eE") {
		return number
	}
	if float, err := number.Float64(); err == nil {
		return float
	}
	return number
}
