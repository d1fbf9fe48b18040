package cluster

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/nats-io/nats.go/jetstream"
)

// One fetch brings at most this much.
const (
	fetchMessages = 4096
	fetchBytes    = 4 << 20
)

var errSkipped = errors.New("the stream has later messages, but not the next")

// fetch returns messages in a row, from the one numbered first, and whether more follow.
// Any replica may answer, so the newest can be missing. It needs no consumer, which
// would be one more thing to die with a NATS server.
func (s *stream) fetch(ctx context.Context, first int64, most int) (messages [][]byte, more bool, _ error) {
	inbox, err := s.conn.SubscribeSync(s.conn.NewInbox())
	if err != nil {
		return nil, false, err
	}
	defer func() { _ = inbox.Unsubscribe() }() // It fails only if the connection is closed.
	request := fmt.Appendf(nil, `{"seq":%d,"batch":%d,"max_bytes":%d}`, first, most, fetchBytes)
	if err := s.conn.PublishRequest(jetstream.DefaultAPIPrefix+"DIRECT.GET."+s.name(), inbox.Subject, request); err != nil {
		return nil, false, err
	}
	for {
		limited, cancel := context.WithTimeout(ctx, replyLimit)
		reply, err := inbox.NextMsgWithContext(limited)
		cancel()
		if err == nil {
			switch status := reply.Header.Get("Status"); {
			case status == "204" || status == "404": // The end of the batch, or nothing there.
				return messages, status == "204" && reply.Header.Get("Nats-Num-Pending") != "0", nil
			case status != "":
				err = fmt.Errorf("NATS answers %s %s", status, reply.Header.Get("Description"))
			case reply.Header.Get(jetstream.SequenceHeader) != strconv.FormatInt(first+int64(len(messages)), 10):
				err = errSkipped
			}
		}
		switch {
		case err == nil:
			messages = append(messages, reply.Data)
		case len(messages) > 0:
			return messages, true, nil
		default:
			return nil, false, err
		}
	}
}
