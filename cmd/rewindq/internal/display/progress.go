package display

import (
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
)

const (
	quickWork = 300 * time.Millisecond // ends before anything is drawn
	frame     = 100 * time.Millisecond
	unknown   = -1 // as a bar's total, makes it a spinner
)

// Progress shows on stderr, if that is a terminal, that long work is going on.
// It is a spinner until [Progress.Set] gives it a total.
type Progress struct {
	done, total atomic.Int64
	stop        chan struct{}
	drawing     sync.WaitGroup
}

// StartProgress shows progress until [Progress.Stop].
func StartProgress(label string) *Progress {
	p := &Progress{stop: make(chan struct{})}
	if ScreenOf(os.Stderr).Terminal {
		p.drawing.Go(func() { p.draw(escape(label)) })
	}
	return p
}

// Set says how much of the work is done. It is safe for concurrent use.
func (p *Progress) Set(done, total int64) {
	p.done.Store(done)
	p.total.Store(total)
}

// Stop erases the progress.
func (p *Progress) Stop() {
	close(p.stop)
	p.drawing.Wait()
}

// draw ignores errors: the work matters more than its picture.
func (p *Progress) draw(label string) {
	var bar *progressbar.ProgressBar
	shown := int64(0)
	erase := func() {
		if bar != nil {
			_ = bar.Clear()
		}
	}
	defer erase()
	for wait := quickWork; ; wait = frame {
		select {
		case <-p.stop:
			return
		case <-time.After(wait):
		}
		total, done := p.total.Load(), p.done.Load()
		if total <= 0 {
			total, done = unknown, 0
		}
		if total != shown {
			erase()
			bar, shown = newBar(label, total), total
		}
		_ = bar.Set64(min(done, max(total-1, 0))) // A full bar could not be erased.
		_ = bar.RenderBlank()
	}
}

func newBar(label string, total int64) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetDescription(label),
		progressbar.OptionSetWidth(30),
		progressbar.OptionSpinnerType(14),
		progressbar.OptionSetSpinnerChangeInterval(0), // or else it draws from a goroutine of its own
	)
}
