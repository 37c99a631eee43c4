package function

import "strings"

// maxCached bounds the memory of a cache whose column has many values.
const maxCached = 512

// Cache keeps what one worker has prepared from the patterns, zones or formats
// that it met. A text that repeats the last one costs one comparison.
type Cache[T any] struct {
	Prepare func(source string) (T, error)

	known map[string]*cached[T]
	last  *cached[T]
}

type cached[T any] struct {
	source   string
	prepared T
}

// Get returns what Prepare makes of source.
func (c *Cache[T]) Get(source string) (T, error) {
	if c.last != nil && source == c.last.source {
		return c.last.prepared, nil
	}
	entry := c.known[source]
	if entry == nil {
		source = strings.Clone(source)
		prepared, err := c.Prepare(source)
		if err != nil {
			return prepared, err
		}
		if c.known == nil || len(c.known) == maxCached {
			c.known = map[string]*cached[T]{}
		}
		entry = &cached[T]{source, prepared}
		c.known[source] = entry
	}
	c.last = entry
	return entry.prepared, nil
}

// NewCache returns an empty cache.
func NewCache[T any](prepare func(source string) (T, error)) *Cache[T] {
	return &Cache[T]{Prepare: prepare}
}
