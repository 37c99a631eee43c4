package parquet

import (
	pq "github.com/apache/arrow-go/v18/parquet"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// maxKeptEntries is the largest dictionary of fixed-width values that is handed
// on. Work done per entry of a larger one rarely pays within one row group.
const maxKeptEntries = 4096

// fullDictionary is the size at which most writers give a dictionary up.
const fullDictionary = 1 << 20

// sparseShare is how many codes can be unpacked in the time that it takes to fetch a single one.
const sparseShare = 8

// valueDecoder decodes the values of a page, which leave out the NULLs.
type valueDecoder struct {
	leaf    *node
	width   int // of a PLAIN value, with a byte per boolean; 0 if it varies
	convert conversion

	encoded   bool
	codes     hybrid
	page      window
	rewritten window  // the page as PLAIN, if it has a rarer encoding
	plain     *window // one of the two

	dict   *vector.Vector
	dictID uint64 // 0 until the chunk's dictionary is read

	unpacked, indexes, spread, picked []uint32
	view                              vector.Vector  // of the page
	offsets                           []uint32       // multiples of the width, for a view of byte arrays
	raw, decoded                      *vector.Vector // copies, before and after the conversion
	result                            *vector.Vector
}

func newValueDecoder(leaf *node, t *types.Type, convert conversion) valueDecoder {
	return valueDecoder{
		leaf: leaf, width: max(leaf.length, leaf.rawType().Width()), convert: convert,
		dict: vector.New(t), raw: vector.New(leaf.rawType()), decoded: vector.New(t), result: vector.New(t),
	}
}

func (d *valueDecoder) setDictionary(h *pageHeader) {
	require(h.encoding == pq.Encodings.Plain || h.encoding == pq.Encodings.PlainDict, badPage)
	d.setPlain(pq.Encodings.Plain, h.values)
	d.dict.Reset()
	size := h.rawSize
	if width := d.dict.Type.Width(); width > 0 {
		size = h.values * width
	}
	d.dict.Data = vector.Resized(d.dict.Data, min(size, fullDictionary))[:0]
	for left := h.values; left > 0; left -= levelStep {
		d.dict.AppendAll(d.convert.apply(d.readPlain(min(left, levelStep), nil, nil)))
	}
	d.dictID = vector.NewDictID()
}

func (d *valueDecoder) setPage(h *pageHeader) {
	d.encoded, d.plain = false, &d.page
	switch {
	case d.page.Len() == 0: // every value is NULL
	case usesDictionary(h.encoding):
		d.encoded, d.codes = true, newStreamedHybrid(&d.page, int(d.page.Take(1)[0]))
	default:
		d.setPlain(h.encoding, h.values)
	}
}

// setPlain makes d.plain the page's values, of which there are at most limit.
func (d *valueDecoder) setPlain(e pq.Encoding, limit int) {
	d.plain = &d.page
	if e != pq.Encodings.Plain || d.raw.Type == types.Boolean {
		d.plain = &d.rewritten
		d.plain.Stream(d.rewriter(e, limit).Source(), unknownSize)
	}
}

func (d *valueDecoder) rewriter(e pq.Encoding, limit int) appender {
	switch in, raw := &d.page, d.raw.Type; {
	case e == pq.Encodings.Plain:
		return plainBits(in)
	case e == pq.Encodings.RLE && raw == types.Boolean:
		return runBits(in)
	case e == pq.Encodings.DeltaBinaryPacked && raw.IsIntegral():
		return deltaInts(in, limit, d.width)
	case e == pq.Encodings.DeltaLengthByteArray && d.width == 0:
		return deltaLengths(in, limit)
	case e == pq.Encodings.DeltaByteArray && raw == types.Binary:
		return deltaStrings(in, limit, d.width)
	case e == pq.Encodings.ByteStreamSplit && d.width > 0 && raw != types.Boolean:
		return splitStreams(in, d.width)
	}
	panic(failure{sqlerr.Unsupported("the Parquet encoding %s for %s", e, d.leaf.physical)})
}

func (d *valueDecoder) skip(n int) {
	switch {
	case d.encoded:
		d.codes.Skip(n)
	case d.width > 0:
		d.plain.Skip(n * d.width)
	default:
		plainStrings{d.plain}.skipStrings(n)
	}
}

// read passes n values and returns the picked ones, or all if picks is nil. The
// picks ascend, except for those that nulls marks, which are 0.
func (d *valueDecoder) read(n int, picks []uint32, nulls []bool) *vector.Vector {
	switch {
	case n == 0:
		d.decoded.Reset()
		d.decoded.AppendNulls(len(nulls))
		d.result.Borrow(d.decoded)
	case d.encoded:
		d.lookUp(d.readCodes(n, picks))
	default:
		d.result.Borrow(d.convert.apply(d.readPlain(n, picks, nulls)))
	}
	d.result.Nulls = nulls
	return d.result
}

// readSpread passes n values and returns them in the rows that nulls does not mark.
// If there are codes, rows may list the ones that are wanted.
func (d *valueDecoder) readSpread(n int, nulls []bool, rows []uint32) *vector.Vector {
	d.spread = vector.Resized(d.spread[:0], len(nulls))
	if d.encoded && n > 0 {
		spreadOverNulls(d.spread, d.readCodes(n, nil), nulls)
		if rows != nil { // they ascend, so nothing is overwritten before it is read
			vector.Gather(d.spread, d.spread, rows)
			vector.GatherMarks(nulls, nulls, rows)
			d.spread, nulls = d.spread[:len(rows)], nulls[:len(rows)]
		}
		d.lookUp(d.spread)
		d.result.Nulls = nulls
		return d.result
	}
	if len(d.indexes) < n {
		d.indexes = vector.Sequence(d.indexes, 0, max(n, len(nulls)))
	}
	spreadOverNulls(d.spread, d.indexes[:n], nulls)
	return d.read(n, d.spread, nulls)
}

// readCodes is read for the codes of a dictionary.
func (d *valueDecoder) readCodes(n int, picks []uint32) []uint32 {
	d.picked = vector.Resized(d.picked[:0], len(picks))
	if picks != nil && sparseShare*len(picks) < n {
		d.checkCode(d.codes.Pick(d.picked, picks, n))
		return d.picked
	}
	d.unpacked = vector.Resized(d.unpacked[:0], n)
	d.checkCode(d.codes.Read(d.unpacked))
	if picks == nil {
		return d.unpacked
	}
	vector.Gather(d.picked, d.unpacked, picks)
	return d.picked
}

func (d *valueDecoder) checkCode(code uint32) {
	require(d.dictID != 0 && int64(code) < int64(d.dict.Len), "a code lies outside its dictionary")
}

// lookUp makes d.result the entries of the dictionary that have the codes.
func (d *valueDecoder) lookUp(codes []uint32) {
	if d.dict.Len <= maxKeptEntries || d.dict.Type.Width() == 0 {
		d.result.Borrow(&vector.Vector{Len: len(codes), Dict: d.dict, DictID: d.dictID, Codes: codes})
		return
	}
	d.decoded.Reset()
	d.decoded.AppendRows(d.dict, codes)
	d.result.Borrow(d.decoded)
}

// readPlain passes n values and returns the picked ones, or all if picks is nil,
// in the physical type. The picks that nulls does not mark ascend.
func (d *valueDecoder) readPlain(n int, picks []uint32, nulls []bool) *vector.Vector {
	d.raw.Reset()
	if d.width == 0 {
		plainStrings{d.plain}.readStrings(d.raw, n, picks, nulls)
		return d.raw
	}
	d.view = vector.Vector{Type: d.raw.Type, Len: n, Data: d.plain.Take(n * d.width)}
	if d.leaf.length > 0 {
		for len(d.offsets) <= n {
			d.offsets = append(d.offsets, uint32(len(d.offsets)*d.width))
		}
		d.view.Offsets = d.offsets[:n+1]
	}
	if picks == nil {
		return &d.view
	}
	d.raw.AppendRows(&d.view, picks)
	return d.raw
}
