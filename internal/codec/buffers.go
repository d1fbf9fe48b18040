package codec

import (
	"io"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// A buffer is a [bytes.Buffer] whose writes the compiler can inline.
type buffer []byte

func (b *buffer) Write(p []byte) (int, error) {
	*b = append(*b, p...)
	return len(p), nil
}

func (b *buffer) WriteByte(c byte) error {
	*b = append(*b, c)
	return nil
}

// An input is a [bytes.Reader] that can also lend its bytes.
type input struct {
	data []byte
	at   int
}

func (in *input) rest() []byte { return in.data[in.at:] }

// peek returns the next code, or at the end one that the msgpack decoder must deal with.
func (in *input) peek() byte {
	if in.at == len(in.data) {
		return msgpcode.Nil
	}
	return in.data[in.at]
}

func (in *input) take(n int) []byte {
	in.at += n
	return in.data[in.at-n : in.at]
}

func (in *input) Read(p []byte) (int, error) {
	if in.at == len(in.data) {
		return 0, io.EOF
	}
	n := copy(p, in.rest())
	in.at += n
	return n, nil
}

func (in *input) ReadByte() (byte, error) {
	if in.at == len(in.data) {
		return 0, io.EOF
	}
	return in.take(1)[0], nil
}

func (in *input) UnreadByte() error {
	in.at--
	return nil
}
