package delta_test

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/delta"
)

// FuzzDeletionVector takes bytes as a vector, inline and in a file, and compares its rows with those of plainRows.
// It also takes them as the text of a descriptor, and as a whole file.
func FuzzDeletionVector(f *testing.F) {
	var dense []uint64
	runs := roaring64.New()
	for i := range uint64(5) {
		runs.AddRange(i<<16, i<<16+9)
	}
	for row := range uint64(arrayLimit + 1) {
		dense = append(dense, 2*row)
	}
	portable, _ := runs.ToBytes()
	magic := bitmap(nil)[:4:4]
	for i, data := range [][]byte{
		bitmap(nil), bitmap([]uint64{0, 7, 1 << 20, 1 << 33}), bitmap(dense), append(magic, portable...), oneRun(5, 10),
		[]byte(z85(bitmap([]uint64{3}))), []byte("ab" + z85([]byte("0123456789abcdef"))), []byte("file:///t/" + vectorFile),
	} {
		f.Add(data, uint8(i+1), int64(1), int64(len(bitmap([]uint64{3}))))
	}
	f.Fuzz(func(t *testing.T, data []byte, way uint8, offset, size int64) {
		want, valid, odd := plainRows(data)
		if len(want) > mostFuzzedRows {
			return
		}
		count := int64(len(want))
		framed := append(binary.BigEndian.AppendUint32([]byte{1}, uint32(len(data))), data...)
		framed = binary.BigEndian.AppendUint32(framed, crc32.ChecksumIEEE(data))
		files := &memory{map[string][]byte{"/t/" + vectorFile: framed, "/t/raw": data}}
		read := func(kind, where string, offset, size int64) (*roaring64.Bitmap, error) {
			vector := &delta.DeletionVector{StorageType: kind, PathOrInlineDV: where, Offset: &offset, SizeInBytes: size, Cardinality: count}
			snapshot := &delta.Snapshot{Log: &delta.Log{Store: files, Root: "/t"}}
			rows, err := snapshot.DeletedRows(t.Context(), &delta.File{Add: &delta.Add{DeletionVector: vector}})
			if isBug(err) {
				t.Fatal(err)
			}
			return rows, err
		}
		kind := []string{"i", "u", "p"}[way%3]
		where := []string{z85(slices.Clone(data)), "ab" + z85([]byte("0123456789abcdef")), vectorFile}[way%3]
		rows, err := read(kind, where, 1, int64(len(data)))
		if !valid && err == nil || valid && !odd && err != nil {
			t.Fatalf("the vector's validity is %v, and its error %v", valid, err)
		}
		if err == nil && !slices.Equal(rows.ToArray(), want) {
			t.Fatalf("got the rows %v, want %v", rows, want)
		}
		_, _ = read(kind, string(data), offset, size)
		_, _ = read("p", "raw", offset, size)
	})
}

// oneRun returns a vector whose only container has one run of rows.
func oneRun(first, rows uint16) []byte {
	header := slices.Concat(bitmap(nil)[:4], []byte{1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x3b, 0x30, 0, 0, 1})
	data, _ := binary.Append(header, binary.LittleEndian, []uint16{0, rows - 1, 1, first, rows - 1})
	return data
}

func TestRunEndsWithinItsContainer(t *testing.T) {
	for rows, valid := range map[uint16]bool{2: true, 3: false} {
		data := oneRun(1<<16-2, rows)
		vector := &delta.DeletionVector{StorageType: "i", PathOrInlineDV: z85(data), SizeInBytes: int64(len(data)), Cardinality: int64(rows)}
		snapshot := &delta.Snapshot{Log: &delta.Log{}}
		if _, err := snapshot.DeletedRows(t.Context(), &delta.File{Add: &delta.Add{DeletionVector: vector}}); valid != (err == nil) {
			t.Errorf("%d rows: %v", rows, err)
		}
	}
}

func isBug(err error) bool {
	return err != nil && sqlerr.InternalError.Has(sqlerr.Classed(err, sqlerr.InternalError))
}

const arrayLimit, mostFuzzedRows = 4096, 1 << 13

// numbers reads little-endian numbers, and zeros once it is cut off.
type numbers struct {
	data        []byte
	cutOff, odd bool
}

func (n *numbers) next(size int) (number uint64) {
	if n.cutOff = n.cutOff || len(n.data) < size; n.cutOff {
		return 0
	}
	for i, b := range n.data[:size] {
		number |= uint64(b) << (8 * i)
	}
	n.data = n.data[size:]
	return number
}

// plainRows decodes a vector straight from the description of Roaring's portable format. It gives up past mostFuzzedRows.
// An odd vector has clear rows, but keys or counts that the format does not allow, so it may be read or refused.
func plainRows(data []byte) (rows []uint64, valid, odd bool) {
	in := &numbers{data: data}
	valid = in.next(4) == 1681511377
	for buckets, least := in.next(8), uint64(0); buckets > 0 && valid && !in.cutOff; buckets-- {
		high := in.next(4)
		in.odd, least = in.odd || high < least, high+1
		rows, valid = appendBucket(rows, in, high<<32)
	}
	for i, row := range rows {
		valid = valid && int64(row) >= 0 && (i == 0 || rows[i-1] < row)
	}
	return rows, valid && !in.cutOff, in.odd
}

func appendBucket(rows []uint64, in *numbers, high uint64) (_ []uint64, valid bool) {
	const withoutRuns, withRuns, offsetsFrom = 12346, 12347, 4
	cookie := in.next(4)
	var containers uint64
	var runFlags []uint64
	switch {
	case cookie == withoutRuns:
		containers = in.next(4)
	case cookie&0xffff == withRuns:
		containers = cookie>>16 + 1
		for range (containers + 7) / 8 {
			runFlags = append(runFlags, in.next(1))
		}
	default:
		return rows, false
	}
	var keys, counts []uint64
	for i := uint64(0); i < containers && !in.cutOff; i++ {
		keys, counts = append(keys, high|in.next(2)<<16), append(counts, in.next(2)+1)
	}
	if runFlags == nil || containers >= offsetsFrom {
		for range keys {
			in.next(4)
		}
	}
	for i, key := range keys {
		if in.cutOff || len(rows) > mostFuzzedRows {
			return rows, false
		}
		before := len(rows)
		if rows, valid = appendContainer(rows, in, key, counts[i], runFlags != nil && runFlags[i/8]>>(i%8)&1 == 1); !valid {
			return rows, false
		}
		in.odd = in.odd || i > 0 && key <= keys[i-1] || len(rows)-before != int(counts[i])
	}
	return rows, true
}

func appendContainer(rows []uint64, in *numbers, key, count uint64, isRun bool) (_ []uint64, valid bool) {
	switch {
	case isRun:
		for runs := in.next(2); runs > 0 && !in.cutOff && len(rows) <= mostFuzzedRows; runs-- {
			first, more := in.next(2), in.next(2)
			for row := first; row <= first+more && len(rows) <= mostFuzzedRows; row++ {
				rows = append(rows, key+row)
			}
			if first+more > 0xffff {
				return rows, false
			}
		}
	case count <= arrayLimit:
		for range count {
			rows = append(rows, key+in.next(2))
		}
	default:
		for first := uint64(0); first < 1<<16 && !in.cutOff; first += 64 {
			for word := in.next(8); word != 0; word &= word - 1 {
				rows = append(rows, key+first+uint64(bits.TrailingZeros64(word)))
			}
		}
	}
	return rows, true
}
