package index

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/projection"
)

// sampleRows have every field set in one of them.
func sampleRows() Rows {
	full := Row{
		ID: 9, First: 20, Last: 90, claimed: 70, State: projection.Cancelled, ChangedAt: 5e18,
		shared:      intern(shared{"mail", "slow", eventlog.Backoff{Base: 3, Limit: 4e9}, 5}),
		constraints: &constraints{"key", "unique", []int64{1, 4}},
		links:       &links{failed: 50, moved: 80, steps: []int64{30, 31}, indexed: []int64{60}},
		RunAt:       1, StartedAt: 2e18, runMicros: 77, retries: 2, runs: 3, Priority: math.MinInt32, Attempts: 4, MaxAttempts: math.MaxInt32,
		Events: 12, losses: 2, NoHandler: true, ExtraAttempt: true, Blocked: true, firstIsIndexed: true,
	}
	plain := Row{ID: 10, First: 91, Last: 91, State: projection.Queued, shared: intern(shared{task: "t", queue: "q", budget: 3}), MaxAttempts: 3, Events: 1}
	again := full
	again.ID = 1 << 52
	next := plain
	next.ID, next.First, next.Last = 11, 92, 92
	return Rows{full, plain, next, again}
}

func roundTrip(rows Rows) (again Rows, _ error) {
	stored, err := codec.NoTable.Append(nil, nil, &rows)
	return again, cmp.Or(err, codec.NoTable.Decode(nil, stored, &again))
}

func TestRowsKeepEveryField(t *testing.T) {
	want := sampleRows()
	for _, value := range []any{want[0], *want[0].links, *want[0].constraints, want[0].shared.Value()} {
		for field, v := range reflect.ValueOf(value).Fields() {
			if v.IsZero() {
				t.Errorf("set %s in the sample, and store it", field.Name)
			}
		}
	}
	got, err := roundTrip(want)
	expect.OK(t, err)
	expect.Equal(t, "the rows", got, want)
}

func columnsOf(rows Rows) []byte {
	var c rowCodec
	expect.Must(c.encode(rows))
	return c.Raw()
}

func TestAChangeToTheRowsLayoutNeedsANewVersion(t *testing.T) {
	const version1 = "6aafe8ba"
	if got := fmt.Sprintf("%x", codec.Checksum(nil, columnsOf(sampleRows()))); got != version1 {
		t.Errorf("rows are stored otherwise; raise checkpoint.Version, so that older tables are built again, and expect %s here", got)
	}
}

func decodeColumns(columns []byte) (rows Rows, err error) {
	err = new(rowCodec).decode(zstdPacker.EncodeAll(columns, nil), &rows)
	return rows, err
}

var zstdPacker = expect.Must(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithSingleSegment(true)))

func TestRowsWithMoreOrFewerFieldsAreNotMisread(t *testing.T) {
	columns := columnsOf(sampleRows()[1:2])
	expect.OK(t, expect.ErrorOf(decodeColumns(columns)))
	more := slices.Concat([]byte{columns[0] + 1}, columns[1:], []byte{1, 0})
	fewer := slices.Concat([]byte{columns[0] - 2}, columns[1:len(columns)-3])
	for _, other := range [][]byte{more, fewer} {
		expect.Says(t, expect.ErrorOf(decodeColumns(other)), "do not fit")
	}
}

func FuzzRows(f *testing.F) {
	f.Add(columnsOf(sampleRows()))
	f.Fuzz(func(t *testing.T, columns []byte) {
		rows, err := decodeColumns(columns)
		if err != nil {
			return
		}
		again, err := roundTrip(rows)
		expect.OK(t, err)
		expect.Equal(t, "the number of rows", len(again), len(rows))
	})
}
