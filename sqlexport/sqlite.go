package sqlexport

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// The ways to open a file. None creates it, and none waits for a lock: a writer
// that waits for old readers shuts new ones out.
const (
	// A draft that fails is thrown away, so it needs no journal.
	draftSettings = "mode=rw&_pragma=journal_mode(OFF)"
	// A power cut may cost a mirror its last commits, which the queue still has.
	mirrorSettings = "mode=rw&_txlock=immediate&_pragma=synchronous(NORMAL)&_pragma=journal_size_limit(67108864)"
	// Immutable takes no lock and touches no side file. With writable_schema, SQLite
	// reads the header even of a file that a crash has left shorter than it says.
	peekSettings = "mode=ro&immutable=1&_pragma=writable_schema(ON)"
)

// open connects to the file at an absolute path.
func open(path, settings string) (*sql.DB, error) {
	// Only in a URI can a name hold a question mark.
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: settings}
	db, err := sql.Open("sqlite", uri.String())
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}

type pragma string

const (
	// rollbackJournal leaves one file, which can be read in a read-only folder.
	rollbackJournal pragma = "journal_mode = DELETE"
	// writeAheadLog lets the writer and its readers ignore each other.
	writeAheadLog pragma = "journal_mode = WAL"
	checkpoint    pragma = "wal_checkpoint(TRUNCATE)"
)

func (p pragma) set(ctx context.Context, db *sql.DB) error {
	_, err := db.ExecContext(ctx, "PRAGMA "+string(p))
	return err
}

// hasCode reports whether err is SQLite's, with the given primary result code.
func hasCode(err error, code int) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && failure.Code()&0xff == code
}

func isLocked(err error) bool      { return hasCode(err, sqlite3.SQLITE_BUSY) }
func isNotDatabase(err error) bool { return hasCode(err, sqlite3.SQLITE_NOTADB) }
