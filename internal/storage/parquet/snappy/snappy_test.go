package snappy

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	reference "github.com/klauspost/compress/snappy"
)

var decoders = []func(dst, tags []byte, start int) (int, int){decodeSomeGo, decodeSome}

// compare decodes a block as the library does, between guards that must stay untouched.
func compare(t *testing.T, block []byte) {
	size, err := reference.DecodedLen(block)
	if _, header := binary.Uvarint(block); err != nil || size > 1<<20 || header > longestHeader {
		return
	}
	want, wantErr := reference.DecodeStrict(nil, block)
	guard := bytes.Repeat([]byte{0xa5}, 256)
	memory := slices.Concat(guard, make([]byte, size+Padding), guard)
	got := memory[len(guard) : len(guard)+size : len(memory)-len(guard)]
	block = slices.Concat(block, bytes.Repeat([]byte{0xfe, 33, 0}, Padding))[:len(block)]
	if tags, err := tagsOf(block, size); err == nil && wantErr == nil {
		// Decode would hide a tag that only the library gets past.
		for _, decode := range decoders {
			if end, used := decode(got, tags, 0); end != size || used != len(tags) || !bytes.Equal(got, want) {
				t.Fatalf("stopped at %d of %d bytes, or got them wrong", end, size)
			}
			clear(got)
		}
	}
	err = Decode(got, block)
	if size > 0 && (wantErr == nil || err != nil) {
		var s Stream
		streamErr := s.Reset(func(offset, _ int) ([]byte, error) { return block[offset:], nil }, len(block), size)
		var streamed []byte
		if streamErr == nil {
			streamed, _, streamErr = s.Decode(nil, 0, size)
		}
		if (streamErr == nil) != (wantErr == nil) || wantErr == nil && !bytes.Equal(streamed, want) {
			t.Fatalf("a stream gave %v where the library gives %v, or other bytes", streamErr, wantErr)
		}
	}
	switch {
	case !bytes.HasPrefix(memory, guard) || !bytes.HasSuffix(memory, guard):
		t.Fatal("wrote outside the buffer")
	case wantErr == nil && (err != nil || !bytes.Equal(got, want)):
		t.Fatalf("a valid block of %d bytes was decoded wrongly: %v", size, err)
	case wantErr != nil && err == nil:
		// s2 allows more than Snappy does.
		if lenient, err := reference.Decode(nil, block); err != nil || !bytes.Equal(got, lenient) {
			t.Fatalf("accepted a block that is malformed: %v", wantErr)
		}
	}
}

// stream decodes a block in random pieces, of which it skips some, and compares them with want.
func stream(t *testing.T, r *rand.Rand, block, want []byte) (longestBuffer int, err error) {
	var s Stream
	read := func(offset, n int) ([]byte, error) {
		return slices.Grow(slices.Clone(block[offset:offset+n]), Padding), nil
	}
	err = s.Reset(read, len(block), len(want))
	var buf []byte
	for from, end := 0, 0; err == nil && end < len(want); {
		from = min(max(from, end-fragmentSize)+r.IntN(1<<r.IntN(18)), len(want))
		to := min(max(from, end)+1+r.IntN(1<<r.IntN(17)), len(want))
		buf, end, err = s.Decode(buf, from, to)
		if err == nil && (end < to || !bytes.HasSuffix(buf, want[from:end])) {
			t.Fatalf("bytes %d to %d are wrong", from, to)
		}
		longestBuffer = max(longestBuffer, len(buf))
	}
	return longestBuffer, err
}

func TestStream(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	tagged := randomBlock(r, 100_000)
	far := slices.Concat(make([]byte, 6*fragmentSize), tagged, tagged)
	for i, block := range [][]byte{Append(nil, far), tagged, reference.Encode(nil, far)} {
		want, err := reference.Decode(nil, block)
		if err != nil {
			t.Fatal(err)
		}
		for range 20 {
			if longest, err := stream(t, r, block, want); err != nil || i == 0 && longest > 8*fragmentSize {
				t.Fatalf("block %d took a buffer of %d bytes: %v", i, longest, err)
			}
		}
		if _, err := stream(t, r, block[:len(block)-1], want); err == nil {
			t.Errorf("block %d was accepted without its end", i)
		}
	}
}

