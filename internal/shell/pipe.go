package shell

import (
	"io"
	"os"
)

// An outputPipe carries what a command writes to a writer that never fails.
type outputPipe struct {
	inlet, outlet *os.File
	to            io.Writer
	copied        chan struct{}
}

func newOutputPipe(to io.Writer) (*outputPipe, error) {
	outlet, inlet, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &outputPipe{inlet: inlet, outlet: outlet, to: to, copied: make(chan struct{})}
	go func() {
		defer close(p.copied)
		// Hiding the file's WriteTo keeps the buffer small, for thousands of quiet commands.
		_, _ = io.CopyBuffer(to, struct{ io.Reader }{outlet}, make([]byte, 4<<10))
	}()
	return p, nil
}
