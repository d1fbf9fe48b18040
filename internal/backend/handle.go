package backend

// A Handle is an open queue.
type Handle struct {
	Backend Backend
	Config  *Config
}

// A Holder is embedded in the public Queue, so that this module's packages can reach its handle while users cannot.
type Holder struct{ handle Handle }

func (h *Holder) held() *Handle { return &h.handle }

// HandleOf returns the handle of a *queue.Queue.
func HandleOf(q interface{ held() *Handle }) *Handle { return q.held() }

// New returns a queue.Queue whose calls go to b.
func New[Queue any, P interface {
	*Queue
	held() *Handle
}](b Backend, config *Config) P {
	q := P(new(Queue))
	*q.held() = Handle{b, config}
	return q
}