// randomBlock has every form of tag, also those that encoders do not choose.
func randomBlock(r *rand.Rand, tags int) []byte {
	var body []byte
	size, offset, longest := 0, 1, []int{6, 17, 64}[r.IntN(3)]
	for range tags {
		length, kind := 1+r.IntN(longest), r.IntN(4)
		if r.IntN(3) > 0 {
			offset = 1 + r.IntN(max(min(size, []int{16, 70, 2047}[r.IntN(3)]), 1))
		}
		switch {
		case size == 0 || kind == 0:
			if lengthBytes := 1 + r.IntN(4); length > 60 || r.IntN(20) == 0 {
				length += r.IntN(190)
				body = append(body, byte(59+lengthBytes)<<2)
				body = binary.LittleEndian.AppendUint32(body, uint32(length-1))[:len(body)+lengthBytes]
			} else {
				body = append(body, byte(length-1)<<2)
			}
			for range length {
				body = append(body, byte(r.Uint32()))
			}
		case kind == 1:
			length = 4 + length%8
			body = append(body, byte(offset>>8<<5|(length-4)<<2|1), byte(offset))
		case r.IntN(10) > 0:
			body = binary.LittleEndian.AppendUint16(append(body, byte(length-1)<<2|2), uint16(offset))
		default:
			body = binary.LittleEndian.AppendUint32(append(body, byte(length-1)<<2|3), uint32(offset))
		}
		size += length
	}
	return append(binary.AppendUvarint(nil, uint64(size)), body...)
}

func TestDecodeAgreesWithLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 2000 {
		block := randomBlock(r, r.IntN(1<<r.IntN(12)))
		compare(t, block)
		compare(t, block[:r.IntN(len(block))])
		block[r.IntN(len(block))] = byte(r.Uint32())
		compare(t, block)
	}
}

// shortTagsBlock has what one move does, as numbers and text make it: many copies continue a chain, and in some blocks they overlap.
func shortTagsBlock(r *rand.Rand, tags int) []byte {
	var body []byte
	size, longest, period := 0, 8<<r.IntN(4), 2+r.IntN(17)
	overlapEvery := 1 << r.IntN(16)
	for i := range tags {
		mayOverlap := r.IntN(overlapEvery) == 0
		length, offset := 1+r.IntN(longest), 1+r.IntN(min(size+1, 1<<r.IntN(16)))
		chained := i/200%2 == 1 && r.IntN(12) > 0
		if chained {
			length, offset = []int{1, period - 1}[i%2], period
		}
		switch {
		case offset < length && !mayOverlap || offset > size || chained && i%2 == 0 || !chained && r.IntN(3) == 0:
			length = min(length, longestShortLiteral)
			body = append(body, byte(length-1)<<2)
			for range length {
				body = append(body, byte(r.Uint32()))
			}
		case length >= 4 && length < 12 && offset < 1<<11:
			body = append(body, byte(offset>>8<<5|(length-4)<<2|1), byte(offset))
		default:
			body = binary.LittleEndian.AppendUint16(append(body, byte(length-1)<<2|2), uint16(offset))
		}
		size += length
	}
	return append(binary.AppendUvarint(nil, uint64(size)), body...)
}

func TestShortTagsAgreeWithLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 1000 {
		block := shortTagsBlock(r, r.IntN(1<<r.IntN(15)))
		want, err := reference.DecodeStrict(nil, block)
		if err != nil {
			t.Fatal(err)
		}
		compare(t, block)
		if _, err := stream(t, r, block, want); err != nil {
			t.Fatal(err)
		}
		block[r.IntN(len(block))] = byte(r.Uint32())
		compare(t, block)
	}
}

func TestAppendIsReadByLibrary(t *testing.T) {
	data := randomBlock(rand.New(rand.NewPCG(1, 0)), 50_000)
	for _, size := range []int{0, 1, fragmentSize, len(data)} {
		got, err := reference.DecodeStrict(nil, Append(nil, data[:size]))
		if err != nil || !bytes.Equal(got, data[:size]) {
			t.Errorf("%d bytes did not come back: %v", size, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	r := rand.New(rand.NewPCG(1, 0))
	for tags := range 20 {
		f.Add(randomBlock(r, 5*tags))
		f.Add(shortTagsBlock(r, 25*tags))
	}
	f.Fuzz(compare)
}
