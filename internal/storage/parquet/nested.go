package parquet

import (
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

const badNesting damage = "the levels of a nested column do not agree"

// maxBatchElements bounds a batch of one leaf, since a few bytes of levels can stand for billions of NULLs.
const maxBatchElements = 1 << 26

// nestedState is what a cursor needs for a leaf inside a list, map or struct.
type nestedState struct {
	ahead, aheadBuffer   []uint32 // repetition levels decoded to find where a row ends
	repLevels, defLevels []uint32 // of the rows last read
	slotNulls            []bool
	allPresent           bool // every one of defLevels has a value
}

// readNested appends to out a value for each slot of the leaf in the n rows from start on, and keeps their levels.
func (c *cursor) readNested(out *vector.Vector, start int64, n int) {
	c.repLevels, c.defLevels = c.repLevels[:0], c.defLevels[:0]
	c.allPresent = true
	if c.leaf.rep > 0 {
		c.passRows(start-c.row, func(reps []uint32) { c.skip(len(reps)) })
		c.passRows(int64(n), func(reps []uint32) {
			if len(c.repLevels)+len(reps) > maxBatchElements {
				must(sqlerr.ExceedLimitLength.New("An array or map in it has more than %d elements in one batch of rows.", maxBatchElements))
			}
			c.repLevels = append(c.repLevels, reps...)
			c.readSlots(out, len(reps))
		})
		return
	}
	c.repLevels = vector.Extended(c.repLevels, n)
	for row, end := start, start+int64(n); row < end; row = c.row {
		c.findPage(row)
		c.seek(row)
		count := min(int(end-row), c.left)
		c.readSlots(out, count)
		c.row += int64(count)
	}
}

// passRows moves a repeated column on by n rows. take gets their repetition
// levels in pieces, each within one page, and has to pass their values.
func (c *cursor) passRows(n int64, take func(reps []uint32)) {
	if n == 0 {
		return
	}
	c.row += n
	for started := false; c.left > 0 || c.unread > 0; started = true {
		if c.left == 0 {
			h := c.nextHeader()
			c.load(&h)
		}
		if len(c.ahead) == 0 {
			c.aheadBuffer = vector.Resized(c.aheadBuffer[:0], min(c.left, levelStep))
			c.ahead = c.aheadBuffer
			require(c.reps.Read(c.ahead) <= c.leaf.rep, badLevel)
		}
		require(started || c.ahead[0] == 0, badNesting)
		count := 0
		for ; count < len(c.ahead) && (n > 0 || c.ahead[count] > 0); count++ {
			n -= int64(vector.Bit(c.ahead[count] == 0))
		}
		if count > 0 {
			take(c.ahead[:count])
		}
		c.ahead = c.ahead[count:]
		if len(c.ahead) > 0 {
			return
		}
	}
	require(n == 0, "a column has fewer rows than the footer says")
}

// readSlots reads n definition levels of the current page, and their values.
func (c *cursor) readSlots(out *vector.Vector, n int) {
	c.left -= n
	had := len(c.defLevels)
	c.defLevels = vector.Extended(c.defLevels, had+n)
	defs := c.defLevels[had:]
	if c.leaf.def == 0 || c.defs.SkipRun(n, c.leaf.def) {
		fill(defs, n, c.leaf.def)
		out.AppendAll(c.values.read(n, nil, nil))
		return
	}
	require(c.defs.Read(defs) <= c.leaf.def, badLevel)
	c.slotNulls = vector.Resized(c.slotNulls[:0], n)
	slots, present := 0, 0
	for _, def := range defs {
		c.slotNulls[slots] = def < c.leaf.def
		slots += vector.Bit(def >= c.leaf.slot)
		present += vector.Bit(def == c.leaf.def)
	}
	c.allPresent = c.allPresent && present == n
	if present < slots {
		out.AppendAll(c.values.readSpread(present, c.slotNulls[:slots], nil))
	} else {
		out.AppendAll(c.values.read(present, nil, nil))
	}
}

// part assembles a value of a nested column from the leaves below it.
type part struct {
	node     *node
	children []*part // nil for a field that the file lacks
	// cursor reads a leaf. For any other part it is the one below whose levels give its shape.
	cursor *cursor
	// probe is read only for its levels, where the file has none of a struct's fields.
	probe *vector.Vector
	// assembler is set where the part is a struct that stores a VARIANT.
	assembler *assembler
}

// read fills the empty out with the part's values in the n rows from start on.
func (p *part) read(out *vector.Vector, start int64, n int) {
	if p.assembler == nil {
		p.readStored(out, start, n)
		return
	}
	p.assembler.stored.Reset()
	p.readStored(p.assembler.stored, start, n)
	p.assembler.assemble(out)
}

func (p *part) readStored(out *vector.Vector, start int64, n int) {
	if p.node.leafType != nil {
		p.cursor.readNested(out, start, n)
		return
	}
	if p.probe != nil {
		p.probe.Reset()
		p.cursor.readNested(p.probe, start, n)
	}
	for i, child := range p.children {
		if child != nil {
			child.read(out.Children[i], start, n)
		}
	}
	size := p.shape(out)
	for i, child := range out.Children {
		if p.children[i] == nil {
			child.AppendNulls(size)
		}
		require(child.Len == size, badNesting)
		if p.node.kind == types.KindStruct {
			for row, null := range out.Nulls {
				require(!null || child.IsNull(row), badNesting)
			}
		}
	}
	require(p.node.kind != types.KindMap || !out.Children[0].HasNulls(), "a map has a NULL key")
}

// shape sets the length, NULLs and offsets of out, and returns the length that its children must have.
func (p *part) shape(out *vector.Vector) int {
	at, inner := p.node.levels, p.node.children[0].levels
	c := p.cursor
	defs, reps := c.defLevels, c.repLevels[:len(c.defLevels)]
	if p.node.kind == types.KindStruct && c.allPresent && c.leaf.rep == at.rep {
		out.Len = len(defs)
		return out.Len
	}
	// Each level writes the next value's entry, and only one that starts a value moves on.
	nulls, offsets := vector.Resized(out.Nulls, len(defs)+1), vector.Resized(out.Offsets, len(defs)+1)
	values, elements := 0, 0
	for i, def := range defs {
		nulls[values], offsets[values] = def < at.def, uint32(elements)
		values += vector.Bit(reps[i] <= at.rep) & vector.Bit(def >= at.slot)
		elements += vector.Bit(reps[i] <= inner.rep) & vector.Bit(def >= inner.slot)
	}
	offsets[values] = uint32(elements)
	out.Len, out.Nulls, out.Offsets = values, nulls[:values], offsets[:values+1]
	if p.node.kind == types.KindStruct {
		out.Offsets = offsets[:0]
	}
	out.DropUnusedNulls()
	return elements
}
