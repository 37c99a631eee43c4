package snappy

// streamStep is how far a Stream decodes ahead: little enough to stay in the processor's cache.
const streamStep = 128 << 10

// Stream decodes a large block piece by piece, and keeps only the last
// fragment of what came before. If a block turns out to copy from further back,
// or the processor has no fast decoder, it is decoded whole instead.
type Stream struct {
	block, rest   []byte
	size, missing int
	buf           []byte
}

// Reset starts on a block that has size bytes when decoded. The block needs Padding.
func (s *Stream) Reset(block []byte, size int) error {
	tags, err := tagsOf(block, size)
	*s = Stream{block: block, rest: tags, size: size, missing: size, buf: s.buf[:0]}
	return err
}

// More returns the last unread bytes of its previous result and what follows
// them: at least need bytes, unless the block ends first. The result has Padding.
func (s *Stream) More(unread, need int) ([]byte, error) {
	if need = min(need-unread, s.missing); need <= 0 {
		return s.buf[len(s.buf)-unread:], nil
	}
	kept := s.buf[len(s.buf)-max(unread, min(len(s.buf), fragmentSize)):]
	// The extra fragment is room for a literal that starts just before the needed end.
	s.resize(len(kept) + min(max(need, streamStep)+fragmentSize, s.missing))
	start := copy(s.buf, kept)
	end, used := decodeSome(s.buf, s.rest, start)
	if added := end - start; added >= need && added <= s.missing && (added == s.missing) == (used == len(s.rest)) {
		s.buf, s.rest, s.missing = s.buf[:end], s.rest[used:], s.missing-added
		return s.buf[start-unread:], nil
	}
	start = s.size - s.missing
	s.resize(s.size)
	s.missing = 0
	return s.buf[start-unread:], Decode(s.buf, s.block)
}

func (s *Stream) resize(n int) {
	// decodeSome may end within the first Padding, and the caller needs its own after that.
	if cap(s.buf) < n+2*Padding {
		s.buf = make([]byte, n, n+fragmentSize+2*Padding)
	}
	s.buf = s.buf[:n]
}
