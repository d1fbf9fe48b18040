package engine

import (
	"cmp"
	"errors"
	"log/slog"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store"
)

// Membership returns the file's place in its cluster.
func (e *Engine) Membership() (store.Membership, error) {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return e.file.Load().Membership()
}

const recordMembership store.Step = "record the place in the cluster"

// SetMembership waits for the commit in progress, so m may name the batch that it stores.
func (e *Engine) SetMembership(m store.Membership) error {
	e.mu.RLock()
	defer e.mu.RUnlock()
	if e.unavailable != nil {
		return e.unavailable
	}
	return e.config.Intercept(recordMembership, func() error { return e.file.Load().SetMembership(m) })
}

// checkAlone refuses to write a cluster's file, and warns the reader that it may be behind.
func (e *Engine) checkAlone() error {
	m, err := e.Membership()
	switch {
	case err != nil || m.Cluster == "":
		return err
	case e.config.ReadOnly:
		e.config.Log(slog.LevelWarn, "rewindq: this file's server is not running, and its cluster may hold more",
			slog.String("cluster", m.Cluster), slog.Bool("was_catching_up", m.Copying))
		return nil
	}
	return errs.Refuse(errs.ErrReadOnly, "the file belongs to the cluster %q, and a write here would fork its history; "+
		"use the servers' URLs, start this one with `rewindq serve --nats`, or make a file that stands alone with `rewindq backup`", m.Cluster)
}

// finishLike completes a copy that is to replace old, and keeps it in old's cluster.
func (r *rewrite) finishLike(old *store.File) error {
	m, err := old.Membership()
	err = cmp.Or(err, r.committed())
	if err == nil && m.Cluster != "" {
		err = r.log.SetMembership(m)
	}
	if err != nil {
		return errors.Join(err, r.Close())
	}
	r.log.SetBackupEnd(old.BackupEnd())
	return r.Finish()
}
