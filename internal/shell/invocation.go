package shell

import (
	"encoding/json"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rewindq/rewindq/worker"
)

// An invocation is one run of a command.
type invocation struct {
	command        string
	environment    []string
	stdin          []byte
	stdout, stderr io.Writer
	storeResult    func() error // called after a success, once stdout is complete
}

const (
	jobIDVariable   = "REWINDQ_JOB_ID"
	jobUIDVariable  = "REWINDQ_JOB_UID"
	taskVariable    = "REWINDQ_TASK"
	attemptVariable = "REWINDQ_ATTEMPT"
	rerunVariable   = "REWINDQ_RERUN"
	keyVariable     = "REWINDQ_KEY"
	tickVariable    = "REWINDQ_TICK"
	headersVariable = "REWINDQ_HEADERS"
	parentsVariable = "REWINDQ_PARENTS"
)

var jobVariables = []string{
	jobIDVariable, jobUIDVariable, taskVariable, attemptVariable, rerunVariable, keyVariable, tickVariable, headersVariable, parentsVariable,
}

// inheritedEnvironment leaves out what a worker got by being a job's command itself.
func inheritedEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(jobVariables, name)
	})
}

func jobEnvironment(inherited []string, job *worker.Job[json.RawMessage]) []string {
	own := []string{
		jobIDVariable + "=" + strconv.FormatInt(job.ID, 10),
		jobUIDVariable + "=" + job.UID,
		taskVariable + "=" + job.Task,
		attemptVariable + "=" + strconv.Itoa(job.Attempt),
	}
	if job.IsRerun {
		own = append(own, rerunVariable+"=1")
	}
	if job.Key != "" {
		own = append(own, keyVariable+"="+job.Key)
	}
	if !job.Tick.IsZero() {
		own = append(own, tickVariable+"="+job.Tick.Format(time.RFC3339))
	}
	if len(job.Headers) > 0 {
		headers, _ := json.Marshal(job.Headers) // A map of strings always encodes.
		own = append(own, headersVariable+"="+string(headers))
	}
	return slices.Concat(inherited, own)
}

// fileHolding returns a nameless file to read data from. Unlike a pipe, it is
// complete before the command starts, and nobody waits for it to be read.
func fileHolding(data []byte) (*os.File, error) {
	file, err := namelessFile()
	if err != nil {
		return nil, err
	}
	_, err = file.Write(data)
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}
