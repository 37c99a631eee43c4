// Package spool keeps rows for later: in memory while they fit, and then
// compressed in a temporary file.
package spool

import (
	"os"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/s2"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/physical/memory"
)

// Store holds the spools of one operator. They share a memory account and one file.
type Store struct {
	account *memory.Account
	dir     string
	held    atomic.Int64
	written atomic.Int64
	buffers sync.Pool

	open    sync.Once
	file    *os.File
	openErr error
}

type buffers struct{ plain, packed []byte }

// extent is where a chunk lies in the file.
type extent struct{ offset, length int64 }

// NewStore returns a store that spills into dir. Without an account it holds nothing in memory.
func NewStore(account *memory.Account, dir string) *Store {
	return &Store{account: account, dir: dir, buffers: sync.Pool{New: func() any { return new(buffers) }}}
}

// Spilled returns the bytes written to disk.
func (s *Store) Spilled() int64 { return s.written.Load() }

// Close frees the file.
func (s *Store) Close() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is needed any more
	}
}

// hasRoom keeps half of the operator's share for what it builds from the rows.
func (s *Store) hasRoom(size int64) bool {
	if s.account == nil {
		return false
	}
	share := s.account.Share()
	return s.held.Load()+size <= share/2 && s.account.Used()+size <= share
}

func (s *Store) hold(size int64) {
	s.held.Add(size)
	s.account.Add(size)
}

func (s *Store) failure(err error) error {
	return sqlerr.SpillFailed.New("The query does not fit in memory, and spilling to %s failed: %w.", s.dir, err).
		Suggest("Free some space, name another folder with --temp-dir, or raise --memory-limit.")
}

func (s *Store) write(b *vector.Batch) (extent, error) {
	s.open.Do(func() { s.file, s.openErr = createNameless(s.dir) })
	if s.openErr != nil {
		return extent{}, s.failure(s.openErr)
	}
	buf := s.buffers.Get().(*buffers)
	defer s.buffers.Put(buf)
	buf.plain = buf.plain[:0]
	for _, column := range b.Columns {
		buf.plain = encode(buf.plain, column)
	}
	//nolint:staticcheck // its successor takes at most 8 MiB, and a chunk may hold a larger value
	buf.packed = s2.Encode(buf.packed[:cap(buf.packed)], buf.plain)
	at := extent{length: int64(len(buf.packed))}
	at.offset = s.written.Add(at.length) - at.length
	if _, err := s.file.WriteAt(buf.packed, at.offset); err != nil {
		return extent{}, s.failure(err)
	}
	return at, nil
}

func (s *Store) read(at extent, into *vector.Batch) error {
	buf := s.buffers.Get().(*buffers)
	defer s.buffers.Put(buf)
	buf.packed = vector.Resized(buf.packed[:0], int(at.length))
	if _, err := s.file.ReadAt(buf.packed, at.offset); err != nil {
		return s.failure(err)
	}
	plain, err := s2.Decode(buf.plain[:cap(buf.plain)], buf.packed)
	if err != nil {
		return s.failure(err)
	}
	buf.plain = plain
	for _, column := range into.Columns {
		plain = decode(plain, column)
	}
	return nil
}
