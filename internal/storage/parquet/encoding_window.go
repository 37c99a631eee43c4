package parquet

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/gsql/gsql/internal/value/vector"
)

// windowStep is how far a window decodes ahead: little enough for those of several columns to stay in the cache.
// That of one of fewColumns goes twice as far, which spares half the reads.
const windowStep, fewColumns = 64 << 10, 6

// pageSource produces a page piece by piece.
type pageSource interface {
	// Decode returns a buffer that ends with the page's bytes from position from up
	// to end, which is at least to unless they run out. Neither position ever decreases.
	// buf is the previous result, or empty at the start, and is reused. The result has padding.
	Decode(buf []byte, from, to int) (out []byte, end int, err error)
}

// appender appends the next piece of a page to dst, or nothing at its end.
type appender func(dst []byte) []byte

// Source returns the page as a pageSource.
func (a appender) Source() pageSource { return &appended{next: a} }

type appended struct {
	next appender
	done int
}

func (s *appended) Decode(buf []byte, from, to int) (out []byte, end int, err error) {
	for added := 1; s.done < to && added > 0; s.done += added {
		if keep := max(s.done-from, 0); keep < len(buf) {
			buf = buf[:copy(buf, buf[len(buf)-keep:])]
		}
		had := len(buf)
		buf = s.next(buf)
		added = len(buf) - had
	}
	return slices.Grow(buf, padding), s.done, nil
}

// unknownSize stands for the size of a page that ends where its pageSource does.
const unknownSize = math.MaxInt / 2

// window is the unread rest of a page, of which only the start may be in memory.
type window struct {
	Ready   input  // with padding
	Buffer  []byte // kept from page to page
	Doubled bool   // its step is twice the usual

	source    pageSource
	end, size int // the positions in the page where Ready and the page end
}

// Set starts on a page that is all in memory.
func (w *window) Set(page []byte) { w.Ready, w.end, w.size = page, 0, 0 }

// Stream starts on a page of size bytes.
func (w *window) Stream(source pageSource, size int) {
	*w = window{Buffer: w.Buffer[:0], Doubled: w.Doubled, source: source, size: size}
}

// Len returns the number of unread bytes.
func (w *window) Len() int { return len(w.Ready) + w.size - w.end }

// load passes skip bytes and makes need bytes ready, which goes beyond Ready.
func (w *window) load(skip, need int) {
	require(skip+need <= w.Len(), cutOff)
	from := w.end - len(w.Ready) + skip
	step := windowStep << vector.Bit(w.Doubled)
	to := min((from+need+step-1)/step*step, w.size)
	var err error
	w.Buffer, w.end, err = w.source.Decode(w.Buffer, from, to)
	must(err)
	require(w.end >= from+need, cutOff)
	w.Ready = w.Buffer[len(w.Buffer)-(w.end-from):]
}

// prepare makes n bytes ready, or all if fewer are left.
func (w *window) prepare(n int) {
	n = min(n, w.Len())
	if n > len(w.Ready) {
		w.load(0, n)
	}
}

// Take reads n bytes, which are valid until the next call.
func (w *window) Take(n int) []byte {
	if n > len(w.Ready) {
		w.load(0, n)
	}
	return w.Ready.Take(n)
}

// Skip passes n bytes.
func (w *window) Skip(n int) {
	if n > len(w.Ready) {
		w.load(n, 0)
	} else {
		w.Ready = w.Ready[n:]
	}
}

// Prefixed is Take for bytes that follow their 32-bit length.
func (w *window) Prefixed() []byte { return w.Take(int(binary.LittleEndian.Uint32(w.Take(4)))) }
