package eventlog

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

var noon = time.Date(2030, time.March, 4, 12, 0, 0, 123456789, time.UTC)

// golden pairs an event of each kind with the value that format 1 stores for it.
// Users' files hold these bytes: add to the list, but never change an entry.
var golden = []struct {
	event Event
	hex   string
}{
	{Event{
		Kind: Enqueued, Job: 7, Continued: true, Request: "r1", RunAt: noon.Add(time.Minute),
		Spec: Spec{
			Task: "mail", Queue: "default", Payload: json.RawMessage(`{"a":1}`), MaxAttempts: 3,
			Backoff: Backoff{Seconds(5 * time.Second), Seconds(time.Hour)}, Priority: -2,
			Timeout: Seconds(1500 * time.Millisecond),
		},
	}, "dc00100101cf1a5a1778b6fa4d15070001a27231a46d61696ca764656661756c74c4077b2261223a317d03fbd1f1f0cf0000000df8475800fece59682f00e1b63fb4"},
	{Event{Kind: Claimed, Job: 7, Prev: 1, Attempt: 2, Worker: "host:1", WorkerID: "ID", Version: "v1"}, "dc000b0102cf1a5a1778b6fa4d1507cd03e800a002a6686f73743a31a24944a276312e1be844"},
	{Event{Kind: Succeeded, Job: 7, Prev: 999, Attempt: 2, Result: json.RawMessage(`"ok"`)}, "dc00090103cf1a5a1778b6fa4d15070200a002c404226f6b22b4f93b42"},
	{Event{Kind: Failed, Job: 7, Prev: 999, Attempt: 2, Cause: CauseBadPayload, Error: "boom"}, "dc000a0104cf1a5a1778b6fa4d15070200a00206a4626f6f6d4f7469df"},
	{Event{Kind: Retried, Job: 7, Prev: 999, RunAt: noon, Reason: ReasonManual, Spec: Spec{MaxAttempts: 6}}, "dc000a0105cf1a5a1778b6fa4d15070200a00004061d720a9f"},
	{Event{Kind: Dead, Job: 7, Prev: 999, Reason: ReasonPermanent}, "dc00080106cf1a5a1778b6fa4d15070200a007bcaaa077"},
	{Event{Kind: Released, Job: 7, Prev: 999, Attempt: 1, RunAt: noon.Add(-time.Second), Reason: ReasonSnooze}, "dc000a0107cf1a5a1778b6fa4d15070200a001d2c465360002c784c7a2"},
	{Event{Kind: Cancelled, Job: 7, Prev: 999}, "dc00050108cf1a5a1778b6fa4d150702876f4856"},
	{Event{Kind: Noted, Job: 7, Prev: 999, Attempt: 1, Number: 4, Note: NoteProgress, Text: "é", Done: 5, Total: 1 << 40}, "dc000d0109cf1a5a1778b6fa4d15070200a0010403a2c3a905cf000001000000000096076dd8"},
	{Event{Kind: Announced, Spec: Spec{Task: "mail"}, Worker: "host:1"}, "dc0009010acf1a5a1778b6fa4d15000000a0a46d61696ca6686f73743a31e6dfa5ea"},
	{Event{Kind: Pruned, NextJob: 300, Horizon: 900, Pruned: IDSet{{1, 6}, {8, 8}, {200, 299}}}, "dc000a010bcf1a5a1778b6fa4d15000000a0cd012ccd0384c408020a04008003c60128471d59"},
	{Event{Kind: RetentionSet, OlderThan: Seconds(24 * time.Hour), Dead: true}, "dc0009010ccf1a5a1778b6fa4d15000000a0d2fffeae8001f55fbf0a"},
	{Event{Kind: IDsSkipped, Subject: 8, NextJob: 9000, Reason: ReasonRestore}, "dc000a0116cf1a5a1778b6fa4d15000000a008cd23280b260b249c"},
	{Event{Kind: Enqueued, Job: 7, Spec: Spec{Task: "mail"}, RunAt: noon, Seed: 1 << 50}, "dc001a0101cf1a5a1778b6fa4d15070000a0a46d61696ca0c0000000000000a0a0a0c000c0a000c0cf000400000000000064999a97"},
	{Event{Kind: Noted, Job: 7, Prev: 999, Note: NoteDuplicate, Spec: Spec{Task: "mail", Idempotent: "i"}, Duplicates: []int64{0, 7}}, "dc00140109cf1a5a1778b6fa4d15070200a0000005a00000c0c000a0a46d61696ca169c402000ef8f9fec3"},
	{Event{Kind: Noted, Job: 7, Prev: 999, Attempt: 1, Note: NoteFailed, Result: json.RawMessage(`1`), Cause: CausePanic, Error: "boom"}, "dc00110109cf1a5a1778b6fa4d15070200a0010007a00000c0c4013102a4626f6f6d558100a0"},
	{Event{
		Kind: Pruned, Pruned: IDSet{{1, 3}}, Unsuccessful: Unsuccessful{IDSet{{2, 2}}, IDSet{{3, 3}}},
		Totals: &Totals{Failures: map[Cause]int64{CauseLost: 1}, Tasks: []TaskTotals{{"q", "t", 1, 2, 3, 4}}},
	}, "dc0010010bcf1a5a1778b6fa4d15000000a00000c4020204c00000c4020400c4020600c41cdc0002c40a7b226c6f7374223a317dc40bdc0006a171a174010203040a04a10b"},
	{Event{Kind: Settled, Subject: 7}, "dc0008010dcf1a5a1778b6fa4d15000000a007316bf9aa"},
	{Event{
		Kind: Enqueued, Job: 7, RunAt: noon, Waiting: true, Duplicates: []int64{0, 300, 2, 4},
		Spec: Spec{
			Task: "mail", Queue: "default", Payload: json.RawMessage(`1`), MaxAttempts: 3, Key: "k", Unique: "u",
			Idempotent: "i", After: []int64{2, 5},
		},
	}, "dc00160101cf1a5a1778b6fa4d15070000a0a46d61696ca764656661756c74c40131030000000000a16ba175a169c402040601c40600d804d30404029fc952"},
	{Event{Kind: Enqueued, Job: 7, Spec: Spec{Task: "mail", Queue: "default"}, RunAt: noon, Schedule: "daily", NextRun: noon.Add(time.Hour)}, "dc00180101cf1a5a1778b6fa4d15070000a0a46d61696ca764656661756c74c0000000000000a0a0a0c000c0a56461696c79cf0000034630b8a000fd32be6a"},
	{Event{Kind: Unblocked, Job: 7, Prev: 999}, "dc0005010ecf1a5a1778b6fa4d150702204bb0f6"},
	{Event{Kind: Retried, Job: 7, Prev: 999, RunAt: noon, Reason: ReasonManual, Spec: Spec{MaxAttempts: 3}, Waiting: true}, "dc000b0105cf1a5a1778b6fa4d15070200a00004030106db6c7d"},
	{Event{Kind: Cancelled, Job: 7, Prev: 999, Reason: ReasonParent, Subject: 5}, "dc00090108cf1a5a1778b6fa4d15070200a0080584673b1c"},
	{Event{Kind: Noted, Job: 7, Prev: 999, Attempt: 1, Number: 1, Note: NoteStep, Text: "charge", Value: json.RawMessage(`42`)}, "dc000e0109cf1a5a1778b6fa4d15070200a0010104a66368617267650000c40234328fb803ab"},
	{Event{Kind: Pruned, NextJob: 3, Horizon: 9, Pruned: IDSet{{1, 2}}, NextRuns: map[string]time.Time{"daily": noon}}, "dc000b010bcf1a5a1778b6fa4d15000000a00309c4020202c42a7b226461696c79223a22323033302d30332d30345431323a30303a30302e3132333435363738395a227dd9076c84"},
	{Event{Kind: Paused, Prev: 900, Spec: Spec{Queue: "mail"}}, "dc0008010fcf1a5a1778b6fa4d15006500a0a46d61696c977f9916"},
	{Event{Kind: Resumed, Prev: 900, Spec: Spec{Queue: "mail"}}, "dc00080110cf1a5a1778b6fa4d15006500a0a46d61696cdf8fcc56"},
	{Event{Kind: LimitSet, Spec: Spec{Queue: "mail"}, PerKey: true, Limit: Limit{Concurrency: 2, Rate: 10, Per: Seconds(time.Minute)}}, "dc000c0111cf1a5a1778b6fa4d15000000a0a46d61696c01020ad0c438bb2a88"},
	{Event{
		Kind: ScheduleSet, Schedule: "daily", Cron: "30 2 * * *", Zone: "Europe/Berlin", NextRun: noon.Add(time.Hour),
		Spec: Spec{Task: "mail", Queue: "default", Payload: json.RawMessage(`1`), MaxAttempts: 3, Priority: 1, Key: "k", Unique: "u"},
	}, "dc00190112cf1a5a1778b6fa4d15000000a0aa33302032202a202a202aad4575726f70652f4265726c696ea46d61696ca764656661756c74c401310300000100a16ba175a0c000c0a56461696c79cf0000034630b8a000b95543df"},
	{Event{Kind: ScheduleRemoved, Schedule: "daily"}, "dc00080113cf1a5a1778b6fa4d15000000a0a56461696c7976aa73cc"},
	{Event{Kind: ScheduleSkipped, Schedule: "daily", NextRun: noon.Add(time.Hour), Subject: 7}, "dc000a0114cf1a5a1778b6fa4d15000000a0a56461696c79cf0000034630b8a00007d73a8800"},
	{Event{Kind: SchemaSet, Spec: Spec{Task: "mail"}, Schema: json.RawMessage(`true`)}, "dc00090115cf1a5a1778b6fa4d15000000a0a46d61696cc4047472756560cd783e"},
	{Event{Kind: Enqueued, Job: 7, Spec: Spec{Task: "mail", Headers: map[string]string{"b": "2", "a": "1"}}, RunAt: noon}, "dc00190101cf1a5a1778b6fa4d15070000a0a46d61696ca0c0000000000000a0a0a0c000c0a000c4117b2261223a2231222c2262223a2232227d13956a12"},
}

