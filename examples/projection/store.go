package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/rewindq/rewindq/queue"
)

// load returns an empty table if there is no file yet.
func load(file, queueID string) (*outcomes, error) {
	o := &outcomes{Queue: queueID, Tasks: map[string]map[queue.Kind]int{}, TaskOf: map[int64]string{}}
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return o, nil
	}
	if err == nil {
		err = json.Unmarshal(text, o)
	}
	if err == nil && o.Queue != queueID {
		err = fmt.Errorf("%s was made from another queue", file)
	}
	return o, err
}

// save replaces the file whole or not at all.
func (o *outcomes) save(file string) error {
	draft, err := os.Create(file + ".draft")
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(draft).Encode(o), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), file)
}
