package queue

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/google/uuid"

	"github.com/rewindq/rewindq/internal/engine"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/internal/salvage"
	"github.com/rewindq/rewindq/internal/share"
)

// Salvage copies what can be saved of the queue in the file at path to a new queue,
// with an id of its own, at newPath. It never changes the source, which no process may
// have open for writing, and it works even if [Open] does not. The new queue has passed
// [Queue.Verify] when it appears, and gives out no job id that the old one may have.
func Salvage(ctx context.Context, path, newPath string) (Losses, error) {
	losses, err := salvageTo(ctx, path, newPath)
	if err != nil {
		return Losses{}, fmt.Errorf("salvage %s to %s: %w", share.Printable(path), newPath, err)
	}
	return losses, nil
}

// AssessLosses returns what [Salvage] would, and writes nothing.
func AssessLosses(ctx context.Context, path string) (Losses, error) {
	losses, err := salvageInto(ctx, path, func(*Event) error { return nil })
	if err != nil {
		return Losses{}, fmt.Errorf("search %s: %w", share.Printable(path), err)
	}
	return losses, nil
}

func salvageInto(ctx context.Context, path string, add func(*Event) error) (Losses, error) {
	path, err := files.Resolve(path)
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		return Losses{}, fmt.Errorf("%w; name the queue's file, on the machine that has it", files.Reason(err))
	}
	losses, err := salvage.Run(ctx, path, add)
	if errors.Is(err, errs.ErrLocked) {
		err = fmt.Errorf("%w; stop every process that uses it first", err)
	}
	return losses, err
}

func salvageTo(ctx context.Context, path, newPath string) (losses Losses, _ error) {
	newPath, err := destinationFor(path, newPath)
	if err != nil {
		return losses, err
	}
	if _, err := os.Lstat(newPath); err == nil {
		return losses, fmt.Errorf("%w; choose another name", fs.ErrExist)
	}
	draft, err := files.NewDraft(newPath)
	if err != nil {
		return losses, err
	}
	defer draft.Discard()
	copier, err := engine.NewCopier(draft.Path, uuid.NewString())
	if err != nil {
		return losses, err
	}
	defer copier.Close()
	losses, err = salvageInto(ctx, path, copier.Add)
	if err != nil {
		return losses, err
	}
	if err := copier.Finish(); err != nil {
		return losses, err
	}
	saved, err := Open(draft.Path, ReadOnly())
	if err != nil {
		return losses, err
	}
	if err := errors.Join(saved.Verify(ctx), saved.Close(), files.CopyAccess(draft.Path, path)); err != nil {
		return losses, err
	}
	return losses, draft.Create()
}
