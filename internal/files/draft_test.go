package files_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

func TestADraftAppearsWholeOrNotAtAll(t *testing.T) {
	dst := filepath.Join(t.TempDir(), "file")
	for _, step := range []struct {
		content string
		publish func(*files.Draft) error
		wantErr error
		want    string
	}{
		{"created", (*files.Draft).Create, nil, "created"},
		{"too late", (*files.Draft).Create, fs.ErrExist, "created"},
		{"abandoned", func(*files.Draft) error { return nil }, nil, "created"},
		{"replaced", (*files.Draft).Replace, nil, "replaced"},
	} {
		draft, err := files.NewDraft(dst)
		expect.OK(t, err)
		expect.OK(t, os.WriteFile(draft.Path, []byte(step.content), 0o600))
		if err := step.publish(draft); !errors.Is(err, step.wantErr) {
			t.Errorf("%s: got %v, want %v", step.content, err, step.wantErr)
		}
		draft.Discard()

		content, err := os.ReadFile(dst)
		expect.OK(t, err)
		entries, err := os.ReadDir(filepath.Dir(dst))
		expect.OK(t, err)
		if string(content) != step.want || len(entries) != 1 {
			t.Errorf("%s: the file holds %q and its folder %v", step.content, content, entries)
		}
	}
}

func TestASweepTakesOnlyTheDraftsOfTheDead(t *testing.T) {
	folder := t.TempDir()
	live, err := files.NewDraft(filepath.Join(folder, "file"))
	expect.OK(t, err)
	defer live.Discard()
	dead := filepath.Join(folder, ".rewindq-draft-"+strings.Repeat("A", 26))
	for _, path := range []string{dead, dead + "-wal", dead + ".lock", filepath.Join(folder, ".rewindq-draft-.lock")} {
		expect.OK(t, os.WriteFile(path, nil, 0o600))
	}
	files.SweepDrafts(folder)
	left, err := filepath.Glob(filepath.Join(folder, "*"))
	expect.OK(t, err)
	expect.Equal(t, "what the sweep left", left, []string{filepath.Join(folder, ".rewindq-draft-.lock"), live.Path, live.Path + ".lock"})
}

func TestSweepsNeverTakeADraftThatIsBeingMade(t *testing.T) {
	folder := t.TempDir()
	ctx, stop := context.WithCancel(t.Context())
	var sweeping sync.WaitGroup
	defer sweeping.Wait()
	defer stop()
	sweeping.Go(func() {
		for ctx.Err() == nil {
			files.SweepDrafts(folder)
		}
	})
	for range 1000 {
		draft, err := files.NewDraft(filepath.Join(folder, "file"))
		expect.OK(t, err)
		files.SweepDrafts(folder)
		_, err = os.Stat(draft.Path)
		expect.OK(t, err)
		draft.Discard()
	}
}
