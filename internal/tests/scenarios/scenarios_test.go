// Package scenarios_test plays the files of testdata against a real queue on fake time.
// Their lines read "command => outcome", and commands_test.go has the commands.
package scenarios_test

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
)

func TestScenarios(t *testing.T) {
	paths := expect.Must(filepath.Glob("testdata/*.txt"))
	if len(paths) == 0 {
		t.Fatal("there are no scenarios")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			t.Parallel()
			t.Run("plain", func(t *testing.T) { play(t, path, func(*player) {}) })
			t.Run("restarts", func(t *testing.T) { play(t, path, (*player).restart) })
			t.Run("restarts and checkpoints", func(t *testing.T) { play(t, path, (*player).restart, testqueue.CheckpointEvery(2)) })
		})
	}
}

// A player is a queue and the workers that a scenario has started.
type player struct {
	*testqueue.Rig
	workers []*protocolWorker
}

// play verifies the queue after each line. The rig's clock is the queue's time, and
// that of testing/synctest spares the wait until the queue notices a dead worker.
func play(t *testing.T, path string, afterLine func(*player), options ...queue.OpenOption) {
	text := string(expect.Must(os.ReadFile(path)))
	synctest.Test(t, func(t *testing.T) {
		p := &player{Rig: testqueue.New(t, append(options, testqueue.Alone)...)}
		for i, line := range strings.Split(text, "\n") {
			line, want, _ := strings.Cut(line, "=>")
			if strings.TrimSpace(line) == "" || strings.HasPrefix(line, "#") {
				continue
			}
			if got := p.run(parse(line)); !matches(got, strings.TrimSpace(want)) {
				t.Fatalf("%s:%d: %s\n got %s\nwant%s", path, i+1, line, got, want)
			}
			afterLine(p)
			p.OK(p.Verify(p.Ctx))
		}
	})
}

func (p *player) run(c command) (outcome string) {
	do := commands[c.verb]
	if do == nil {
		p.T.Fatalf("there is no command %q", c.verb)
	}
	before := p.MustStats().Seq
	outcome, err := do(p, c)
	switch {
	case err == nil:
		return outcome
	case p.MustStats().Seq != before:
		return "a refusal that changed something"
	}
	return "error: " + err.Error()
}

func (p *player) restart() {
	p.Restart()
	p.reconnect()
}

// matches lets "..." in want stand for any text.
func matches(got, want string) bool {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(want), `\.\.\.`, ".*")
	return regexp.MustCompile("^" + pattern + "$").MatchString(got)
}

// A command reads `verb subject name=value name="some words" flag`.
type command struct {
	verb, subject string
	settings      map[string]string
}

var word = regexp.MustCompile(`(?:[^\s"]|"[^"]*")+`)

func parse(line string) command {
	words := word.FindAllString(line, -1)
	c := command{verb: words[0], settings: map[string]string{}}
	for i, word := range words[1:] {
		name, value, _ := strings.Cut(word, "=")
		if i == 0 {
			c.subject = word
		} else {
			c.settings[name] = cmp.Or(strings.Trim(value, `"`), "set")
		}
	}
	return c
}

// get returns a setting, or "".
func (c command) get(name string) string { return c.settings[name] }

func (c command) has(name string) bool { return c.get(name) != "" }

func (c command) id() int64 { return int64(number(c.subject)) }

func number(text string) int { return expect.Must(strconv.Atoi(cmp.Or(text, "0"))) }

func duration(text string) time.Duration { return expect.Must(time.ParseDuration(cmp.Or(text, "0"))) }

// list splits "a,b".
func list(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
}