var testKey = codec.IntKey(1000)

func placed(e Event) Event {
	e.Seq, e.Time = testKey.Int(), noon
	return e
}

// fields makes a record of a function.
type fields func(*codec.Codec)

func (f fields) Fields(c *codec.Codec) { f(c) }

func valueOf(r codec.Record) []byte {
	stored, _ := codec.NoTable.Append(nil, testKey, r)
	return stored[len(testKey):]
}

// withChecksum makes a value of any bytes.
func withChecksum(body []byte) []byte {
	return binary.BigEndian.AppendUint32(slices.Clip(body), codec.Checksum(testKey, body))
}

func eventIn(key codec.Key, value []byte) (e Event, err error) {
	err = Decode(slices.Concat(key, value), &e)
	return e, err
}

func TestEventsKeepTheirBytes(t *testing.T) {
	for _, g := range golden {
		want := placed(g.event)
		if got := hex.EncodeToString(valueOf((*wholeRecord)(&want))); got != g.hex {
			t.Errorf("%s is stored as %s, want %s", want.Kind, got, g.hex)
		}
		value, _ := hex.DecodeString(g.hex)
		if got, err := eventIn(testKey, value); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("decoded %+v, %v\nwant %+v", got, err, want)
		}
	}
}

func TestEveryKindHasGoldenBytes(t *testing.T) {
	missing := Kinds()
	for _, g := range golden {
		missing = slices.DeleteFunc(missing, func(kind Kind) bool { return kind == g.event.Kind })
	}
	if len(missing) > 0 {
		t.Errorf("add %v to the golden events", missing)
	}
}

