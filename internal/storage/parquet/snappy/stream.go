package snappy

import (
	"encoding/binary"

	"github.com/gsql/gsql/internal/value/vector"
)

const (
	// longestHeader is the most that the length of a block, or a tag without its literal, takes.
	longestHeader = 5
	// longestShortLiteral is the most whose length fits in its tag.
	longestShortLiteral = 60
	// maxRead is the most input that a Stream asks for at once.
	maxRead = 256 << 10
)

// Stream decodes a large block piece by piece.
//
// The usual encoders compress each fragment on its own, so a Stream keeps
// nothing from before the current one. The format lets a copy reach back any
// distance, though. A Stream that meets such a copy starts the block again and
// keeps more, for later blocks too.
type Stream struct {
	read         func(offset, n int) ([]byte, error)
	stored, size int // the block's length, and that of its output
	first        int // where its tags start
	used, done   int // of the block, and of its output
	literal      int // what is left of a literal that is copied in pieces
	reach        int // what is kept from before the current fragment
}

// Reset starts on a block of stored bytes that decodes to size bytes. read returns at
// least n bytes of it from offset on, with Padding. They need only last until the next call.
func (s *Stream) Reset(read func(offset, n int) ([]byte, error), stored, size int) error {
	n := min(stored, longestHeader)
	head, err := read(0, n)
	if err != nil {
		return err
	}
	tags, err := tagsOf(head[:n], size)
	first := n - len(tags)
	*s = Stream{read: read, stored: stored, size: size, first: first, used: first, reach: s.reach}
	return err
}

// Decode returns a buffer that ends with the output from position from up to end,
// which is at least to. buf is its previous result, or empty at the start of a
// block, and is reused. The result has Padding.
func (s *Stream) Decode(buf []byte, from, to int) (out []byte, end int, err error) {
	for s.done < to {
		// Moving no more than is dropped keeps the work linear.
		if keep := max(s.done-from, s.done%fragmentSize+s.reach); 2*keep <= len(buf) {
			buf = buf[:copy(buf, buf[len(buf)-keep:])]
		}
		room := min(fragmentSize-s.done%fragmentSize, s.size-s.done)
		// The last tag may end within the first Padding, and the caller needs its own after that.
		if buf, err = s.step(vector.Resized(buf, len(buf)+room+2*Padding)[:len(buf)], room, to); err != nil {
			return nil, 0, err
		}
	}
	if s.done > s.size || s.done == s.size && s.used != s.stored {
		return nil, 0, ErrCorrupt
	}
	return buf, s.done, nil
}

// step adds up to about room bytes to buf. It reads enough input to last until position to.
func (s *Stream) step(buf []byte, room, to int) ([]byte, error) {
	left := s.stored - s.used
	if s.literal > 0 {
		n := min(s.literal, room)
		literal, err := s.read(s.used, n)
		if err != nil {
			return nil, err
		}
		buf = append(buf, literal[:n]...)
		s.literal, s.used, s.done = s.literal-n, s.used+n, s.done+n
		return buf, nil
	}
	share := float64(to-s.done) / float64(s.size-s.done)
	tags, err := s.read(s.used, min(int(share*float64(left))+longestHeader, left, maxRead))
	if err != nil {
		return nil, err
	}
	tags = tags[:min(len(tags), left)]
	end, used := decodeSome(buf[:len(buf)+room], tags, len(buf))
	if used == 0 {
		return s.takeTag(buf, tags)
	}
	s.used, s.done = s.used+used, s.done+end-len(buf)
	return buf[:end], nil
}

// takeTag deals with a tag that decodeSome stops at.
func (s *Stream) takeTag(buf, tags []byte) ([]byte, error) {
	t, ok := parseTag(tags)
	s.used += t.size
	switch {
	case !ok || t.offset > s.done || t.length > s.size-s.done || t.offset == 0 && t.length > s.stored-s.used:
		return nil, ErrCorrupt
	case t.offset == 0:
		s.literal = t.length
	case t.offset > len(buf):
		s.reach = max(8*s.reach, t.offset, fragmentSize)
		s.used, s.done, buf = s.first, 0, buf[:0]
	default:
		s.done += t.length
		buf = appendCopy(buf, t)
	}
	return buf, nil
}

// tag is a copy or, with offset 0, a literal.
type tag struct {
	size           int // in the input, without the bytes of a literal
	length, offset int
}

// parseTag reports false if the tag is cut off or is a copy from offset 0. in needs Padding.
func parseTag(in []byte) (t tag, ok bool) {
	first, next := int(in[:1][0]), int(binary.LittleEndian.Uint32(in[1:longestHeader]))
	t = tag{size: 1, length: first>>2 + 1}
	switch first & 3 {
	case 0:
		if extra := t.length - longestShortLiteral; extra > 0 {
			t.size, t.length = 1+extra, next&(1<<(8*extra)-1)+1
		}
		return t, t.size <= len(in)
	case 1:
		t = tag{size: 2, length: first>>2&7 + 4, offset: first>>5<<8 | next&0xff}
	case 2:
		t.size, t.offset = 3, next&0xffff
	default:
		t.size, t.offset = 5, next
	}
	return t, t.size <= len(in) && t.offset > 0
}

func appendCopy(buf []byte, t tag) []byte {
	for from, end := len(buf)-t.offset, len(buf)+t.length; len(buf) < end; {
		buf = append(buf, buf[from:min(len(buf), from+end-len(buf))]...)
	}
	return buf
}

// decodeSomeGo is decodeSome for any processor.
func decodeSomeGo(dst, tags []byte, start int) (end, used int) {
	out := dst[:start]
	for used < len(tags) {
		t, ok := parseTag(tags[used:])
		next := used + t.size
		switch {
		case !ok || t.length > len(dst)-len(out) || t.offset > len(out) || t.offset == 0 && t.length > len(tags)-next:
			return len(out), used
		case t.offset == 0:
			out, used = append(out, tags[next:next+t.length]...), next+t.length
		default:
			out, used = appendCopy(out, t), next
		}
	}
	return len(out), used
}
