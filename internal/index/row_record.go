package index

import (
	"cmp"
	"hash/maphash"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/projection"
)

// states holds each state at its code on disk.
var states = append([]projection.State{""}, projection.States()...)

// Fields implements [codec.Record]. Of a finished job it keeps only what a
// filter needs: the rest is folded from the log when someone asks.
func (r *Row) Fields(c *codec.Codec) {
	var s shared
	if !c.Decoding() {
		s = r.shared.Value()
	}
	stored := *cmp.Or(r.constraints, &noConstraints)
	codec.Enum(c, &r.State, states)
	codec.Int(c, &r.Last)
	codec.Offset(c, &r.First, r.Last)
	codec.Int(c, &r.ChangedAt)
	c.Name(&s.task)
	c.Name(&s.queue)
	c.Text(&stored.key)
	if !r.State.Finished() {
		codec.Duration(c, &s.backoff.Base)
		codec.Duration(c, &s.backoff.Limit)
		codec.Offset(c, &r.RunAt, r.ChangedAt)
		codec.Offset(c, &r.StartedAt, r.ChangedAt)
		for _, n := range []*int32{&r.Budget, &r.MaxAttempts, &r.Priority, &r.Attempts, &r.retries, &r.runs, &r.losses, &r.Steps} {
			codec.Int(c, n)
		}
		codec.Int(c, &r.runMicros)
		for _, flag := range []*bool{&r.NoHandler, &r.ExtraAttempt, &r.Blocked} {
			c.Bool(flag)
		}
		c.Text(&stored.unique)
		c.IDs(&stored.parents)
	}
	if c.Decoding() {
		r.shared = intern(s)
		r.constraints = constraintsOf(stored.key, stored.unique, stored.parents)
	}
}

// Hash covers the part of r that a checkpoint keeps.
func (r *Row) Hash(seed maphash.Seed) uint64 {
	var buffer [256]byte
	stored, _ := codec.NoTable.Append(buffer[:0], codec.IntKey(r.ID), r) // A row always encodes.
	return maphash.Bytes(seed, stored)
}
