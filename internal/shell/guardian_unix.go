//go:build unix

package shell

import (
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// restartPause keeps a guardian that cannot live from being started in a tight loop.
const restartPause = 20 * time.Millisecond

// A guardian keeps a second process running that kills the commands if the worker
// dies. That process shares the worker's lock, so their jobs cannot run again sooner.
type guardian struct {
	lock *os.File // nil in a rerun

	mu     sync.Mutex
	groups map[group]bool
	orders *os.File      // the process's stdin; nil while there is no process
	exited chan struct{} // closed when the process has
	closed bool
}

// watch returns nil once the group is sure to die with the worker.
func (g *guardian) watch(id group) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return errClosed
	}
	g.groups[id] = true
	if g.send(watchOrder, id) {
		return nil
	}
	return g.startProcess()
}

func (g *guardian) forget(id group) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.groups, id)
	g.send(forgetOrder, id)
}

// send reports whether a process was there to take the order. The caller holds g.mu.
func (g *guardian) send(order byte, id group) bool {
	if g.orders == nil {
		return false
	}
	if _, err := g.orders.Write(appendOrder(nil, order, id)); err != nil {
		g.hangUp()
	}
	return g.orders != nil
}

func (g *guardian) hangUp() {
	g.orders.Close()
	g.orders = nil
}

// startProcess starts a process that knows of every group. The caller holds g.mu.
func (g *guardian) startProcess() error {
	program, err := ownProgram()
	if err != nil {
		return fmt.Errorf("find the guardian's program: %w", err)
	}
	// In a file, these orders are all there even if the worker dies right after the start.
	var standing []byte
	for id := range g.groups {
		standing = appendOrder(standing, watchOrder, id)
	}
	standingOrders, err := fileHolding(standing)
	if err != nil {
		return err
	}
	defer standingOrders.Close()
	outlet, inlet, err := os.Pipe()
	if err != nil {
		return err
	}
	defer outlet.Close()
	cmd := &exec.Cmd{
		Path: program, Args: []string{guardianName}, Dir: "/", Stdin: outlet,
		ExtraFiles:  []*os.File{standingOrders, g.lock},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := cmd.Start(); err != nil {
		inlet.Close()
		return fmt.Errorf("start the guardian process: %w", err)
	}
	exited := make(chan struct{})
	g.orders, g.exited = inlet, exited
	go func() {
		ticks := time.Tick(restartPause) // Begun now, it does not delay replacing a process that lived longer.
		_ = cmd.Wait()
		close(exited)
		for range ticks {
			if g.replace(inlet) {
				return
			}
		}
	}()
	return nil
}

// replace reports whether all is well again after the death of the process that read orders.
func (g *guardian) replace(orders *os.File) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.orders == orders {
		g.hangUp()
	}
	return g.closed || g.orders != nil || len(g.groups) == 0 || g.startProcess() == nil
}

// close has the process kill the groups that are left. Holding g.mu meanwhile keeps
// their leaders from being reaped.
func (g *guardian) close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed = true
	if g.orders == nil {
		for id := range g.groups {
			id.signal(syscall.SIGKILL)
		}
		return
	}
	g.hangUp()
	select {
	case <-g.exited:
	case <-time.After(KillDelay):
	}
}
