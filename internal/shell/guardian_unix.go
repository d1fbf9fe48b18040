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

// restartPause keeps a guardian that dies at once from being restarted in a tight loop.
const restartPause = 20 * time.Millisecond

// A guardian keeps a second process running that kills the commands if the worker
// dies. That process shares the worker's lock, so their jobs cannot run again sooner.
type guardian struct {
	lock *os.File // nil in a rerun

	mu     sync.Mutex
	trees  map[treeID]bool
	stdin  *os.File      // the process's stdin; nil while there is no process
	exited chan struct{} // closed when the process has exited
	closed bool
}

// watch returns nil once the tree is sure to die with the worker.
func (g *guardian) watch(id treeID) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return errClosed
	}
	g.trees[id] = true
	if g.send(watchMessage, id) {
		return nil
	}
	return g.startProcess()
}

func (g *guardian) forget(id treeID) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.trees, id)
	g.send(forgetMessage, id)
}

// send reports whether a process was there to take the message. The caller holds g.mu.
func (g *guardian) send(kind byte, id treeID) bool {
	if g.stdin == nil {
		return false
	}
	if _, err := g.stdin.Write(appendMessage(nil, kind, id)); err != nil {
		g.closeStdin()
	}
	return g.stdin != nil
}

func (g *guardian) closeStdin() {
	g.stdin.Close()
	g.stdin = nil
}

// startProcess starts a process that knows of every tree. The caller holds g.mu.
func (g *guardian) startProcess() error {
	program, err := ownProgram()
	if err != nil {
		return fmt.Errorf("find the guardian's program: %w", err)
	}
	// In a file, these messages are all there even if the worker dies right after the start.
	var initial []byte
	for id := range g.trees {
		initial = appendMessage(initial, watchMessage, id)
	}
	initialFile, err := fileHolding(initial)
	if err != nil {
		return err
	}
	defer initialFile.Close()
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	defer reader.Close()
	cmd := &exec.Cmd{
		Path: program, Args: []string{guardianName}, Dir: "/", Stdin: reader,
		ExtraFiles:  []*os.File{initialFile, g.lock},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := cmd.Start(); err != nil {
		writer.Close()
		return fmt.Errorf("start the guardian process: %w", err)
	}
	exited := make(chan struct{})
	g.stdin = writer
	g.exited = exited
	go func() {
		ticks := time.Tick(restartPause) // Begun now, it does not delay replacing a process that lived longer.
		_ = cmd.Wait()
		close(exited)
		for range ticks {
			if g.replace(writer) {
				return
			}
		}
	}()
	return nil
}

// replace starts a new process, if one is needed, after the one that read stdin has died.
// It returns false if that failed.
func (g *guardian) replace(stdin *os.File) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.stdin == stdin {
		g.closeStdin()
	}
	return g.closed || g.stdin != nil || len(g.trees) == 0 || g.startProcess() == nil
}

// close kills the trees that are left, through the process if there is one. Holding g.mu
// meanwhile keeps their shells from being reaped.
func (g *guardian) close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed = true
	if g.stdin == nil {
		killed := make(chan struct{})
		g.exited = killed
		trees := newTrees(g.trees)
		go func() {
			defer close(killed)
			killTrees(trees...)
		}()
	} else {
		g.closeStdin()
	}
	select {
	case <-g.exited:
	case <-time.After(KillDelay):
	}
}
