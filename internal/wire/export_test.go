package wire

// A Code is an entry of the table of errors.
type Code struct {
	Name   string
	Status int
	Err    error
}

// Codes returns that table.
func Codes() (all []Code) {
	for _, c := range codes {
		all = append(all, Code{c.code, c.status, c.err})
	}
	return all
}

// Waiting is the number of writes that wait for the request in flight.
func (c *Client) Waiting() int { return c.merger.len() }

// ActAsOverTCP gives the client the timeouts of [NewRemoteClient].
func (c *Client) ActAsOverTCP() { c.overTCP = true }
