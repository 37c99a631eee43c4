package parquet

import (
	"math/bits"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"

	"github.com/gsql/gsql/internal/format/parquet/encoding"
	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/internal/vector"
)

// levelStep bounds the levels that are decoded at once only to be skipped or counted.
const levelStep = 4096

// minStreamedBytes is about the size from which a page no longer stays in the cache.
const minStreamedBytes = 2 << 20

const badLevel encoding.Damage = "a level is out of range"

// cursor reads one leaf column. It only moves forward, and only when values
// are asked for, so pages without a wanted row are never read.
type cursor struct {
	leaf   *node
	window *window
	chunk  *chunk

	next       int64 // where the next page starts
	unread     int64 // the values in that page and all after it
	dictionary pageHeader

	row            int64 // the next row, within the row group
	left           int   // the values left in the current page, NULLs included
	page           []byte
	streamedLevels []byte
	reps, defs     encoding.Hybrid
	values         valueDecoder

	nulls  []byte // as booleans
	levels []uint32
	flatState
	nestedState
}

func newCursor(leaf *node, t *types.Type, convert conversion, w *window) *cursor {
	c := &cursor{leaf: leaf, window: w, values: newValueDecoder(leaf, t, convert)}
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
	c.dictionary, c.values.dictID = pageHeader{}, 0
}

// nextHeader passes the next data page without reading its body.
func (c *cursor) nextHeader() pageHeader {
	for {
		h := c.window.header(c.next, c.chunk)
		c.next = h.end()
		switch h.kind {
		case dictionaryPage:
			encoding.Check(c.dictionary.kind != dictionaryPage, "a column has two dictionaries")
			c.dictionary = h
		case dataPage, dataPageV2:
			encoding.Check(int64(h.values) <= c.unread, "a column has more values than the footer says")
			if c.unread -= int64(h.values); h.values > 0 {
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
		if c.left = h.values; row < c.row+int64(c.left) {
			c.load(&h)
		}
	}
}

func (c *cursor) load(h *pageHeader) {
	if usesDictionary(h.encoding) && c.values.dictID == 0 && c.dictionary.kind == dictionaryPage {
		c.page = c.window.body(c.page, &c.dictionary, c.chunk)
		c.values.setDictionary(c.page, &c.dictionary)
	}
	if c.left = h.values; c.streams(h) {
		c.loadStream(h)
		return
	}
	c.page = c.window.body(c.page, h, c.chunk)
	in := encoding.Input(c.page)
	if h.kind == dataPageV2 {
		c.reps = encoding.NewHybrid(in.Take(h.repSize), bits.Len32(c.leaf.rep))
		c.defs = encoding.NewHybrid(in.Take(h.defSize), bits.Len32(c.leaf.def))
	} else {
		c.reps = takeLevels(&in, h.repEncoding, h.values, c.leaf.rep)
		c.defs = takeLevels(&in, h.defEncoding, h.values, c.leaf.def)
	}
	c.values.setPage(in, h)
}

// streams reports whether a page is decompressed bit by bit as it is read.
// DuckDB writes pages of up to 100 MB, which no cache holds.
func (c *cursor) streams(h *pageHeader) bool {
	return h.rawSize >= minStreamedBytes && c.chunk.codec == compress.Codecs.Snappy && h.kind == dataPage &&
		h.encoding == pq.Encodings.Plain && c.leaf.physical != pq.Types.Boolean &&
		c.leaf.rep == 0 && (c.leaf.def == 0 || h.defEncoding == pq.Encodings.RLE)
}

func (c *cursor) loadStream(h *pageHeader) {
	c.values.encoded = false
	c.values.plain.stream(c.window.stored(h, c.chunk), h.rawSize)
	// The stream reads on in the window's buffer, so the window gets another.
	c.page, c.window.data = c.window.data, c.page[:0]
	if c.leaf.def > 0 {
		levels := c.values.plain.takeString()
		c.streamedLevels = encoding.Padded(c.streamedLevels, len(levels))
		copy(c.streamedLevels, levels)
		c.defs = encoding.NewHybrid(c.streamedLevels, bits.Len32(c.leaf.def))
	}
}

// takeLevels reads the levels of a page of version 1.
func takeLevels(in *encoding.Input, e pq.Encoding, count int, greatest uint32) encoding.Hybrid {
	switch {
	case greatest == 0:
		return encoding.Hybrid{}
	case e == pq.Encodings.BitPacked:
		return encoding.NewBitPacked(in, count, bits.Len32(greatest))
	}
	encoding.Check(e == pq.Encodings.RLE, badPage)
	return encoding.NewHybrid(in.Prefixed(), bits.Len32(greatest))
}

// readNulls reads n definition levels. It returns how many have a value and, unless all do, which do not.
func (c *cursor) readNulls(n int) (present int, nulls []bool) {
	c.left -= n
	if c.leaf.def == 0 || c.defs.SkipRun(n, c.leaf.def) {
		return n, nil
	}
	c.nulls = encoding.Padded(c.nulls, n)
	if c.leaf.def == 1 {
		present = c.defs.ReadBits(c.nulls, 1)
	} else {
		c.levels = vector.Resized(c.levels[:0], n)
		encoding.Check(c.defs.Read(c.levels) <= c.leaf.def, badLevel)
		for i, level := range c.levels {
			c.nulls[i] = byte(vector.Bit(level < c.leaf.def))
			present += 1 - int(c.nulls[i])
		}
	}
	if present == n {
		return n, nil
	}
	return present, vector.Values[bool](&vector.Vector{Data: c.nulls, Len: n})
}

// skip passes n values of the current page, NULLs included.
func (c *cursor) skip(n int) {
	for ; n > 0; n -= levelStep {
		present, _ := c.readNulls(min(n, levelStep))
		c.values.skip(present)
	}
}

// seek moves a column without repetition to row, which lies in the current page.
func (c *cursor) seek(row int64) {
	c.skip(int(row - c.row))
	c.row = row
}
