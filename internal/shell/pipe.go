package shell

import (
	"io"
	"os"
	"sync/atomic"
)

// An outputPipe copies what a command writes to a destination that never fails.
type outputPipe struct {
	reader, writer *os.File
	destination    io.Writer
	size           atomic.Int64  // the bytes copied so far
	copied         chan struct{} // closed when the copying has stopped
	ended          bool          // the copying reached the pipe's end; read it after copied is closed
}

func newOutputPipe(destination io.Writer) (*outputPipe, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &outputPipe{reader: reader, writer: writer, destination: destination, copied: make(chan struct{})}
	go func() {
		defer close(p.copied)
		// Hiding the file's WriteTo keeps the buffer small, for thousands of quiet commands.
		_, err := io.CopyBuffer(p, struct{ io.Reader }{reader}, make([]byte, 4<<10))
		p.ended = err == nil
	}()
	return p, nil
}

func (p *outputPipe) Write(data []byte) (int, error) {
	p.size.Add(int64(len(data)))
	return p.destination.Write(data)
}

// An output is a command's stdout and stderr.
type output struct{ stdout, stderr *outputPipe }

func newOutput(stdout, stderr io.Writer) (*output, error) {
	first, err := newOutputPipe(stdout)
	if err != nil {
		return nil, err
	}
	second, err := newOutputPipe(stderr)
	if err != nil {
		closeAll(first.writer, first.reader)
		return nil, err
	}
	return &output{stdout: first, stderr: second}, nil
}

// finish copies what has been written so far, and nothing after that.
func (o *output) finish() {
	o.stdout.finish()
	o.stderr.finish()
}

func (o *output) close() { closeAll(o.stdout.reader, o.stderr.reader) }
