package localnats

import (
	"fmt"
	"strings"
	"sync"
)

// An errorLog keeps a NATS server's fatal errors, which it reports in no other way.
type errorLog struct {
	mu    sync.Mutex
	lines []string
}

func (l *errorLog) Fatalf(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines = append(l.lines, fmt.Sprintf(format, args...))
}

func (l *errorLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Join(l.lines, "; ")
}

func (*errorLog) Errorf(string, ...any)  {}
func (*errorLog) Warnf(string, ...any)   {}
func (*errorLog) Noticef(string, ...any) {}
func (*errorLog) Debugf(string, ...any)  {}
func (*errorLog) Tracef(string, ...any)  {}
