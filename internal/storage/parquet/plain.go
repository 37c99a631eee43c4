package parquet

import (
	"encoding/binary"

	"github.com/gsql/gsql/internal/value/vector"
)

// lengthSize is the size of the length before a PLAIN string.
const lengthSize = 4

// plainStrings reads PLAIN strings.
type plainStrings struct{ *window }

func (p plainStrings) skipStrings(n int) {
	var starts [locateStep + 1]uint32
	for n > 0 {
		found := p.locate(starts[:min(n, locateStep)+1])
		if found == 0 { // the next string is not all in memory
			p.Prefixed()
			found = 1
		}
		n -= found
	}
}

// readStrings passes n strings and puts the picked ones, or all if picks is nil, in the empty out.
func (p plainStrings) readStrings(out *vector.Vector, n int, picks []uint32, nulls []bool) {
	if picks == nil {
		p.appendStrings(out, n)
		return
	}
	// Finding every string first, and then copying the picked ones, leaves no branch that depends on the picks.
	var starts [locateStep + 1]uint32
	out.Offsets = vector.Resized(out.Offsets, 1+len(picks))
	for passed := 0; passed < n; {
		in := p.Ready
		found := p.locate(starts[:min(n-passed, locateStep)+1])
		if found == 0 { // the next string is not all in memory
			s := p.Prefixed()
			in, found = s, 1
			starts[0], starts[1] = 0, uint32(len(s))+lengthSize
		} else {
			in = in[lengthSize:]
		}
		copyPicked(out, in, starts[:found+1], picks, uint32(passed), nulls)
		passed += found
	}
}

// locateStep is how many strings are found before the picked ones among them are copied.
const locateStep = 512

// locate passes the strings that are in memory, up to one less than starts has room for, and returns how many.
// starts gets the position of each in Ready, and then that of the next.
func (p plainStrings) locate(starts []uint32) (found int) {
	in, at := p.Ready, 0
	for ; found < len(starts)-1 && at+lengthSize <= len(in); found++ {
		end := at + lengthSize + int(binary.LittleEndian.Uint32(in[at:at+lengthSize]))
		if end > len(in) {
			break
		}
		starts[found] = uint32(at)
		at = end
	}
	starts[found] = uint32(at)
	p.Ready = in[at:]
	return found
}

// copyPicked appends the next picks, up to the first that is not among the strings that have those starts
// in text. Their numbers begin at first. text has padding, and out has offsets for all picks.
func copyPicked(out *vector.Vector, text []byte, starts, picks []uint32, first uint32, nulls []bool) {
	end, last := len(out.Data), first+uint32(len(starts)-1)
	data := out.Data[:cap(out.Data)]
	i := out.Len
	for ; i < len(picks) && picks[i] < last; i++ {
		if nulls == nil || !nulls[i] {
			from := int(starts[picks[i]-first])
			length := int(starts[picks[i]-first+1]) - from - lengthSize
			if end+length+vector.TextBlock > len(data) {
				data = vector.Resized(data[:end], end+length+vector.TextBlock)
				data = data[:cap(data)]
			}
			vector.CopyText(data[end:], text[from:cap(text)], length)
			end += length
		}
		out.Offsets[i+1] = uint32(end)
	}
	out.Len, out.Data = i, data[:end]
}

func (p plainStrings) appendStrings(out *vector.Vector, n int) {
	out.Offsets = vector.Resized(out.Offsets, out.Len+1+n)
	ends := out.Offsets[out.Len+1:]
	out.Len += n
	for len(ends) > 0 {
		ends = ends[p.copyReady(out, ends):]
		if len(ends) > 0 {
			s := p.Prefixed()
			out.Data = vector.Resized(out.Data, len(out.Data)+len(s)+vector.TextBlock)[:len(out.Data)]
			out.Data = append(out.Data, s...)
			ends[0], ends = uint32(len(out.Data)), ends[1:]
		}
	}
}

// copyReady appends strings to out.Data and sets their ends, for as long as
// they are decompressed and fit its capacity. It returns how many it copied.
func (p plainStrings) copyReady(out *vector.Vector, ends []uint32) int {
	in, data := p.Ready, out.Data[:cap(out.Data)]
	i, at, end := 0, 0, len(out.Data)
	for ; i < len(ends); i++ {
		from := at + lengthSize
		if from > len(in) {
			break
		}
		length := int(binary.LittleEndian.Uint32(in[at:from]))
		if from+length > len(in) || end+length+vector.TextBlock > len(data) {
			break
		}
		vector.CopyText(data[end:], in[from:cap(in)], length)
		at, end = from+length, end+length
		ends[i] = uint32(end)
	}
	p.Ready, out.Data = in[at:], data[:end]
	return i
}
