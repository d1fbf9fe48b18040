package sqlexport_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
)

// BenchmarkExport reports an export's rate as a share of that of bare prepared
// inserts: the same rows, ready in memory, in one transaction with no journal.
// The export also reads the queue, encodes the rows and builds the indexes.
func BenchmarkExport(b *testing.B) {
	q, path := testqueue.Open(b, testqueue.Path(b)), testqueue.Path(b)
	runChores(q, 50_000)
	export(b, q, path)
	tables, rows := readTables(path)

	var bare, exporting time.Duration
	for b.Loop() {
		b.StopTimer()
		expect.OK(b, os.Remove(path))
		bare += timed(func() { insertBare(path, tables) })
		expect.OK(b, os.Remove(path))
		b.StartTimer()
		exporting += timed(func() { export(b, q, path) })
	}
	b.ReportMetric(float64(rows*b.N)/exporting.Seconds(), "rows/s")
	b.ReportMetric(100*bare.Seconds()/exporting.Seconds(), "%-of-bare")
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

type table struct {
	name, create string
	rows         [][]any
}

func readTables(path string) (tables []table, rows int) {
	tx, end := snapshot(path)
	defer end()
	for _, name := range []string{"jobs", "events", "attempts"} {
		create := lines(tx, `SELECT sql FROM sqlite_schema WHERE name = '`+name+`'`)[0]
		content := selectRows(tx, `SELECT * FROM `+name)
		tables, rows = append(tables, table{name, create, content}), rows+len(content)
	}
	return tables, rows
}

func insertBare(path string, tables []table) {
	db := connect(path)
	defer db.Close()
	expect.Must(db.Exec(`PRAGMA journal_mode = OFF`))
	tx := expect.Must(db.Begin())
	for _, t := range tables {
		expect.Must(tx.Exec(t.create))
		insert := expect.Must(tx.Prepare(`INSERT INTO ` + t.name + ` VALUES (?` + strings.Repeat(",?", len(t.rows[0])-1) + `)`))
		defer insert.Close()
		for _, values := range t.rows {
			expect.Must(insert.Exec(values...))
		}
	}
	check(tx.Commit())
}
