package parquet

import (
	"bytes"
	"context"
	"math"
	"sync"

	pq "github.com/apache/arrow-go/v18/parquet"

	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/stats"
)

// sampledGroups is how many dictionary page headers are read for one column's statistics.
const sampledGroups = 3

// columnFacts is what has been derived about a column, when first asked for.
type columnFacts struct {
	spansOnce, summaryOnce, buffersOnce sync.Once
	buffers                             []leafBuffers
	spans                               []span // one per row group
	summary                             stats.Column
}

// span is a column within a row group.
type span struct {
	node  *node  // nil if the file lacks the column, or has it twice
	chunk *chunk // nil unless the node is a leaf
	// Range is as written, so the maximum of floats may leave out NaN.
	stats.Range
}

func (t *table) Range(split, column int) stats.Range {
	return t.sound(t.spans(column)[t.splits[split].group].Range, column)
}

func (t *table) sound(r stats.Range, column int) stats.Range {
	if t.schema[column].Type.IsFloating() {
		r.Max = nil
	}
	return r
}

func (t *table) ColumnStats(column int) stats.Column {
	facts := t.columns[column]
	facts.summaryOnce.Do(func() { facts.summary = t.summarize(column) })
	return facts.summary
}

func (t *table) spans(column int) []span {
	facts := t.columns[column]
	facts.spansOnce.Do(func() {
		facts.spans = make([]span, len(t.groups))
		var b boundReader
		for i, group := range t.groups {
			if l := t.files[group.file].layout; l != b.layout {
				b = t.newBoundReader(l, column)
			}
			facts.spans[i] = b.span(group.rowGroup)
		}
	})
	return facts.spans
}

// boundReader decodes the bounds of one column in files of one layout.
type boundReader struct {
	layout     *layout
	node       *node
	convert    conversion
	unreadable bool           // then a scan of the file reports why
	raw        *vector.Vector // nil if the bounds are of no use
}

func (t *table) newBoundReader(l *layout, column int) boundReader {
	n, err := t.locate(l, column)
	b := boundReader{layout: l, node: n}
	if n != nil {
		b.convert, err = t.newConversion(l, n, t.schema[column].Type)
	}
	b.unreadable = err != nil
	if n == nil || b.unreadable || n.leafType == nil {
		return b
	}
	byteDecimal := b.node.leafType.Kind == types.KindDecimal && b.node.rawType() == types.Binary
	unordered := b.node.physical == pq.Types.Int96 || b.node.form != formNative && b.node.form != formTimeOfDay ||
		byteDecimal && (b.node.length == 0 || b.layout.misordersDecimals)
	if !unordered && !b.convert.reorders {
		b.raw = vector.New(b.node.rawType())
	}
	return b
}

func (b *boundReader) span(group *rowGroup) span {
	s := span{node: b.node}
	if b.unreadable {
		return s
	}
	if b.node == nil || b.node.blank {
		s.AllNull = true
		return s
	}
	s.NoNulls = b.node.def == 0
	if b.node.leafType == nil {
		return s
	}
	s.chunk = &group.chunks[b.node.leaf]
	s.AllNull = !s.NoNulls && s.chunk.nulls == group.rows
	s.NoNulls = s.NoNulls || s.chunk.nulls == 0
	if b.raw == nil || s.AllNull || s.chunk.legacyOrder && (b.node.unsigned || b.raw.Type == types.Binary) {
		return s
	}
	low, lowErr := b.decode(s.chunk.min)
	high, highErr := b.decode(s.chunk.max)
	// Some writers let a NaN into one bound, which spoils the other too.
	if lowErr == nil && highErr == nil && !isNaN(low) && !isNaN(high) && (high == nil || vector.CompareValues(low, high) <= 0) {
		s.Min, s.Max = low, high
	}
	return s
}

func (b *boundReader) decode(bound []byte) (value any, err error) {
	defer catch(&err)
	b.raw.Reset()
	switch width := b.raw.Type.Width(); {
	case bound == nil:
		return nil, nil
	case b.raw.Type == types.Boolean && len(bound) == width:
		vector.Append(b.raw, !bytes.Equal(bound, []byte{0}))
	case width > 0 && len(bound) == width:
		b.raw.Data, b.raw.Len = append(b.raw.Data, bound...), 1
	case width == 0 && (b.node.leafType.Storage() == types.StoreBytes || len(bound) == b.node.length):
		b.raw.AppendBytes(bound)
	default:
		return nil, nil
	}
	return b.convert.apply(b.raw).Value(0), nil
}

func isNaN(value any) bool {
	switch f := value.(type) {
	case float32:
		return math.IsNaN(float64(f))
	case float64:
		return math.IsNaN(f)
	}
	return false
}

