package vector

// TextBlock is the size of a copy that takes no call.
const TextBlock = 32

// CopyText copies the first n bytes of src. A short text comes with the bytes after it, so dst needs room for a TextBlock more.
func CopyText(dst, src []byte, n int) {
	if n > TextBlock || len(src) < TextBlock {
		copy(dst, src[:n])
		return
	}
	block := [TextBlock]byte(src)
	*(*[TextBlock]byte)(dst) = block
}

// TextWriter fills a string or binary vector with parts of others, where a bound on the size is known beforehand.
type TextWriter struct {
	data []byte
	ends []uint32
	at   uint32
}

// NewTextWriter makes room in the empty out for n rows of size bytes in all. Finish must follow.
func NewTextWriter(out *Vector, n, size int) TextWriter {
	out.Offsets = Resized(out.Offsets, n+1)
	return TextWriter{data: Resized(out.Data, int(offset(size))+TextBlock), ends: out.Offsets[1:]}
}

// Write adds src[from:to] to the current row.
func (w *TextWriter) Write(src []byte, from, to uint32) {
	CopyText(w.data[w.at:], src[from:], int(to-from))
	w.at += to - from
}

// EndRow ends row i.
func (w *TextWriter) EndRow(i int) { w.ends[i] = w.at }

// Finish gives out the n rows that were ended.
func (w *TextWriter) Finish(out *Vector, n int) {
	out.Data = w.data[:w.at]
	out.Offsets = out.Offsets[:n+1]
	out.Len = n
}
