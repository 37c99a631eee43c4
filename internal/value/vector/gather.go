package vector

import (
	"runtime"
	"slices"

	"github.com/gsql/gsql/internal/value/decimal"
	"github.com/gsql/gsql/internal/value/types"
)

// AppendRows adds the listed rows of src to the flat vector v.
func (v *Vector) AppendRows(src *Vector, rows []uint32) {
	if src.Dict != nil {
		v.appendEncodedRows(src, rows)
		return
	}
	v.gatherValues(src, rows, nil)
	if src.HasNulls() {
		v.Nulls = Resized(Extended(v.Nulls, v.Len), v.Len+len(rows))
		GatherMarks(v.Nulls[v.Len:], src.Nulls, rows)
	} else if v.HasNulls() {
		v.Nulls = Extended(v.Nulls, v.Len+len(rows))
	}
	v.Len += len(rows)
}

func (v *Vector) appendEncodedRows(src *Vector, rows []uint32) {
	const step = 512
	var codes [step]uint32
	for len(rows) > 0 {
		n := min(step, len(rows))
		Gather(codes[:n], src.Codes, rows[:n])
		var nulls []bool
		if src.HasNulls() {
			v.Nulls = Resized(Extended(v.Nulls, v.Len), v.Len+n)
			nulls = v.Nulls[v.Len:]
			GatherMarks(nulls, src.Nulls, rows[:n])
		} else if v.HasNulls() {
			v.Nulls = Extended(v.Nulls, v.Len+n)
		}
		v.gatherValues(src.Dict, codes[:n], nulls)
		v.Len += n
		rows = rows[n:]
	}
}

// gatherValues appends the values of a flat src and leaves v's Len and Nulls to
// the caller. nulls, if not empty, marks the new rows that the caller makes NULL.
func (v *Vector) gatherValues(src *Vector, rows []uint32, nulls []bool) {
	switch v.Type.Width() {
	case 1:
		gatherFixed[uint8](v, src, rows)
	case 2:
		gatherFixed[uint16](v, src, rows)
	case 4:
		gatherFixed[uint32](v, src, rows)
	case 8:
		gatherFixed[uint64](v, src, rows)
	case 16:
		gatherFixed[decimal.Int128](v, src, rows)
	default:
		if v.Type.IsNested() {
			v.gatherNested(src, rows, nulls)
		} else {
			v.gatherBytes(src, rows)
		}
	}
}

func gatherFixed[T Fixed](v, src *Vector, rows []uint32) {
	grown := Vector{Len: v.Len + len(rows)}
	v.Data = Resized(v.Data, grown.Len*v.Type.Width())
	grown.Data = v.Data
	Gather(Values[T](&grown)[v.Len:], Values[T](src), rows)
}

// Gather sets dst[i] to src[rows[i]].
func Gather[T any](dst, src []T, rows []uint32) {
	dst = dst[:len(rows)]
	i := 0
	for ; i+8 <= len(rows); i += 8 {
		r, d := rows[i:i+8:i+8], dst[i:i+8:i+8]
		d[0], d[1], d[2], d[3] = src[r[0]], src[r[1]], src[r[2]], src[r[3]]
		d[4], d[5], d[6], d[7] = src[r[4]], src[r[5]], src[r[6]], src[r[7]]
	}
	for ; i < len(rows); i++ {
		dst[i] = src[rows[i]]
	}
}

// WarmText reads the listed rows of a large string vector in loops so short
// that many cache misses overlap, which they would not in the loop that follows.
func WarmText(v *Vector, rows []uint32) {
	const cached, step = 1 << 20, 512
	if len(v.Offsets) < cached/16 || len(v.Data) < cached {
		return
	}
	var starts [step]uint32
	var sum byte
	data := v.Data
	for some := range slices.Chunk(rows, step) {
		Gather(starts[:], v.Offsets, some)
		for _, start := range starts[:len(some)] {
			if end := int(start) + TextBlock; end <= len(data) {
				sum += data[start] + data[end-1] // a block may reach into the next cache line
			}
		}
	}
	runtime.KeepAlive(sum)
}

func (v *Vector) gatherBytes(src *Vector, rows []uint32) {
	WarmText(src, rows)
	v.Offsets = Resized(v.Offsets, v.Len+1+len(rows))
	ends := v.Offsets[v.Len+1:]
	offsets := src.Offsets
	end := len(v.Data)
	at := uint32(end)
	for i, row := range rows {
		end += int(offsets[row+1] - offsets[row])
		ends[i] = uint32(end)
	}
	data := Resized(v.Data, int(offset(end))+TextBlock)
	from := src.Data
	for i, row := range rows {
		CopyText(data[at:], from[offsets[row]:], int(ends[i]-at))
		at = ends[i]
	}
	v.Data = data[:end]
}

func (v *Vector) gatherNested(src *Vector, rows []uint32, nulls []bool) {
	if v.Type.Kind == types.KindStruct {
		for f, field := range v.Children {
			field.AppendRows(src.Children[f], rows)
			for i, null := range nulls {
				if null {
					field.SetNull(v.Len + i)
				}
			}
		}
		return
	}
	// Short collections are gathered many at a time, as copying each would cost more in calls than in bytes.
	const short, step = 16, 512
	var members [step + short]uint32
	listed, end := 0, v.Children[0].Len
	flush := func() {
		for c, child := range v.Children {
			child.AppendRows(src.Children[c], members[:listed])
		}
		listed = 0
	}
	for i, row := range rows {
		from, to := src.Span(int(row))
		if len(nulls) != 0 && nulls[i] {
			to = from
		}
		if listed >= step || listed > 0 && to-from > short {
			flush()
		}
		if to-from > short {
			for c, child := range v.Children {
				child.AppendRange(src.Children[c], from, to)
			}
		} else {
			for k := range short {
				members[listed+k] = uint32(from + k)
			}
			listed += to - from
		}
		end += to - from
		v.Offsets = append(v.Offsets, offset(end))
	}
	flush()
}

// Select makes v the listed rows of src as cheaply as it can. Strings and nested
// values are not copied but pointed at, so v is valid only as long as src is.
func (v *Vector) Select(src *Vector, rows []uint32) {
	v.Reset()
	switch {
	case src.Dict != nil:
		v.Dict = src.Dict
		v.DictID = src.DictID
		v.Codes = Resized(v.Codes, len(rows))
		Gather(v.Codes, src.Codes, rows)
	case v.Type.Width() == 0:
		v.Dict = src
		v.Codes = append(v.Codes, rows...)
	default:
		v.AppendRows(src, rows)
		return
	}
	v.Len = len(rows)
	if src.HasNulls() {
		v.Nulls = Resized(v.Nulls, len(rows))
		GatherMarks(v.Nulls, src.Nulls, rows)
	}
}

// Flat returns v if it is flat, and otherwise decodes it into scratch.
func (v *Vector) Flat(scratch *Vector) *Vector {
	if v.Dict == nil {
		return v
	}
	if scratch.Type != v.Type {
		*scratch = Vector{Type: v.Type}
	}
	scratch.Reset()
	scratch.AppendAll(v)
	return scratch
}

// Clone returns a flat copy of v that shares no memory with it.
func (v *Vector) Clone() *Vector {
	clone := New(v.Type)
	clone.AppendAll(v)
	return clone
}
