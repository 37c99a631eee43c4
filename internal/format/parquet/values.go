package parquet

import (
	"encoding/binary"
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
	plain      encoding.Input
	transcoded []byte

	dict   *vector.Vector
	dictID uint64 // 0 until the chunk's dictionary is read

	unpacked, picked []uint32
	view             vector.Vector  // of the page
	offsets          []uint32       // multiples of the width, for a view of byte arrays
	raw, decoded     *vector.Vector // copies, before and after the conversion
	result           *vector.Vector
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
	if d.plain = in; d.leaf.physical == pq.Types.Boolean {
		d.transcoded = encoding.Padded(d.transcoded, min(limit, 8*len(in)))
		encoding.UnpackBits(d.transcoded, in, 0, 0)
		d.plain = d.transcoded
	}
}

func (d *valueDecoder) setPage(in encoding.Input, h *pageHeader) {
	d.encoded = usesDictionary(h.encoding)
	switch {
	case len(in) == 0: // every value is NULL
		d.encoded, d.plain = false, nil
	case d.encoded:
		d.codes = encoding.NewHybrid(in[1:], int(in[0]))
	case h.encoding == pq.Encodings.Plain:
		d.setPlain(in, h.values)
	default:
		d.transcoded = slices.Grow(d.transcode(d.transcoded[:0], in, h), encoding.Padding)
		d.plain = d.transcoded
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
		d.plain.Take(n * d.width)
	default:
		d.plain = skipStrings(d.plain, n)
	}
}

// read passes n values and returns the picked ones, or all if picks is nil.
// Picks never descend, and repeat only where nulls marks the row.
func (d *valueDecoder) read(n int, picks []uint32, nulls []bool) *vector.Vector {
	switch {
	case n == 0:
		d.decoded.Reset()
		d.decoded.AppendNulls(len(picks))
		d.result.Borrow(d.decoded)
	case d.encoded:
		d.readEncoded(n, picks)
	default:
		d.result.Borrow(d.convert.apply(d.readPlain(n, picks, nulls)))
	}
	d.result.Nulls = nulls
	return d.result
}

func (d *valueDecoder) readEncoded(n int, picks []uint32) {
	d.unpacked = vector.Resized(d.unpacked[:0], n)
	largest := d.codes.Read(d.unpacked)
	encoding.Check(d.dictID != 0 && int64(largest) < int64(d.dict.Len), "a code lies outside its dictionary")
	codes := d.unpacked
	if picks != nil {
		d.picked = vector.Resized(d.picked[:0], len(picks))
		vector.Gather(d.picked, codes, picks)
		codes = d.picked
	}
	if d.dict.Len <= maxKeptEntries || d.dict.Type.Width() == 0 {
		d.result.Borrow(&vector.Vector{Len: len(codes), Dict: d.dict, DictID: d.dictID, Codes: codes})
		return
	}
	d.decoded.Reset()
	d.decoded.AppendRows(d.dict, codes)
	d.result.Borrow(d.decoded)
}

// readPlain returns values of the physical type.
func (d *valueDecoder) readPlain(n int, picks []uint32, nulls []bool) *vector.Vector {
	d.raw.Reset()
	if d.width == 0 {
		d.readStrings(n, picks, nulls)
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

const lengthSize = 4

func skipStrings(in []byte, n int) []byte {
	at := 0
	for range n {
		encoding.Check(at+lengthSize <= len(in), encoding.CutOff)
		at += lengthSize + int(binary.LittleEndian.Uint32(in[at:at+lengthSize]))
	}
	encoding.Check(at <= len(in), encoding.CutOff)
	return in[at:]
}

func (d *valueDecoder) readStrings(n int, picks []uint32, nulls []bool) {
	// Short strings are copied as one block, which avoids a call per row.
	const block = 32
	encoding.Check(n <= len(d.plain)/lengthSize, encoding.CutOff)
	out, count := d.raw, n
	if picks != nil {
		count = len(picks)
	}
	out.Offsets, out.Len = vector.Resized(out.Offsets, count+1), count
	ends, data, in := out.Offsets[1:], out.Data[:cap(out.Data)], []byte(d.plain)
	var passed uint32
	at, end := 0, 0
	for i := range ends {
		if picks != nil {
			if nulls != nil && nulls[i] {
				ends[i] = uint32(end)
				continue
			}
			for ; passed < picks[i]; passed++ {
				encoding.Check(at+lengthSize <= len(in), encoding.CutOff)
				at += lengthSize + int(binary.LittleEndian.Uint32(in[at:at+lengthSize]))
			}
		}
		encoding.Check(at+lengthSize <= len(in), encoding.CutOff)
		length := int(binary.LittleEndian.Uint32(in[at : at+lengthSize]))
		at += lengthSize
		encoding.Check(at+length <= len(in), encoding.CutOff)
		if end+length+block > len(data) {
			data = vector.Resized(data, end+length+block)
			data = data[:cap(data)]
		}
		if length <= block {
			chunk := [block]byte(in[at : at+block])
			*(*[block]byte)(data[end : end+block]) = chunk
		} else {
			copy(data[end:], in[at:at+length])
		}
		at, end = at+length, end+length
		ends[i] = uint32(end)
		passed++
	}
	out.Data, d.plain = data[:end], skipStrings(in[at:], n-int(passed))
}
