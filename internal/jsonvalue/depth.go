package jsonvalue

import (
	"fmt"
	"strings"
)

// MaxDepth is how deep a stored value may be nested.
const MaxDepth = 200

// ErrTooDeep completes a sentence that begins like "the payload is".
var ErrTooDeep = fmt.Errorf("nested too deep; the limit is %d levels", MaxDepth)

// IsTooDeep reports whether a JSON library gave up at its own limit, which is far
// past ours. Neither of them has a sentinel for that.
func IsTooDeep(err error) bool {
	return err != nil && strings.Contains(err.Error(), "exceeded max depth")
}
