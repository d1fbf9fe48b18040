package txn

import (
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/projection"
)

// state is a [Txn] as the rules see it.
type state Txn

func (s *state) Summary() *index.Summary              { return &s.Live.Summary }
func (s *state) Children(id int64) []*index.Job       { return s.Live.Children(id) }
func (s *state) UniqueHolder(key index.TaskKey) int64 { return s.Live.UniqueHolder(key) }

func (s *state) IdempotentHolder(key index.TaskKey) (int64, error) {
	return s.Live.IdempotentJob(key.Task, key.Key, s.Reader)
}

func (s *state) Job(id int64) (*index.Row, error) {
	job, err := s.Live.Job(id, s.Reader)
	if err != nil {
		return nil, err
	}
	return &job.Row, nil
}

func (s *state) StateOf(id int64) (projection.State, error) {
	row, err := s.Live.Row(id, s.Reader)
	return row.State, err
}

// AwaitsParents resumes where it last stopped, since success is final. So a fan-in costs time in proportion to its size.
func (s *state) AwaitsParents(child *index.Job) (bool, error) {
	for parents := child.Parents(); int(child.ParentsDone) < len(parents); child.ParentsDone++ {
		if state, err := s.StateOf(parents[child.ParentsDone]); err != nil || state != projection.Succeeded {
			return true, err
		}
	}
	return false, nil
}
