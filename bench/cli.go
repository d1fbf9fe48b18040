package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A commandLine is the built rewindq, and the files that its commands read.
type commandLine struct{ program, batch, schema string }

func buildCommandLine(ctx context.Context, dir string) (commandLine, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return commandLine{}, err
	}
	c := commandLine{filepath.Join(dir, "rewindq"), filepath.Join(dir, "batch.json"), filepath.Join(dir, "schema.json")}
	if output, err := exec.CommandContext(ctx, "go", "build", "-C", "..", "-o", c.program, "./cmd/rewindq").CombinedOutput(); err != nil {
		return c, fmt.Errorf("build rewindq (run the benchmark from its own folder): %w\n%s", err, output)
	}
	batch, err := json.Marshal(mixedBatch)
	return c, errors.Join(err, os.WriteFile(c.batch, batch, 0o600), os.WriteFile(c.schema, []byte(payloadSchema), 0o600))
}

// run has the command print JSON, and discards that.
func (c commandLine) run(ctx context.Context, op operation, v visit) error {
	values := strings.NewReplacer("{finished}", fmt.Sprint(v.finished), "{queued}", fmt.Sprint(v.queued), "{seq}", fmt.Sprint(v.seq),
		"{turn}", fmt.Sprint(v.turn), "{file}", v.file, "{batch}", c.batch, "{schema}", c.schema)
	args := []string{"--db", v.path, "-o", "json"}
	for arg := range strings.FieldsSeq(op.args) {
		args = append(args, values.Replace(arg))
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, c.program, args...)
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%w: %s", err, &stderr)
	}
	return nil
}
