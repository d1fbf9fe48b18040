package queue

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rewindq/rewindq/internal/engine"
	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/internal/share"
)

var errSideFile = errors.New("the queue uses that name for a file of its own; choose another")

// Backup writes a copy of the queue to a file with mode 0600, while the queue goes
// on. The copy holds all that was acknowledged before the call, has been checked
// event by event, and appears whole or not at all. It is a queue: to restore it,
// open it. The only file that Backup replaces is an earlier backup of this queue.
func (q *Queue) Backup(ctx context.Context, path string) error {
	if err := q.backup(ctx, path); err != nil {
		return fmt.Errorf("back up to %s: %w", path, err)
	}
	return nil
}

func (q *Queue) backup(ctx context.Context, path string) error {
	info, err := q.Info(ctx)
	if err != nil {
		return err
	}
	path, err = destinationFor(q.handle().Config.Path, path)
	if err != nil {
		return err
	}
	publish := (*files.Draft).Create
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		if !q.isBackup(ctx, path, info) {
			return fmt.Errorf("%w and is not an earlier backup of this queue; choose another name", fs.ErrExist)
		}
		publish = (*files.Draft).Replace
	}
	draft, err := files.NewDraft(path)
	if err != nil {
		return err
	}
	defer draft.Discard()
	copier, err := engine.NewCopier(draft.Path, info.ID)
	if err != nil {
		return err
	}
	defer copier.Close()
	var event Event // One for all, since it is large.
	for event, err = range q.Events(ctx, 0, Kept()) {
		if err == nil {
			err = copier.Add(&event)
		}
		if err != nil {
			return err
		}
	}
	if err := copier.FinishBackup(); err != nil {
		return err
	}
	return publish(draft)
}

// destinationFor resolves the path of a copy of the queue at source, and refuses one that cannot work.
func destinationFor(source, path string) (string, error) {
	path, err := files.Resolve(path)
	if err != nil {
		return "", fmt.Errorf("find its folder: %w", err)
	}
	if source, err := files.Resolve(source); err == nil && share.IsSideFile(source, path) {
		return "", errSideFile
	}
	files.SweepDrafts(filepath.Dir(path))
	return path, files.CheckDestination(path)
}

// isBackup reports whether path holds a copy of this queue that nobody has worked on.
func (q *Queue) isBackup(ctx context.Context, path string, ours Info) bool {
	file, err := os.Lstat(path)
	if err != nil || !file.Mode().IsRegular() || share.EverOwned(path) || files.StillAt(q.handle().Config.Path, file) {
		return false
	}
	other, err := Open(path, ReadOnly())
	if err != nil {
		return false
	}
	defer other.Close()
	theirs, infoErr := other.Info(ctx)
	then, thenErr := other.Stats(ctx)
	now, nowErr := q.Stats(ctx)
	return errors.Join(infoErr, thenErr, nowErr) == nil && theirs.ID == ours.ID && then.Seq <= now.Seq
}
