package parquet

import (
	"context"
	"errors"
	"hash/crc32"
	"math"
	"sync"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"

	"github.com/gsql/gsql/internal/storage/store"
)

// The kinds of pages.
const (
	dataPage       = 0
	dictionaryPage = 2
	dataPageV2     = 3
)

const (
	// headerGuess is read where a page header starts. Few are longer.
	headerGuess = 1 << 10
	// readAhead is the size up to which the rest of a chunk is read in one go.
	readAhead = 16 << 10

	badPage damage = "a page header is malformed"
)

type pageHeader struct {
	kind          int
	start         int64 // of the body
	size, rawSize int
	checksum      uint32
	hasChecksum   bool

	values                   int // NULLs included
	encoding                 pq.Encoding
	repEncoding, defEncoding pq.Encoding // version 1
	repSize, defSize         int         // version 2, where levels are not compressed
	uncompressed             bool        // version 2
}

func (h *pageHeader) end() int64 { return h.start + int64(h.size) }

// body returns what follows the levels of a page of version 2, and all of any other.
func (h *pageHeader) body(codec compress.Compression) body {
	levels := h.repSize + h.defSize
	b := body{h.start + int64(levels), h.size - levels, h.rawSize - levels, codec, h.hasChecksum}
	if h.uncompressed {
		b.codec = uncompressed
	}
	require(b.codec != uncompressed || b.size == b.rawSize, badPage)
	require(canExpand(b.codec, b.size, b.rawSize), badSize)
	return b
}

func readCount(t *thriftReader) int {
	n := t.Int()
	require(n >= 0 && n <= math.MaxInt32, badPage)
	return int(n)
}

// read reads the Thrift struct PageHeader.
func (h *pageHeader) read(t *thriftReader) {
	t.Struct(func(id int) {
		switch id {
		case 1:
			h.kind = readCount(t)
		case 2:
			h.rawSize = readCount(t)
		case 3:
			h.size = readCount(t)
		case 4:
			h.checksum, h.hasChecksum = uint32(t.Int()), true
		case 5:
			t.Struct(func(id int) { h.readDataField(t, id) })
		case 7: // a dictionary's header starts like that of a data page
			t.Struct(func(id int) {
				if id <= 2 {
					h.readDataField(t, id)
				}
			})
		case 8:
			t.Struct(func(id int) { h.readDataV2Field(t, id) })
		}
	})
}

func (h *pageHeader) readDataField(t *thriftReader, id int) {
	switch id {
	case 1:
		h.values = readCount(t)
	case 2:
		h.encoding = pq.Encoding(t.Int())
	case 3:
		h.defEncoding = pq.Encoding(t.Int())
	case 4:
		h.repEncoding = pq.Encoding(t.Int())
	}
}

func (h *pageHeader) readDataV2Field(t *thriftReader, id int) {
	switch id {
	case 1:
		h.values = readCount(t)
	case 4:
		h.encoding = pq.Encoding(t.Int())
	case 5:
		h.defSize = readCount(t)
	case 6:
		h.repSize = readCount(t)
	case 7:
		h.uncompressed = !t.Bool()
	}
}

// parse returns the length of the header that data starts with. The error is cutOff if it is longer than data.
func (h *pageHeader) parse(data []byte) (length int, err error) {
	defer catch(&err)
	t := newThriftReader(data)
	h.read(&t)
	return t.At, nil
}

// fileView is a reader's buffer on a file. All its columns share it, since what
// is read is decompressed at once.
type fileView struct {
	ctx     context.Context // of the split; the handle is of use until it ends
	file    *file
	handle  store.Reader  // opened when first needed
	fetched *fetchedGroup // of the split, or nil
	start   int64
	data    []byte

	columns int // the leaves that are read
}

func (w *fileView) close() error {
	handle := w.handle
	w.handle, w.data = nil, w.data[:0]
	if handle == nil {
		return nil
	}
	return handle.Close()
}

// bytes is read for the decoders.
func (w *fileView) bytes(start int64, n int, c *chunk) []byte {
	data, err := w.read(start, n, c)
	must(err)
	return data
}

// read returns at least n bytes of the chunk from start on, with padding. They are valid until the next call.
func (w *fileView) read(start int64, n int, c *chunk) ([]byte, error) {
	if start >= w.start && start+int64(n) <= w.start+int64(len(w.data)) {
		return w.data[start-w.start:], nil
	}
	if w.handle == nil {
		handle, err := w.file.stored.Open(w.ctx)
		if err != nil {
			return nil, err
		}
		w.handle = handle
	}
	size := int64(n) + headerGuess
	if rest := c.start + c.size - start; rest <= size+readAhead {
		size = max(rest, int64(n))
	}
	data := reuse(w.data, int(size))
	w.data = data[:0]
	if _, err := w.ReadAt(data, start); err != nil {
		return nil, err
	}
	w.start, w.data = start, data
	return data, nil
}

// header reads the header of the chunk's page at start.
func (w *fileView) header(start int64, c *chunk) pageHeader {
	// parquet-mr before 1.2.9 left the dictionary's header out of a chunk's sizes.
	const slack = 100
	room := min(c.start+c.size+slack, w.file.size) - start
	require(start < c.start+c.size, "a column has fewer values than the footer says")
	for guess := int64(1); ; guess = max(4*guess, headerGuess) {
		var h pageHeader
		data := w.bytes(start, int(min(guess, room)), c)
		length, err := h.parse(data)
		if !errors.Is(err, cutOff) {
			must(err)
			h.start = start + int64(length)
			require(int64(length+h.size) <= room && int64(h.rawSize) <= max(c.rawSize, c.size)+slack, badPage)
			require(h.repSize+h.defSize <= min(h.size, h.rawSize), badPage)
			return h
		}
		require(guess < room, badPage)
	}
}

// verify holds a page against its checksum, before any of its values is used.
func (w *fileView) verify(h *pageHeader, c *chunk) {
	if !h.hasChecksum {
		return
	}
	const readStep = 256 << 10
	var sum uint32
	for done := 0; done < h.size; done += readStep {
		n := min(h.size-done, readStep)
		sum = crc32.Update(sum, crc32.IEEETable, w.bytes(h.start+int64(done), n, c)[:n])
	}
	require(sum == h.checksum, "a page does not match its checksum")
}

// spareBuffers passes buffers from one scan to the next, as fresh memory costs a fault per page.
var spareBuffers sync.Pool

// reuse is padded, starting from a spare buffer.
func reuse(buf []byte, n int) []byte {
	if buf == nil {
		if spare, ok := spareBuffers.Get().(*[]byte); ok {
			buf = *spare
		}
	}
	return padded(buf, n)
}

func release(buf []byte) {
	if buf != nil {
		spareBuffers.Put(&buf)
	}
}
