package dashboard

// An excerpt is as much of a list as a page shows.
type excerpt[T any] struct {
	Items []T
	More  int // left out
}

func firstOf[T any](all []T, limit int) excerpt[T] {
	n := min(len(all), limit)
	return excerpt[T]{all[:n], len(all) - n}
}

// Total counts the items shown and those left out.
func (e excerpt[T]) Total() int { return len(e.Items) + e.More }
