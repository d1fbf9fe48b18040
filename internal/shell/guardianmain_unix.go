//go:build unix

package shell

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
)

// guardianName does not say rewindq, so that killing workers by name spares it.
const guardianName = "job-guardian"

// A message to the guardian is a line: one of these kinds, a shell's id and its mark.
const (
	watchMessage  = '+'
	forgetMessage = '-'
	messageFormat = "%c %d %d\n"
)

// initialMessagesFD holds the messages from before the guardian's start. Later ones come on stdin.
const initialMessagesFD = 3

func appendMessage(messages []byte, kind byte, id treeID) []byte {
	return fmt.Appendf(messages, messageFormat, kind, id.shell, id.mark)
}

// The guardian is the worker's own program under another name. Taking over here
// means that no program which runs commands can forget to provide one.
func init() {
	if !slices.Equal(os.Args, []string{guardianName}) {
		return
	}
	// A service manager signals every process, and the commands may outlast that.
	signal.Ignore(syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	watched := readMessages(io.MultiReader(os.NewFile(initialMessagesFD, "initial messages"), os.Stdin))
	killTrees(newTrees(watched)...)
	syscall.Exit(0) // This frees the lock. Under the race detector, os.Exit would sleep first.
}

// readMessages returns the trees that are watched when the worker closes the pipe or dies.
func readMessages(messages io.Reader) map[treeID]bool {
	watched := map[treeID]bool{}
	for lines := bufio.NewScanner(messages); lines.Scan(); {
		var kind rune
		var id treeID
		_, err := fmt.Sscanf(lines.Text()+"\n", messageFormat, &kind, &id.shell, &id.mark)
		switch {
		case err != nil || id.shell <= 1: // To kill(2), 0 and 1 would mean far more than one group.
		case kind == watchMessage:
			watched[id] = true
		case kind == forgetMessage:
			delete(watched, id)
		}
	}
	return watched
}
