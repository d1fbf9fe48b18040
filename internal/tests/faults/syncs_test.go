//go:build linux

package faults_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/store/wal"
	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

// A sync that strace fails is never made, so the cut that follows loses whatever relied on it.
func TestFailingSyncsLoseNothingAcknowledged(t *testing.T) {
	const rounds = 30
	d := newDevice(t)
	checked := expectKept(t, d.path(), killWithATail(t, d.path()))
	var failed, refusals int
	for n := range rounds {
		p, trace := busy(d.path()), filepath.Join(t.TempDir(), "trace")
		p.Chores, p.Rest, p.CheckpointEvery = []activity{prune, compact}, 50*time.Millisecond, 100
		// strace counts the calls of each thread.
		c := start(t, p, "strace", "-f", "-qq", "--seccomp-bpf", "-o", trace, "-e", "trace=fsync,fdatasync",
			"-e", fmt.Sprintf("inject=fdatasync:error=%s:when=%d+%d", []string{"EIO", "ENOSPC"}[n%2], 1+rand.N(20), 15+rand.N(30)),
			"-e", fmt.Sprintf("inject=fsync:error=EIO:when=%d+4", 1+rand.N(6)))
		c.Await(refused, 3)
		c.awaitMore(succeeded, 10) // It has recovered by itself.
		if n%3 > 0 {
			c.awaitMore(refused, 1)
		}
		_, remarks := d.cutPower(c)
		failed, refusals = failed+strings.Count(readText(t, trace), "(INJECTED)"), refusals+len(child.Only(refused, remarks))
		checked.add(expectKept(t, d.path(), remarks))
	}
	t.Logf("%d syncs failed and %d calls with them, over %d power cuts; %s", failed, refusals, rounds, checked)
}

var tracedCall = regexp.MustCompile(`^\d+ +(pwrite64|fsync|fdatasync|write)\(\d+<([^>]*)>(.*)`)

// An image cannot show this: it takes a direct write at once, where a disk may keep it in its cache.
func TestEachWriteIsSyncedBeforeItsAcknowledgement(t *testing.T) {
	d, trace := newDevice(t), filepath.Join(t.TempDir(), "trace")
	killWithATail(t, d.path())
	// With one caller and no move in the background, each write belongs to the next acknowledgement.
	c := start(t, part{Path: d.path(), Producers: 1, CheckpointEvery: never},
		"strace", "-f", "-qq", "-y", "--successful-only", "-o", trace, "-e", "trace=pwrite64,fsync,fdatasync,write")
	c.Await(enqueued, 150)
	c.kill()

	// Whoever had the queue before may have renamed its file, and died before syncing the folder.
	unsynced, acknowledged := map[string]bool{d.folder: true}, map[string]int{}
	var last string
	for line := range strings.Lines(readText(t, trace)) {
		call := tracedCall.FindStringSubmatch(line)
		switch {
		case call == nil || len(acknowledged) == 2 && acknowledged[last] == 100:
		case call[1] == "pwrite64" && strings.HasPrefix(call[2], d.path()):
			unsynced[call[2]], last = true, call[2]
		case strings.HasSuffix(call[1], "sync"):
			delete(unsynced, call[2])
		case call[1] == "write" && strings.Contains(call[3], string(enqueued)):
			acknowledged[last]++
			if len(unsynced) > 0 {
				t.Fatalf("UNSYNCED: a job was acknowledged before a sync of %v", unsynced)
			}
		}
	}
	ofFile, ofTail := acknowledged[d.path()], acknowledged[d.path()+wal.Suffix]
	t.Logf("a sync came before %d acknowledgements from the file and %d from the tail", ofFile, ofTail)
	if ofFile == 0 || ofTail == 0 {
		t.Error("that is too few")
	}
}

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	expect.OK(t, err)
	return string(text)
}
