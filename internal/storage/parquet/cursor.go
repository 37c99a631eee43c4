package parquet

import (
	"math/bits"

	pq "github.com/apache/arrow-go/v18/parquet"

	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// levelStep bounds the levels that are decoded at once only to be skipped or counted.
const levelStep = 4096

// streamBuffer returns the bytes that hold a step of a streamed page in one of so many columns, and what is left of the step before.
func streamBuffer(columns int) int {
	return windowStep*(1+vector.Bit(columns <= fewColumns)) + windowStep/2
}

const badLevel damage = "a level is out of range"

// cursor reads one leaf column. It only moves forward, and only when values
// are asked for, so pages without a wanted row are never read.
type cursor struct {
	leaf  *node
	view  *fileView
	chunk *chunk

	next       int64 // where the next page starts
	unread     int64 // the values in that page and all after it
	dictionary pageHeader

	row                int64 // the next row, within the row group
	left               int   // the values left in the current page, NULLs included
	streams            pageStreams
	repBytes, defBytes []byte
	reps, defs         hybrid
	values             valueDecoder

	presence bitmap
	levels   []uint32
	flatState
	nestedState
}

func newCursor(leaf *node, t *types.Type, convert conversion, w *fileView) *cursor {
	c := &cursor{leaf: leaf, view: w, values: newValueDecoder(leaf, t, convert)}
	c.joined, c.spare = vector.New(t), vector.New(t)
	return c
}

// open prepares for reading a chunk from row on. A later part of the same chunk is read on from where c is.
func (c *cursor) open(ch *chunk, row int64) {
	if ch == c.chunk && row >= c.row {
		return
	}
	c.chunk, c.next, c.unread = ch, ch.start, ch.values
	c.row, c.left, c.ahead = 0, 0, nil
	c.dictionary = pageHeader{}
	c.values.dictID = 0
}

// rewind gives up the buffers, and goes back to the start of the chunk.
func (c *cursor) rewind() {
	release(c.values.page.Buffer)
	ch := c.chunk
	*c = *newCursor(c.leaf, c.joined.Type, c.values.convert, c.view)
	c.open(ch, 0)
}

// nextHeader passes the next data page without reading its body.
func (c *cursor) nextHeader() pageHeader {
	for {
		h := c.view.header(c.next, c.chunk)
		c.next = h.end()
		switch h.kind {
		case dictionaryPage:
			require(c.dictionary.kind != dictionaryPage, "a column has two dictionaries")
			c.dictionary = h
		case dataPage, dataPageV2:
			require(int64(h.values) <= c.unread, "a column has more values than the footer says")
			c.unread -= int64(h.values)
			if h.values > 0 {
				return h
			}
		}
	}
}

// findPage makes the current page of a column without repetition the one that holds row.
func (c *cursor) findPage(row int64) {
	for row >= c.row+int64(c.left) {
		c.row += int64(c.left)
		h := c.nextHeader()
		c.left = h.values
		if row < c.row+int64(c.left) {
			c.load(&h)
		}
	}
}

func (c *cursor) load(h *pageHeader) {
	if usesDictionary(h.encoding) && c.values.dictID == 0 && c.dictionary.kind == dictionaryPage && !c.leaf.blank {
		c.openBody(&c.dictionary)
		c.values.setDictionary(&c.dictionary)
	}
	c.left = h.values
	c.openBody(h)
	if h.kind == dataPageV2 {
		levels := input(c.view.bytes(h.start, h.repSize+h.defSize, c.chunk))
		c.reps = keepLevels(&c.repBytes, levels.Take(h.repSize), c.leaf.rep)
		c.defs = keepLevels(&c.defBytes, levels.Take(h.defSize), c.leaf.def)
	} else {
		c.reps = c.takeLevels(&c.repBytes, h.repEncoding, c.leaf.rep)
		c.defs = c.takeLevels(&c.defBytes, h.defEncoding, c.leaf.def)
	}
	c.values.setPage(h)
}

// openBody makes the body of a page the one that values are read from.
func (c *cursor) openBody(h *pageHeader) {
	c.view.verify(h, c.chunk)
	page, b := &c.values.page, h.body(c.chunk.codec)
	if source := c.streams.open(c.view, c.chunk, b); source != nil {
		page.Doubled = c.view.columns <= fewColumns
		page.Buffer = reuse(page.Buffer, streamBuffer(c.view.columns))
		page.Stream(source, b.rawSize)
		return
	}
	page.Buffer = reuse(page.Buffer, b.rawSize)
	if b.rawSize > 0 {
		decompress(page.Buffer, c.view.bytes(b.start, b.size, c.chunk)[:b.size], b.codec)
	}
	page.Set(page.Buffer)
}

// takeLevels reads the levels of a page of version 1.
func (c *cursor) takeLevels(buf *[]byte, e pq.Encoding, greatest uint32) hybrid {
	switch {
	case greatest == 0:
		return hybrid{}
	case e == pq.Encodings.BitPacked:
		return newBitPacked(&c.values.page, c.left, bits.Len32(greatest))
	}
	require(e == pq.Encodings.RLE, badPage)
	return keepLevels(buf, c.values.page.Prefixed(), greatest)
}

// keepLevels copies levels to buf, as the buffer that they lie in moves on.
func keepLevels(buf *[]byte, levels []byte, greatest uint32) hybrid {
	*buf = padded(*buf, len(levels))
	copy(*buf, levels)
	return newHybrid(*buf, bits.Len32(greatest))
}

// readPresence passes n definition levels and returns how many have a value.
// Unless all do, it leaves those of a column without repetition in c.presence.
func (c *cursor) readPresence(n int) (present int) {
	c.left -= n
	switch {
	case c.leaf.def == 0 || c.defs.SkipRun(n, c.leaf.def):
		return n
	case c.leaf.def == 1:
		return c.presence.Read(&c.defs, n)
	}
	c.levels = vector.Resized(c.levels[:0], n)
	require(c.defs.Read(c.levels) <= c.leaf.def, badLevel)
	return c.presence.Match(c.levels, c.leaf.def)
}

// skip passes n values of the current page, NULLs included.
func (c *cursor) skip(n int) {
	for ; n > 0; n -= levelStep {
		c.values.skip(c.readPresence(min(n, levelStep)))
	}
}

// seek moves a column without repetition to row, which lies in the current page.
func (c *cursor) seek(row int64) {
	c.skip(int(row - c.row))
	c.row = row
}