func (t *table) summarize(column int) stats.Column {
	if t.rows == 0 {
		return stats.Column{}
	}
	spans := t.spans(column)
	whole := union(spans)
	summary := stats.Column{Range: t.sound(whole, column)}
	for i, s := range spans {
		if s.AllNull {
			summary.Nulls += float64(t.groups[i].rows)
		} else if s.chunk != nil {
			summary.Nulls += float64(min(max(s.chunk.nulls, 0), t.groups[i].rows))
		}
	}
	present := float64(t.rows) - summary.Nulls
	summary.Nulls /= float64(t.rows)
	summary.Width = t.meanWidth(column, spans)
	summary.Distinct = min(t.distinct(spans, whole), present)
	return summary
}

func union(spans []span) stats.Range {
	whole := stats.Range{NoNulls: true, AllNull: true}
	for _, s := range spans {
		whole = whole.Union(s.Range)
	}
	return whole
}

// sample returns a few row groups, evenly spread, in which the column has values.
func sample(spans []span) []int {
	var filled, chosen []int
	for i, s := range spans {
		if !s.AllNull && s.node != nil {
			filled = append(filled, i)
		}
	}
	n := min(sampledGroups, len(filled))
	for i := range n {
		chosen = append(chosen, filled[i*len(filled)/n])
	}
	return chosen
}

// dictionaryHeader returns the zero header unless the chunk has a dictionary that can be read.
func (t *table) dictionaryHeader(group int, c *chunk) pageHeader {
	if c == nil || !c.hasDictionary {
		return pageHeader{}
	}
	dictionary, _ := t.firstPages(t.groups[group].file, c)
	return dictionary
}

// firstPages returns the headers of a chunk's dictionary and first other page.
// One that is missing is zero, and so are both after damage, which a scan reports.
func (t *table) firstPages(file int, c *chunk) (dictionary, data pageHeader) {
	if t.remote != nil {
		return dictionary, data // not worth a request
	}
	w := fileView{ctx: context.Background(), file: t.files[file]} // a table outlives the statement that opened it
	defer func() { _ = w.close() }()
	defer catch(new(error))
	first := w.header(c.start, c)
	if first.kind != dictionaryPage {
		return pageHeader{}, first
	}
	return first, w.header(first.end(), c)
}

func (t *table) meanWidth(column int, spans []span) float64 {
	if width := t.schema[column].Type.Width(); width > 0 {
		return float64(width)
	}
	var size, rows float64
	for _, i := range sample(spans) {
		from, to := spans[i].node.leafRange()
		for leaf := from; leaf < to; leaf++ {
			c := &t.groups[i].chunks[leaf]
			// A PLAIN string has a length of four bytes, as one in memory has an offset.
			stored := float64(max(c.rawSize, c.values*int64(t.files[t.groups[i].file].layout.leaves[leaf].leafType.Width())))
			if header := t.dictionaryHeader(i, c); header.values > 0 {
				stored = max(stored, float64(header.rawSize)/float64(header.values)*float64(c.values-max(c.nulls, 0)))
			}
			size += stored
		}
		rows += float64(t.groups[i].rows)
	}
	if rows == 0 {
		return 0
	}
	return max(size/rows, stats.OffsetWidth)
}

// distinct estimates the number of values from that within row groups. A group
// that has a share of all values has the least or the greatest one with that
// chance, so the share is read off how many groups reach the column's bounds.
func (t *table) distinct(spans []span, whole stats.Range) float64 {
	var perGroup float64
	for _, i := range sample(spans) {
		count := t.groupDistinct(i, spans[i].chunk)
		if count <= 0 {
			return 0
		}
		perGroup = max(perGroup, float64(count))
	}
	var groups, atMin, atMax float64
	for _, s := range spans {
		if !s.AllNull {
			groups++
			atMin += float64(vector.Bit(whole.Min == nil || vector.CompareValues(s.Min, whole.Min) == 0))
			atMax += float64(vector.Bit(whole.Max == nil || vector.CompareValues(s.Max, whole.Max) == 0))
		}
	}
	estimate := math.Round(perGroup * groups / max(min(atMin, atMax), 1))
	low, isLow := vector.AsInt64(whole.Min)
	if high, isHigh := vector.AsInt64(whole.Max); isLow && isHigh {
		estimate = min(estimate, float64(uint64(high-low))+1)
	}
	return estimate
}

func (t *table) groupDistinct(group int, c *chunk) int64 {
	switch {
	case c == nil || c.hasOtherPages:
		return 0
	case c.distinct > 0:
		return c.distinct
	}
	// Not every writer says that it gave the dictionary up.
	if header := t.dictionaryHeader(group, c); header.rawSize < fullDictionary {
		return int64(header.values)
	}
	return 0
}
