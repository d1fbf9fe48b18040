package cluster

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/internal/store"
)

// enrol finds or founds the cluster, and marks the file as one of its own.
func (n *node) enrol(ctx context.Context) error {
	member := n.saved.Load()
	if member.Cluster != "" && member.Cluster != n.Name {
		return fmt.Errorf("the file belongs to the cluster %q; give that name with --cluster, or use another file", member.Cluster)
	}
	ours, err := n.ownOrigin()
	if err != nil {
		return err
	}
	if err := n.findStream(ctx, ours); err != nil {
		return err
	}
	switch theirs := n.stream.origin; {
	case member.Cluster != "" && (member.Stream != theirs.stream || ours.queue != theirs.queue):
		return errReplaced
	case member.Cluster != "":
		return nil
	case ours.queue == theirs.queue && ours.last == theirs.last:
		if ours == theirs && ours.head > 0 {
			n.config.Log(slog.LevelWarn, "rewindq: founded the cluster with this file's history, which no other machine has until a second server has joined",
				slog.Int64("events", ours.head))
		}
		return n.save(theirs.position(), false)
	case ours.head > 0:
		return fmt.Errorf("%w: the file holds a history that the cluster was not founded with, and is left as it is; "+
			"join with a new file, or found a cluster of another name with this one", ErrDiverged)
	default:
		if err := n.replaceEmptyFile(theirs.queue); err != nil {
			return err
		}
		return n.save(theirs.position(), theirs.head > 0)
	}
}

// ownOrigin is that of a cluster which this file would found.
func (n *node) ownOrigin() (origin, error) {
	e := n.engine.Load()
	last, err := e.Last()
	o := origin{stream: rand.Text()[:12], queue: e.ID(), head: last.Seq, last: "none"}
	if last.Seq > 0 {
		o.last = fmt.Sprintf("%x", sha256.Sum256(archive.RunOf(&last)))
	}
	return o, err
}

// findStream waits for JetStream, and creates the stream unless the file was in one before.
func (n *node) findStream(ctx context.Context, ours origin) error {
	js, err := jetstream.New(n.stream.conn)
	if err != nil {
		return err
	}
	s := n.stream
	s.js = js
	var missing faultStreak
	for waiting := (throttledLog{config: n.config}); ; {
		found, err := s.info(ctx)
		switch {
		case err == nil:
			s.origin = originOf(found.CachedInfo())
			n.maxBytes.Store(found.CachedInfo().Config.MaxBytes)
			return checkSettings(&found.CachedInfo().Config, n.Replicas)
		case !errors.Is(err, jetstream.ErrStreamNotFound):
			missing.clear()
		case n.saved.Load().Cluster == "":
			s.origin = ours
			err = s.create(ctx, n.Replicas)
			if err == nil || errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
				continue
			}
		case missing.persists():
			return errReplaced
		}
		switch {
		case hasCode(err, codeSingleServer):
			return fmt.Errorf("NATS is a single server, and cannot keep %d replicas; run a NATS cluster, or accept one copy with --replicas 1", n.Replicas)
		case refusesSize(err):
			return fmt.Errorf("%w (%w)", errTooSmall, err)
		case hasCode(err, codeNoTier):
			return fmt.Errorf("the NATS account has no storage for streams of %d replicas; give it %d MiB in the tier R%[1]d, or choose another tier with --replicas",
				n.Replicas, minStreamBytes>>20)
		case hasCode(err, codeTooManyStreams):
			return errors.New("the NATS account has as many streams as it may, and the cluster needs one; raise its max_streams")
		case ctx.Err() == nil:
			waiting.warn("waiting for JetStream, which must be enabled on enough NATS servers", err)
		}
		if err := sleep(ctx, beatEvery); err != nil {
			return err
		}
	}
}

// replaceEmptyFile gives a file without events the id of the cluster's queue.
func (n *node) replaceEmptyFile(id string) error {
	draft, err := files.NewDraft(n.config.Path)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if err := errors.Join(store.Initialize(draft.Path, id), files.CopyAccess(draft.Path, n.config.Path), n.engine.Load().Close()); err != nil {
		return err
	}
	if err := draft.Replace(); err != nil {
		return err
	}
	return n.openFile()
}
