//go:build unix

package shell

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"
)

// guardianName does not say rewindq, so that killing workers by name spares it.
const guardianName = "job-guardian"

// An order to the guardian is a line: one of these, and a group's id.
const (
	watchOrder  = '+'
	forgetOrder = '-'
)

// standingOrdersFD holds the orders from before the guardian's start. Later ones come on stdin.
const standingOrdersFD = 3

func appendOrder(orders []byte, order byte, id group) []byte {
	return fmt.Appendf(orders, "%c%d\n", order, id)
}

// The guardian is the worker's own program under another name. Taking over here
// means that no program which runs commands can forget to provide one.
func init() {
	if !slices.Equal(os.Args, []string{guardianName}) {
		return
	}
	// A service manager signals every process, and the commands may outlast that.
	signal.Ignore(syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	groups := followOrders(io.MultiReader(os.NewFile(standingOrdersFD, "standing orders"), os.Stdin))
	for _, id := range groups {
		id.signal(syscall.SIGKILL)
	}
	awaitEnd(context.Background(), groups...)
	syscall.Exit(0) // This frees the lock. Under the race detector, os.Exit would sleep first.
}

// followOrders returns the groups that are watched when the worker hangs up or dies.
func followOrders(orders io.Reader) []group {
	watched := map[group]bool{}
	for lines := bufio.NewScanner(orders); lines.Scan(); {
		order := lines.Text()
		id, err := strconv.Atoi(order[min(1, len(order)):])
		switch {
		case err != nil || id <= 1: // To kill, 0 and 1 would mean far more than one group.
		case order[0] == watchOrder:
			watched[group(id)] = true
		case order[0] == forgetOrder:
			delete(watched, group(id))
		}
	}
	return slices.Collect(maps.Keys(watched))
}
