package main

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
	"github.com/rewindq/rewindq/cmd/rewindq/internal/payloads"
	"github.com/rewindq/rewindq/queue"
)

// payloadFlags are the ways to give jobs their payloads.
type payloadFlags struct {
	keywords []string
	json     string
	file     string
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
	if request.Payload, err = p.payload(args); err != nil {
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

// refusedFile is the error for a fault in a file of payloads, which is not wrong usage.
func refusedFile(err error) error {
	return exitError{fmt.Errorf("%w\nNo job was enqueued", err), exitFailed}
}

// payload returns a value for [queue.Request] to encode, which refuses bad UTF-8.
func (p *payloadFlags) payload(args []string) (any, error) {
	if p.json != "" {
		var payload json.RawMessage
		if err := json.Unmarshal([]byte(p.json), &payload); err != nil {
			return nil, usageErrorf(`--json is not valid JSON: %w; quote it like '{"to":"ada"}'`, err)
		}
		return payload, nil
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
	values, err := readInput(p.file, func(file io.Reader) ([]json.RawMessage, error) {
		return payloads.Read(file, func(payload json.RawMessage) error {
			request.Payload = payload
			return request.Check()
		})
	})
	if err != nil {
		return nil, err
	}
	requests := make([]queue.Request, len(values))
	for i, payload := range values {
		request.Payload = payload
		requests[i] = request
	}
	return requests, nil
}
