package parquet

import (
	"slices"

	pq "github.com/apache/arrow-go/v18/parquet"

	"github.com/gsql/gsql/internal/format/parquet/encoding"
	"github.com/gsql/gsql/internal/sqlerr"
	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/internal/vector"
)

// maxKeptEntries is the largest dictionary of fixed-width values that is handed
// on. Work done per entry of a larger one rarely pays within one row group.
const maxKeptEntries = 4096

// valueDecoder decodes the values of a page, which leave out the NULLs.
type valueDecoder struct {
	leaf    *node
	width   int // of a PLAIN value, with a byte per boolean; 0 if it varies
	convert conversion

	encoded    bool
	codes      encoding.Hybrid
	plain      plainBytes
	transcoded []byte

	dict   *vector.Vector
	dictID uint64 // 0 until the chunk's dictionary is read

	unpacked, places, spread, picked []uint32
	keptNulls                        []bool
	view                             vector.Vector  // of the page
	offsets                          []uint32       // multiples of the width, for a view of byte arrays
	raw, decoded                     *vector.Vector // copies, before and after the conversion
	result                           *vector.Vector
}

func newValueDecoder(leaf *node, t *types.Type, convert conversion) valueDecoder {
	return valueDecoder{
		leaf: leaf, width: max(leaf.length, leaf.rawType().Width()), convert: convert,
		dict: vector.New(t), raw: vector.New(leaf.rawType()), decoded: vector.New(t), result: vector.New(t),
	}
}

func (d *valueDecoder) setDictionary(page []byte, h *pageHeader) {
	encoding.Check(h.encoding == pq.Encodings.Plain || h.encoding == pq.Encodings.PlainDict, badPage)
	d.setPlain(page, h.values)
	d.dict.Reset()
	d.dict.AppendAll(d.convert.apply(d.readPlain(h.values, nil, nil)))
	d.dictID = vector.NewDictID()
}

func (d *valueDecoder) setPlain(in encoding.Input, limit int) {
	if d.leaf.physical == pq.Types.Boolean {
		d.transcoded = encoding.Padded(d.transcoded, min(limit, 8*len(in)))
		encoding.UnpackBits(d.transcoded, in, 0, 0)
		in = d.transcoded
	}
	d.plain.set(in)
}

func (d *valueDecoder) setPage(in encoding.Input, h *pageHeader) {
	d.encoded = usesDictionary(h.encoding)
	switch {
	case len(in) == 0: // every value is NULL
		d.encoded = false
		d.plain.set(nil)
	case d.encoded:
		d.codes = encoding.NewHybrid(in[1:], int(in[0]))
	case h.encoding == pq.Encodings.Plain:
		d.setPlain(in, h.values)
	default:
		d.transcoded = slices.Grow(d.transcode(d.transcoded[:0], in, h), encoding.Padding)
		d.plain.set(d.transcoded)
	}
}

func (d *valueDecoder) transcode(dst []byte, in encoding.Input, h *pageHeader) []byte {
	switch e, raw := h.encoding, d.raw.Type; {
	case e == pq.Encodings.RLE && raw == types.Boolean:
		bits := encoding.NewHybrid(in.Prefixed(), 1)
		return bits.AppendBits(dst, h.values)
	case e == pq.Encodings.DeltaBinaryPacked && raw.IsIntegral():
		return encoding.AppendDeltaInts(dst, in, h.values, d.width)
	case e == pq.Encodings.DeltaLengthByteArray && d.width == 0:
		return encoding.AppendDeltaLengths(dst, in, h.values)
	case e == pq.Encodings.DeltaByteArray && raw == types.Binary:
		return encoding.AppendDeltaStrings(dst, in, h.values, d.width)
	case e == pq.Encodings.ByteStreamSplit && d.width > 0 && raw != types.Boolean:
		return encoding.AppendSplitStreams(dst, in, d.width)
	}
	panic(failure{sqlerr.Unsupported("the Parquet encoding %s for %s", h.encoding, d.leaf.physical)})
}

func (d *valueDecoder) skip(n int) {
	switch {
	case d.encoded:
		d.codes.Skip(n)
	case d.width > 0:
		d.plain.take(n * d.width)
	default:
		d.plain.skipStrings(n)
	}
}

// read passes n values, which belong to the rows that nulls does not mark. It
// returns the listed rows, or all if rows is nil.
func (d *valueDecoder) read(n int, nulls []bool, rows []uint32) *vector.Vector {
	kept := nulls
	if nulls != nil && rows != nil {
		d.keptNulls = vector.Resized(d.keptNulls[:0], len(rows))
		vector.Gather(d.keptNulls, nulls, rows)
		if kept = d.keptNulls; !slices.Contains(kept, true) {
			kept = nil
		}
	}
	switch {
	case n == 0:
		d.decoded.Reset()
		d.decoded.AppendNulls(len(kept))
		d.result.Borrow(d.decoded)
	case d.encoded:
		d.readEncoded(n, nulls, rows)
	case nulls == nil:
		d.result.Borrow(d.convert.apply(d.readPlain(n, rows, nil)))
	default:
		if len(d.places) < n {
			d.places = vector.Sequence(d.places, 0, 2*n)
		}
		d.result.Borrow(d.convert.apply(d.readPlain(n, d.arrange(d.places[:n], nulls, rows), kept)))
	}
	d.result.Nulls = kept
	return d.result
}

// arrange turns a number per stored value into one per wanted row, with 0 for a NULL.
func (d *valueDecoder) arrange(numbers []uint32, nulls []bool, rows []uint32) []uint32 {
	if nulls != nil {
		d.spread = vector.Resized(d.spread[:0], len(nulls))
		encoding.Spread(d.spread, numbers, nulls)
		numbers = d.spread
	}
	if rows == nil {
		return numbers
	}
	d.picked = vector.Resized(d.picked[:0], len(rows))
	vector.Gather(d.picked, numbers, rows)
	return d.picked
}

func (d *valueDecoder) readEncoded(n int, nulls []bool, rows []uint32) {
	d.unpacked = vector.Resized(d.unpacked[:0], n)
	largest := d.codes.Read(d.unpacked)
	encoding.Check(d.dictID != 0 && int64(largest) < int64(d.dict.Len), "a code lies outside its dictionary")
	codes := d.arrange(d.unpacked, nulls, rows)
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
		d.plain.readStrings(d.raw, n, picks, nulls)
		return d.raw
	}
	d.view = vector.Vector{Type: d.raw.Type, Len: n, Data: d.plain.take(n * d.width)}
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
