package parquet

import (
	"slices"

	"github.com/gsql/gsql/internal/value/vector"
)

// flatState is what a cursor needs for a column that is in no list or map.
type flatState struct {
	shifted, indexes []uint32
	nulls            []byte         // as booleans
	joined, spare    *vector.Vector // for batches that cross pages
}

// read returns all or the listed ones of the n rows from start on. If rows is not nil, it is not empty.
func (c *cursor) read(start int64, n int, rows []uint32) *vector.Vector {
	c.joined.Reset()
	for done, wanted := 0, n; ; {
		first := done
		if rows != nil {
			first, wanted = int(rows[0]), int(rows[len(rows)-1])+1
		}
		c.findPage(start + int64(first))
		c.seek(max(c.row, start))
		from := int(c.row - start)
		done = min(wanted, from+c.left)
		var within []uint32
		if rows != nil {
			count, _ := slices.BinarySearch(rows, uint32(done))
			within, rows = c.shift(rows[:count], uint32(from)), rows[count:]
		}
		piece := c.readPiece(done-from, within)
		if done == wanted && c.joined.Len == 0 {
			return piece
		}
		c.join(piece)
		if done == wanted {
			return c.joined
		}
	}
}

func (c *cursor) shift(rows []uint32, by uint32) []uint32 {
	if by == 0 {
		return rows
	}
	c.shifted = vector.Resized(c.shifted[:0], len(rows))
	for i, row := range rows {
		c.shifted[i] = row - by
	}
	return c.shifted
}

// readPiece returns all or the listed ones of the next n rows, which lie in the current page.
func (c *cursor) readPiece(n int, rows []uint32) *vector.Vector {
	c.row += int64(n)
	present := c.readPresence(n)
	if len(rows) == n {
		rows = nil
	}
	switch {
	case present == n:
		return c.values.read(n, rows, nil)
	case rows == nil || c.values.encoded && present > 0 && sparseShare*len(rows) >= n:
		nulls := c.newNulls(n)
		c.presence.Unpack(c.nulls, 1)
		return c.values.readSpread(present, nulls, rows)
	}
	nulls := c.newNulls(len(rows))
	c.indexes = vector.Resized(c.indexes[:0], len(rows))
	if !c.presence.Rank(c.indexes, nulls, rows) {
		nulls = nil
	}
	return c.values.read(present, c.indexes, nulls)
}

func (c *cursor) newNulls(n int) []bool {
	c.nulls = padded(c.nulls, n)
	return vector.Values[bool](&vector.Vector{Data: c.nulls, Len: n})
}

// join appends a piece to c.joined, which stays encoded for as long as the pieces are.
func (c *cursor) join(piece *vector.Vector) {
	j := c.joined
	if piece.Dict != nil && (j.Len == 0 || j.Dict != nil) {
		j.Dict, j.DictID = piece.Dict, piece.DictID
		j.Codes = append(j.Codes, piece.Codes...)
		if j.HasNulls() || piece.HasNulls() {
			j.Nulls = vector.Extended(append(vector.Extended(j.Nulls, j.Len), piece.Nulls...), j.Len+piece.Len)
		}
		j.Len += piece.Len
		return
	}
	if j.Dict != nil {
		c.spare.Reset()
		c.spare.AppendAll(j)
		c.joined, c.spare = c.spare, j
	}
	c.joined.AppendAll(piece)
}
