package files_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/rewindq/rewindq/internal/files"
)

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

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
		ok(t, err)
		ok(t, os.WriteFile(draft.Path, []byte(step.content), 0o600))
		if err := step.publish(draft); !errors.Is(err, step.wantErr) {
			t.Errorf("%s: got %v, want %v", step.content, err, step.wantErr)
		}
		draft.Discard()

		content, err := os.ReadFile(dst)
		ok(t, err)
		entries, err := os.ReadDir(filepath.Dir(dst))
		ok(t, err)
		if string(content) != step.want || len(entries) != 1 {
			t.Errorf("%s: the file holds %q and its folder %v", step.content, content, entries)
		}
	}
}
