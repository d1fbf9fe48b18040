package wire

import (
	"io"
	"net/http"
	"time"
)

const (
	// ClientTimeout is how long a client may take over each stride of a body.
	ClientTimeout = 10 * time.Second
	// StrideBytes is the size of a stride.
	StrideBytes = 32 << 10
)

// PaceBody returns a body whose reads fail once they have waited for timeout within one
// stride. The time between reads does not count, since the server may make a request wait.
func PaceBody(w http.ResponseWriter, body io.ReadCloser, timeout time.Duration) io.ReadCloser {
	return &pacedBody{ReadCloser: body, control: http.NewResponseController(w), timeout: timeout}
}

type pacedBody struct {
	io.ReadCloser
	control         *http.ResponseController
	timeout, waited time.Duration
	inStride        int
}

// Read ignores a deadline that cannot be set: the connection has failed, or there is none.
func (b *pacedBody) Read(p []byte) (int, error) {
	began := time.Now()
	_ = b.control.SetReadDeadline(began.Add(b.timeout - b.waited))
	n, err := b.ReadCloser.Read(p)
	b.inStride += n
	b.waited += time.Since(began)
	if err == io.EOF {
		_ = b.control.SetReadDeadline(time.Time{})
	}
	if err == io.EOF || b.inStride >= StrideBytes {
		b.inStride, b.waited = 0, 0
	}
	return n, err
}