// Each list is compared whole, so a new code fails this test until it is added here.
func TestCodesOnDiskNeverChange(t *testing.T) {
	expect.Equal(t, "kinds", kinds, []Kind{"", "enqueued", "claimed", "succeeded", "failed", "retried", "dead", "released", "cancelled",
		"noted", "announced", "pruned", "retention_set", "settled", "unblocked", "paused", "resumed", "limit_set", "schedule_set",
		"schedule_removed", "schedule_skipped", "schema_set", "ids_skipped"})
	expect.Equal(t, "causes", causes, []Cause{"", "error", "panic", "timeout", "lost", "unknown_task", "bad_payload"})
	expect.Equal(t, "reasons", reasons, []Reason{"", "shutdown", "snooze", "undelivered", "manual", "announced", "exhausted", "permanent",
		"parent", "salvage", "crash", "restore", "damage"})
	expect.Equal(t, "notes", noteKinds, []NoteKind{"", "stack", "log", "progress", "step", "duplicate", "succeeded", "failed"})
}

func TestEveryConstantHasACode(t *testing.T) {
	source, err := os.ReadFile("kinds.go")
	expect.OK(t, err)
	coded := map[string]string{"Kind": fmt.Sprintf("%q", kinds), "Cause": fmt.Sprintf("%q", causes),
		"Reason": fmt.Sprintf("%q", reasons), "NoteKind": fmt.Sprintf("%q", noteKinds)}
	constants := regexp.MustCompile(`(?m)^\t\w+ +(\w+) = ("\w+")`).FindAllStringSubmatch(string(source), -1)
	for _, constant := range constants {
		expect.Contains(t, coded[constant[1]], constant[2])
	}
	expect.Equal(t, "constants", len(constants), len(kinds)+len(causes)+len(reasons)+len(noteKinds)-len(coded))
}

