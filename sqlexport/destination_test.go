package sqlexport_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/sqlexport"
)

func wantRefused(t *testing.T, path string, want error) {
	t.Helper()
	q := testqueue.Open(t, testqueue.Path(t))
	_, err := sqlexport.Export(t.Context(), q, path)
	expect.Fails(t, err, want)
	expect.Fails(t, refusal(t, q, path), want)
}

func execute(path, script string) {
	db := connect(path)
	expect.Must(db.Exec(script))
	check(db.Close())
}

// leaveAsCrashed puts at path what a crash after script would leave of the database at from.
func leaveAsCrashed(from, script, path string, suffixes ...string) {
	db := connect(from)
	defer db.Close()
	expect.Must(db.Exec(script))
	for _, suffix := range suffixes {
		copyFile(from+suffix, path+suffix)
	}
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	t.Parallel()
	for name, create := range map[string]func(t *testing.T, path string){
		"text":         func(t *testing.T, path string) { expect.OK(t, os.WriteFile(path, []byte("notes\n"), 0o600)) },
		"one byte":     func(t *testing.T, path string) { expect.OK(t, os.WriteFile(path, []byte("\n"), 0o600)) },
		"empty":        func(t *testing.T, path string) { expect.OK(t, os.WriteFile(path, nil, 0o600)) },
		"folder":       func(t *testing.T, path string) { expect.OK(t, os.Mkdir(path, 0o700)) },
		"closed queue": func(t *testing.T, path string) { expect.OK(t, testqueue.Open(t, path).Close()) },
		"database":     func(_ *testing.T, path string) { execute(path, `CREATE TABLE jobs (id); CREATE TABLE events (seq)`) },
		"WAL database": func(_ *testing.T, path string) { execute(path, `PRAGMA journal_mode = WAL; CREATE TABLE t (x)`) },
		"crashed database": func(t *testing.T, path string) {
			leaveAsCrashed(testqueue.Path(t), `PRAGMA journal_mode = WAL; CREATE TABLE t (x)`, path, "", "-wal")
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := testqueue.Path(t)
			create(t, path)
			defer untouched(t, path)()
			wantRefused(t, path, sqlexport.ErrNotExport)
		})
	}
}

func TestTheQueueItselfIsLeftAlone(t *testing.T) {
	t.Parallel()
	path := testqueue.Path(t)
	q := testqueue.Open(t, path)
	addChores(q, 1)
	_, err := sqlexport.Export(t.Context(), q, path)
	expect.Fails(t, err, sqlexport.ErrNotExport)
	expect.Fails(t, refusal(t, q, path), sqlexport.ErrNotExport)
	addChores(q, 1)
}

func TestAFileThatAppearsDuringAnExportIsLeftAlone(t *testing.T) {
	t.Parallel()
	q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
	_, err := sqlexport.Export(t.Context(), q, path, sqlexport.WithProgress(func(_, _ int64) {
		expect.OK(t, os.WriteFile(path, []byte("notes"), 0o600))
	}))
	expect.Fails(t, err, sqlexport.ErrNotExport)
	expect.Equal(t, "the file", string(expect.Must(os.ReadFile(path))), "notes")
	wantAlone(t, path)
}

func TestMissingFolderIsNotCreated(t *testing.T) {
	t.Parallel()
	dir := testqueue.Path(t)
	defer untouched(t, dir)()
	wantRefused(t, filepath.Join(dir, "jobs.sqlite"), fs.ErrNotExist)
}

func TestADamagedExportIsReplaced(t *testing.T) {
	t.Parallel()
	q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
	runChores(q, 100)
	export(t, q, path)
	expect.OK(t, os.Truncate(path, 8192))
	export(t, q, path)
	wantFaithful(t, q, path)
}

func TestOldJournalsDoNotReachANewExport(t *testing.T) {
	t.Parallel()
	for suffix, script := range map[string]string{
		"-wal":     `PRAGMA journal_mode = WAL; DELETE FROM jobs`,
		"-journal": `PRAGMA synchronous = OFF; BEGIN; DELETE FROM jobs`,
	} {
		for name, left := range map[string][]string{"beside the old file": {suffix, ""}, "alone": {suffix}} {
			t.Run(suffix+" "+name, func(t *testing.T) {
				q, old, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t), testqueue.Path(t)
				runChores(q, 10)
				export(t, q, old)
				leaveAsCrashed(old, script, path, left...)
				runChores(q, 10)
				export(t, q, path)
				wantAlone(t, path)
				wantAnswer(t, path, `SELECT count(*) FROM jobs`, "20")
				wantFaithful(t, q, path)
			})
		}
	}
}
