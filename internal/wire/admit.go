package wire

import (
	"bytes"
	"io"
	"math"
	"net/http"

	"github.com/rewindq/rewindq/internal/limits"
)

// tinyBody takes about as much memory as its connection, and needs no budget. Every long poll is that small.
const tinyBody = 4 << 10

// Admit waits until budgets has room for the request's body, and returns a decoder for it.
// The caller calls [Decoder.Release] once it no longer needs what was decoded.
func Admit(w http.ResponseWriter, r *http.Request, budgets *limits.Budgets) (*Decoder, error) {
	d := &Decoder{exchange: r.URL.Path == prefix+exchangeName, length: r.ContentLength, release: func() {}}
	body := r.Body
	if d.length < 0 || d.length > tinyBody { // A sender that is frozen must not keep its room.
		body = PaceBody(w, body, ClientTimeout)
	}
	d.body.source = http.MaxBytesReader(w, body, maxBody)
	// An unread body would hold up the others on its HTTP/2 connection, and one of them may have the room.
	multiplexed := r.ProtoMajor > 1
	if d.length < 0 || multiplexed && d.length <= smallBody {
		if err := d.readAhead(); err != nil {
			return nil, err
		}
	}
	var err error
	switch budget := d.budgetIn(budgets); {
	case budget == nil:
	case multiplexed && d.length > smallBody:
		d.release, err = budget.TakeNow(d.length)
	default:
		d.release, err = budget.Take(r.Context(), d.length)
	}
	return d, err
}

// readAhead reads a small body whole, and learns its length. A longer one counts as endless.
func (d *Decoder) readAhead() error {
	source := d.body.source
	start, err := io.ReadAll(io.LimitReader(&d.body, smallBody+1))
	d.body = meter{source: io.MultiReader(bytes.NewReader(start), source)}
	d.length = int64(len(start))
	if d.length > smallBody {
		d.length = math.MaxInt64
	}
	return err
}

// budgetIn returns nil for a body that never waits.
func (d *Decoder) budgetIn(budgets *limits.Budgets) *limits.Budget {
	switch {
	case d.length > smallBody && d.exchange:
		return budgets.Exchanges
	case d.length > smallBody:
		return budgets.Large
	case d.length > tinyBody && !d.exchange:
		return budgets.Small
	}
	return nil
}

// Release gives the body's room to the next request. It can be called more than once.
func (d *Decoder) Release() { d.release() }
