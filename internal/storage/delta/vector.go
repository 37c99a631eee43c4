package delta

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/google/uuid"

	"github.com/gsql/gsql/internal/storage/store"
)

// DeletionVector says where the positions of a file's deleted rows are kept.
type DeletionVector struct {
	// StorageType is "i" for the bytes themselves, "u" for a prefix and a UUID, and "p" for a URI.
	StorageType    string `json:"storageType"`
	PathOrInlineDV string `json:"pathOrInlineDv"`
	Offset         *int64 `json:"offset,omitempty"`
	SizeInBytes    int64  `json:"sizeInBytes"`
	Cardinality    int64  `json:"cardinality"`
}

func (v *DeletionVector) id() string {
	switch {
	case v == nil:
		return ""
	case v.Offset == nil:
		return v.StorageType + v.PathOrInlineDV
	}
	return v.StorageType + v.PathOrInlineDV + "@" + strconv.FormatInt(*v.Offset, 10)
}

// Location returns the file that holds the vector of a table at root, or "" if it is inline.
func (v *DeletionVector) Location(root string) (string, error) {
	const encodedUUID = 20
	switch text := v.PathOrInlineDV; {
	case v.StorageType == "i":
		return "", nil
	case v.StorageType == "p":
		return resolve(root, text)
	case v.StorageType == "u" && len(text) >= encodedUUID:
		prefix := text[:len(text)-encodedUUID]
		id, err := decodeZ85(text[len(prefix):])
		if err != nil {
			return "", err
		}
		if len(id) != len(uuid.UUID{}) {
			break
		}
		return store.Join(root, prefix, "deletion_vector_"+uuid.UUID(id).String()+".bin"), nil
	}
	return "", errors.New("it does not say where it is kept")
}

// DeletedRows returns the positions, from the start of a file, of the rows that no longer count.
func (s *Snapshot) DeletedRows(ctx context.Context, f *File) (*roaring64.Bitmap, error) {
	if f.DeletionVector == nil {
		return roaring64.New(), nil
	}
	rows, err := s.Log.readVector(ctx, f.DeletionVector)
	if err != nil {
		return nil, s.Log.failure(fmt.Errorf("the deletion vector of %s is not valid: %w", f.Location, err))
	}
	return rows, nil
}

func (l *Log) readVector(ctx context.Context, v *DeletionVector) (*roaring64.Bitmap, error) {
	path, err := v.Location(l.Root)
	var data []byte
	switch {
	case err != nil:
	case v.SizeInBytes < 0 || v.SizeInBytes > math.MaxInt32:
		err = errVectorSize
	case path == "":
		data, err = decodeZ85(v.PathOrInlineDV)
		data = data[:min(int64(len(data)), v.SizeInBytes)]
	default:
		data, err = l.readStoredVector(ctx, path, v)
	}
	if err != nil {
		return nil, err
	}
	rows, err := parseBitmap(data)
	if err == nil && rows.GetCardinality() != uint64(v.Cardinality) {
		err = fmt.Errorf("it has %d rows, but the log says %d", rows.GetCardinality(), v.Cardinality)
	}
	return rows, err
}

var errVectorSize = errors.New("its size is not what the log says")

// readStoredVector returns the bytes between a big-endian length and a big-endian checksum.
func (l *Log) readStoredVector(ctx context.Context, path string, v *DeletionVector) ([]byte, error) {
	const word = 4
	offset := int64(1) // past the version of the file's format
	if v.Offset != nil {
		offset = *v.Offset
	}
	file, err := l.file(ctx, path, 0)
	if err != nil {
		return nil, err
	}
	if offset < 0 || v.SizeInBytes+2*word > file.Size-offset {
		return nil, errVectorSize
	}
	r, err := file.Open(ctx)
	if err != nil {
		return nil, err
	}
	framed := make([]byte, v.SizeInBytes+2*word)
	_, err = io.ReadFull(io.NewSectionReader(r, offset, int64(len(framed))), framed)
	data := framed[word : len(framed)-word]
	switch err := errors.Join(err, r.Close()); {
	case err != nil:
		return nil, err
	case int64(binary.BigEndian.Uint32(framed)) != v.SizeInBytes:
		return nil, errVectorSize
	case binary.BigEndian.Uint32(framed[len(framed)-word:]) != crc32.ChecksumIEEE(data):
		return nil, errors.New("it does not match its checksum")
	}
	return data, nil
}

const bitmapMagic = 1681511377

// parseBitmap reads a magic number and then a 64-bit Roaring bitmap in its portable form.
func parseBitmap(data []byte) (rows *roaring64.Bitmap, err error) {
	const header, smallestBucket = 12, 12
	if len(data) < header || binary.LittleEndian.Uint32(data) != bitmapMagic {
		return nil, errors.New("it is not a Roaring bitmap")
	}
	if binary.LittleEndian.Uint64(data[4:]) > uint64(len(data)/smallestBucket) { // the library allocates for them unchecked
		return nil, io.ErrUnexpectedEOF
	}
	rows = roaring64.New()
	if _, err := rows.ReadFrom(bytes.NewReader(data[4:])); err != nil {
		return nil, err
	}
	return checkBitmap(rows)
}

// checkBitmap fails unless the positions ascend, and returns a copy of them. The library's own
// check also refuses what is only wasteful, such as the empty buckets that Spark writes.
func checkBitmap(read *roaring64.Bitmap) (rows *roaring64.Bitmap, err error) {
	const containerRows = 1 << 16
	errOrder := errors.New("its positions are out of order")
	defer func() { // the library trusts the counts in a bitmap
		if recover() != nil {
			rows, err = nil, errOrder
		}
	}()
	rows = roaring64.New()
	positions := make([]uint64, 1024)
	next := uint64(0)
	for all := read.ManyIterator(); ; {
		n := all.NextMany(positions)
		if n == 0 {
			rows.RunOptimize()
			return rows, nil
		}
		for _, position := range positions[:n] {
			// The library's iterator follows a run past the end of its container.
			if position < next || position > math.MaxInt64 || position%containerRows == 0 && !read.Contains(position) {
				return nil, errOrder
			}
			next = position + 1
		}
		rows.AddMany(positions[:n])
	}
}

const z85Digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"

// decodeZ85 turns each five digits of base 85 into four bytes. Writers in Rust do not pad the
// last bytes with zeros: they start their digits with a # for each byte that is missing.
func decodeZ85(text string) ([]byte, error) {
	errNotZ85 := errors.New("its text is not in base 85")
	if len(text)%5 != 0 {
		return nil, errNotZ85
	}
	var data []byte
	for ; text != ""; text = text[5:] {
		var word uint64
		digits := text[:5]
		if len(text) == 5 {
			digits = strings.TrimLeft(digits, "#")
		}
		for _, c := range []byte(digits) {
			digit := strings.IndexByte(z85Digits, c)
			if digit < 0 {
				return nil, errNotZ85
			}
			word = word*85 + uint64(digit)
		}
		size := len(digits) - 1
		if size < 1 || word>>(8*size) != 0 {
			return nil, errNotZ85
		}
		data = append(data, binary.BigEndian.AppendUint64(nil, word)[8-size:]...)
	}
	return data, nil
}
