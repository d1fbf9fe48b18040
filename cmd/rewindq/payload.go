package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
	"github.com/rewindq/rewindq/cmd/rewindq/internal/payloads"
	"github.com/rewindq/rewindq/internal/jsonvalue"
	"github.com/rewindq/rewindq/queue"
)

// payloadFlags are the ways to give jobs their payloads.
type payloadFlags struct {
	keywords []string
	json     string
	file     string
	read     payloads.File
}

func (p *payloadFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&p.keywords, "kw", nil, "add `KEY=VALUE` to the payload; repeat it for more")
	parsedFlag(flags, "json", "use this `JSON` as the payload (also --kwargs)", parse.Text, into(&p.json))
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "kwargs" {
			return "json"
		}
		return pflag.NormalizedName(name)
	})
}

// requests returns a checked copy of request for each payload.
func (p *payloadFlags) requests(request queue.Request, args []string) ([]queue.Request, error) {
	words := len(args)+len(p.keywords) > 0
	if p.file != "" && p.json != "" || words && p.file+p.json != "" {
		return nil, usageErrorf("give the payload in one way: as ARGs and --kw, with --json, or with --from")
	}
	var err error
	request.Payload, err = p.payload(args)
	if err != nil {
		return nil, err
	}
	if err := request.Check(); err != nil {
		return nil, err
	}
	if p.file == "" {
		return []queue.Request{request}, nil
	}
	requests, err := p.readFile(request)
	if err != nil {
		return nil, refusedFile(err)
	}
	return requests, nil
}

// warnOfJSON speaks up if the only ARG looks as if it was meant for --json.
func (a *app) warnOfJSON(args []string) {
	if len(args) == 1 && strings.IndexAny(args[0], "{[") == 0 && json.Valid([]byte(args[0])) {
		a.say(display.Yellow.Text("rewindq: "), display.Text("the ARG is taken as a string in an array; to make it the payload itself, put --json before it"))
	}
}

// refusedFile is the error for a fault in a file of payloads, which is not wrong usage.
func refusedFile(err error) error {
	return exitError{fmt.Errorf("%w\nNo job was enqueued", err), exitFailed}
}

// refused names the line of the payload that the queue refused, as by its task's schema.
func (p *payloadFlags) refused(err error) error {
	if entry, ok := errors.AsType[*queue.EntryError](err); ok {
		err = fmt.Errorf("line %d: %w", p.read.Lines[entry.Index], entry.Err)
	} else if len(p.read.Lines) == 1 {
		err = fmt.Errorf("line %d: %w", p.read.Lines[0], err)
	}
	return refusedFile(fmt.Errorf("%s: %w", inputName(p.file), err))
}

// payload returns a value for [queue.Request] to encode.
func (p *payloadFlags) payload(args []string) (any, error) {
	if p.json != "" {
		var payload json.RawMessage
		if err := json.Unmarshal([]byte(p.json), &payload); jsonvalue.IsTooDeep(err) {
			return nil, usageErrorf("--json is %w", jsonvalue.ErrTooDeep)
		} else if err != nil {
			return nil, usageErrorf(`--json is not valid JSON: %w; quote it like '{"to":"ada"}'`, err)
		}
		return payload, nil
	}
	if slices.ContainsFunc(slices.Concat(args, p.keywords), func(word string) bool { return !utf8.ValidString(word) }) {
		return nil, usageErrorf("an argument is not valid UTF-8; check the terminal's encoding, or give binary data as base64")
	}
	pairs, err := parse.Pairs(p.keywords, "KEY=VALUE")
	if err != nil {
		return nil, usageErrorf("--kw: %w", err)
	}
	keywords := make(map[string]string, len(pairs))
	for _, pair := range pairs {
		keywords[pair.Name] = pair.Value
	}
	switch {
	case len(args) == 0:
		return keywords, nil
	case len(keywords) == 0:
		return args, nil
	}
	return struct {
		Args     []string          `json:"args"`
		Keywords map[string]string `json:"kwargs"`
	}{args, keywords}, nil
}

func (p *payloadFlags) readFile(request queue.Request) ([]queue.Request, error) {
	var err error
	p.read, err = readInput(p.file, func(file io.Reader) (payloads.File, error) {
		return payloads.Read(file, func(payload json.RawMessage) error {
			request.Payload = payload
			return request.Check()
		})
	})
	if err != nil {
		return nil, err
	}
	requests := make([]queue.Request, len(p.read.Payloads))
	for i, payload := range p.read.Payloads {
		request.Payload = payload
		requests[i] = request
	}
	return requests, nil
}
