package jsonvalue

import (
	"encoding/json"
	"fmt"
	"math/big"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"
)

type embedded struct{ Inner int }

type everything struct {
	*embedded
	Text     string   `json:"text"`
	Quoted   int64    `json:"quoted,string"`
	Inline   embedded `json:",inline"`
	Number   json.Number
	Numbers  map[int]*json.Number
	Raw      json.RawMessage
	Bytes    []byte
	Array    [2]uint8
	When     time.Time
	Wait     time.Duration
	Big      *big.Int
	Address  netip.Addr
	Anything any
}

func FuzzDecodeAgreesWithEncodingJSON(f *testing.F) {
	for _, text := range []string{
		`{"TEXT":"a\u00e9\ud800","text":"again","quoted":"12","Inline":{"inner":1},"unknown":[1,{}]}`,
		`{"Number":1.50e3,"Numbers":{"1":"2","3":null},"Raw":{"a" : "\u003c"},"Bytes":"aGk=","Array":[1,2,3]}`,
		`{"When":"2027-01-02T15:04:05Z","Wait":5,"Big":123456789012345678901234567890,"Address":"::1","Anything":[1,"a",null]}`,
		`{"Number":"x"}`, `{"text":1}`, `{"Inner":1}`, `{"Array":[300]}`, `null`, `[]`, `{`,
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var got, want everything
		err, wantErr := Decode(text, &got), json.Unmarshal(text, &want)
		if (err == nil) != (wantErr == nil) || err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v\nwant %+v, %v", got, err, want, wantErr)
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	for _, size := range []int{89, 100_000} {
		text := []byte(`{"text":"` + strings.Repeat("a", size) + `"}`)
		for name, decode := range map[string]func([]byte, any) error{"ours": Decode, "encoding-json": json.Unmarshal} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				for b.Loop() {
					var into struct {
						Text string `json:"text"`
					}
					if err := decode(text, &into); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
