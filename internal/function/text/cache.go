package text

import "strings"

// cache keeps what one worker has prepared from the patterns that it met.
// A constant pattern costs one comparison per row.
type cache[T any] struct {
	prepare func(source string) (*T, error)
	known   map[string]cached[T]
	last    cached[T]
}

type cached[T any] struct {
	source   string
	prepared *T
}

const maxCached = 256

func newCache[T any](prepare func(source string) (*T, error)) *cache[T] {
	return &cache[T]{prepare: prepare, known: map[string]cached[T]{}}
}

func (c *cache[T]) get(source string) (*T, error) {
	if c.last.prepared != nil && source == c.last.source {
		return c.last.prepared, nil
	}
	entry, found := c.known[source]
	if !found {
		source = strings.Clone(source)
		prepared, err := c.prepare(source)
		if err != nil {
			return nil, err
		}
		if len(c.known) == maxCached {
			clear(c.known)
		}
		entry = cached[T]{source, prepared}
		c.known[source] = entry
	}
	c.last = entry
	return entry.prepared, nil
}
