package dashboard

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"strconv"

	"github.com/rewindq/rewindq/queue"
)

// A link is the address of a view. All views sit side by side, so that one
// relative address is right on every page and under every prefix.
type link struct {
	view  string // empty for the overview
	query url.Values
}

func (l link) String() string {
	if len(l.query) == 0 {
		return cmp.Or(l.view, "./")
	}
	return cmp.Or(l.view, "./") + "?" + l.query.Encode()
}

// With sets a parameter or, if value is empty, removes it.
func (l link) With(name, value string) link {
	if value == "" {
		return l.Without(name)
	}
	l = l.Without()
	l.query.Set(name, value)
	return l
}

// Without removes parameters.
func (l link) Without(names ...string) link {
	query := url.Values{}
	maps.Copy(query, l.query)
	for _, name := range names {
		query.Del(name)
	}
	return link{l.view, query}
}

// On takes the parameters to another view.
func (l link) On(view string) link { return link{view, l.query} }

// Bare is the view alone, for a form that supplies the parameters.
func (l link) Bare() link { return link{view: l.view} }

// Get returns a parameter.
func (l link) Get(name string) string { return l.query.Get(name) }

// Params are for the hidden fields of a form.
func (l link) Params() url.Values { return l.query }

// number reads a parameter that is a whole number, or 0 if it is absent.
func (l link) number(name string) (int64, error) {
	text := l.Get(name)
	if text == "" {
		return 0, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 0 {
		return 0, fmt.Errorf("%w: %s is %.40q; it must be a whole number", queue.ErrInvalid, name, text)
	}
	return n, nil
}