func TestExtremeValuesSurvive(t *testing.T) {
	for _, e := range []Event{
		{Kind: Enqueued, Job: math.MaxInt64, RunAt: time.Unix(0, 0).UTC(), Spec: Spec{Priority: math.MinInt32, Timeout: math.MaxInt64}},
		{Kind: Enqueued, RunAt: time.Date(2261, 12, 31, 0, 0, 0, 1, time.UTC), Spec: Spec{Payload: bytes.Repeat([]byte("1"), 1<<19), Timeout: 1}},
		{Kind: Noted, Done: math.MinInt64, Total: math.MaxInt64, Text: "\x00\xff"},
	} {
		want := placed(e)
		if got, err := eventIn(testKey, valueOf((*wholeRecord)(&want))); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("decoded %.100v, %v\nwant %.100v", got, err, want)
		}
	}
}

func TestARecordCanGainFields(t *testing.T) {
	want := placed(Event{Kind: Dead, Job: 7, Prev: 999})
	longer := func(r codec.Record, extra *string) fields {
		return func(c *codec.Codec) {
			r.Fields(c)
			c.Text(extra)
		}
	}
	if got, err := eventIn(testKey, valueOf(longer((*wholeRecord)(&want), new("new")))); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("an old reader got %+v, %v", got, err)
	}
	var old codec.Entry
	expect.OK(t, old.Parse(slices.Concat(testKey, valueOf((*wholeRecord)(&want)))))
	got, extra := Event{Seq: old.Seq, Kind: Dead, Time: time.Unix(0, old.Time).UTC(), Job: old.Job, Prev: old.Prev}, ""
	err := old.Decode(longer((*record)(&got), &extra))
	if err != nil || extra != "" || !reflect.DeepEqual(got, want) {
		t.Errorf("a new reader got %+v and %q, %v", got, extra, err)
	}
}

func numbers(values ...int64) fields {
	return func(c *codec.Codec) {
		for i := range values {
			codec.Int(c, &values[i])
		}
	}
}

func TestARecordFromALaterReleaseIsRefused(t *testing.T) {
	for name, r := range map[string]codec.Record{"version": numbers(2, 1), "kind": numbers(1, int64(len(kinds)))} {
		if _, err := eventIn(testKey, valueOf(r)); !errors.Is(err, errs.ErrFormatTooNew) {
			t.Errorf("a new %s: got %v", name, err)
		}
	}
}

func TestAnyChangeToAValueOrItsKeyIsDamage(t *testing.T) {
	e := placed(golden[0].event)
	value := valueOf((*wholeRecord)(&e))
	expectDamage := func(key codec.Key, value []byte) {
		t.Helper()
		if _, err := eventIn(key, value); !errors.Is(err, errs.ErrDamaged) {
			t.Fatalf("%x under %x: got %v", value, key, err)
		}
	}
	for bit := range 8 * len(value) {
		flipped := bytes.Clone(value)
		flipped[bit/8] ^= 1 << (bit % 8)
		expectDamage(testKey, flipped)
	}
	for size := range len(value) {
		expectDamage(testKey, value[:size])
	}
	expectDamage(codec.IntKey(1001), value)
}

func TestAFieldThatDoesNotFitIsAnError(t *testing.T) {
	if err := codec.NoTable.Decode(testKey, valueOf(numbers(1<<31)), fields(func(c *codec.Codec) { codec.Int(c, new(int32)) })); err == nil {
		t.Error("2³¹ was decoded into 32 bits")
	}
	claimsFourGigabytes := []byte{0x91, 0xdb, 0xff, 0xff, 0xff, 0xff}
	if err := codec.NoTable.Decode(testKey, withChecksum(claimsFourGigabytes), fields(func(c *codec.Codec) { c.Text(new(string)) })); err == nil {
		t.Error("a text longer than its record was decoded")
	}
}

func FuzzEvent(f *testing.F) {
	for _, g := range golden {
		value, _ := hex.DecodeString(g.hex)
		f.Add(value[:len(value)-codec.ChecksumSize])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		e, err := eventIn(testKey, withChecksum(body))
		if err != nil {
			return
		}
		stored := valueOf((*wholeRecord)(&e))
		again, err := eventIn(testKey, stored)
		if err != nil || !bytes.Equal(valueOf((*wholeRecord)(&again)), stored) {
			t.Fatalf("%+v was stored, and came back as %+v, %v", e, again, err)
		}
	})
}
