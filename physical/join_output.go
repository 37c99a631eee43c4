package physical

import (
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// pairBatch puts columns of both sides of a join next to each other. The build
// side's are never copied: they leave as dictionaries, with row numbers as codes.
type pairBatch struct {
	batch   vector.Batch
	columns []pairColumn
	mark    *vector.Vector
}

type pairColumn struct {
	probe, build int // its index in one side, and -1 in the other; in both for the mark
	own          *vector.Vector
	encoded      vector.Vector
	nulls        []bool
	codes        []uint32
}

func (r *joining) newPairBatch(columns []*expr.Column) *pairBatch {
	p := &pairBatch{batch: vector.Batch{Columns: make([]*vector.Vector, len(columns))}, mark: vector.New(types.Boolean)}
	probe, build := r.side(r.probe()).layout(), r.side(r.build).layout()
	p.columns = expr.Map(columns, func(c *expr.Column) pairColumn {
		column := pairColumn{probe: -1, build: -1, own: vector.New(c.Of)}
		if index, ok := probe[c]; ok {
			column.probe = index
		} else if index, ok := build[c]; ok {
			column.build = index
		}
		return column
	})
	return p
}

// marked sets the values of a mark join's own column.
func (p *pairBatch) marked(matched []bool) *pairBatch {
	p.mark.Resize(len(matched))
	copy(vector.Values[bool](p.mark), matched)
	return p
}

// fill returns the listed rows of b, or all if probeRows is nil, next to the
// listed rows of t. A side that is nil gives NULLs. padded says that row 0 is listed.
func (p *pairBatch) fill(b *vector.Batch, probeRows []uint32, t *joinTable, buildRows []uint32, padded bool) *vector.Batch {
	p.batch.Len = max(len(probeRows), len(buildRows))
	if probeRows == nil && b != nil {
		p.batch.Len = b.Len
	}
	for i := range p.columns {
		c := &p.columns[i]
		p.batch.Columns[i] = c.own
		switch {
		case c.probe >= 0 && b != nil && probeRows == nil:
			p.batch.Columns[i] = b.Columns[c.probe]
		case c.probe >= 0 && b != nil:
			c.own.Select(b.Columns[c.probe], probeRows)
		case c.build >= 0 && t != nil:
			p.batch.Columns[i] = c.encode(t, buildRows, padded)
		case c.probe < 0 && c.build < 0:
			p.batch.Columns[i] = p.mark
		default:
			c.own.Reset()
			c.own.AppendNulls(p.batch.Len)
		}
	}
	return &p.batch
}

func (c *pairColumn) encode(t *joinTable, rows []uint32, padded bool) *vector.Vector {
	source := t.rows.Columns[c.build]
	c.encoded = vector.Vector{Type: source.Type, Len: len(rows), Dict: source, DictID: t.dictIDs[c.build], Codes: rows}
	if form := t.narrowed[c.build].after(len(rows), source, t.limits); form != nil {
		c.codes = vector.Resized(c.codes, len(rows))
		codes, byRow := c.codes[:len(rows)], form.codes
		for i, row := range rows {
			codes[i] = uint32(byRow[row])
		}
		c.encoded.Dict = form.values
		c.encoded.DictID = form.id
		c.encoded.Codes = c.codes
	}
	if padded || t.hasNulls[c.build] {
		c.nulls = vector.Resized(c.nulls, len(rows))
		vector.GatherMarks(c.nulls, source.Nulls, rows)
		c.encoded.Nulls = c.nulls
	}
	return &c.encoded
}
