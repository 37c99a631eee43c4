package snappy

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	reference "github.com/klauspost/compress/snappy"
)

// compare decodes a block as the library does, between guards that must stay untouched.
func compare(t *testing.T, block []byte) {
	size, err := reference.DecodedLen(block)
	if err != nil || size > 1<<20 {
		return
	}
	want, wantErr := reference.DecodeStrict(nil, block)
	guard := bytes.Repeat([]byte{0xa5}, 256)
	memory := slices.Concat(guard, make([]byte, size+Padding), guard)
	got := memory[len(guard) : len(guard)+size : len(memory)-len(guard)]
	block = slices.Concat(block, bytes.Repeat([]byte{0xfe, 33, 0}, Padding))[:len(block)]
	if tags, err := tagsOf(block, size); err == nil && wantErr == nil {
		// Decode would hide a tag that only the library gets past.
		if end, used := decodeSome(got, tags, 0); used > 0 && (end != size || used != len(tags)) {
			t.Fatalf("stopped at %d of %d bytes", end, size)
		}
	}
	err = Decode(got, block)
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

func TestStream(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	tagged := randomBlock(r, 100_000)
	far := slices.Concat(make([]byte, 3*streamStep), tagged, tagged)
	var s Stream
	for _, block := range [][]byte{tagged, Append(nil, far), reference.Encode(nil, far)} {
		want, err := reference.Decode(nil, block)
		if err != nil || s.Reset(slices.Grow(block, Padding), len(want)) != nil {
			t.Fatal("the block is refused")
		}
		for got := []byte{}; len(want) > 0; {
			n := min(r.IntN(1<<r.IntN(19)), len(want))
			if got, err = s.More(len(got), n); err != nil || len(got) < n || !bytes.HasPrefix(want, got) {
				t.Fatalf("wrong %d bytes before the end: %v", len(want), err)
			}
			got, want = got[n:], want[n:]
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
	}
	f.Fuzz(compare)
}
