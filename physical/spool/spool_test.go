package spool

import (
	"cmp"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/internal/value/vector/vectortest"
	"github.com/gsql/gsql/physical/memory"
)

func newStore(t *testing.T, limit int64) *Store {
	store := NewStore(memory.NewPool(limit).NewBudget().NewAccount(), t.TempDir())
	t.Cleanup(store.Close)
	return store
}

func inTurn(tasks int, run func(int)) {
	for task := range tasks {
		run(task)
	}
}

func TestRowsComeBack(t *testing.T) {
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 0))
		fields, limit := vectortest.Fields(r, r.IntN(4), vectortest.Leaves, 2), []int64{0, 30000, 1 << 30}[seed%3]
		var columns []*types.Type
		for _, field := range fields {
			columns = append(columns, field.Type)
		}
		store, want := newStore(t, limit), vector.NewBatch(columns)
		s := store.New(columns)
		w := s.NewWriter(1 + r.IntN(100))
		for range 4 {
			b := vectortest.Batch(r, fields, 1+r.IntN(100))
			rows := vectortest.Rows(r, r.IntN(300), b.Len)
			want.AppendRange(b, 0, b.Len)
			want.AppendRows(b, rows)
			if err := cmp.Or(w.Write(b), w.Flush(), s.AddRows(b, rows, 1+r.IntN(100))); err != nil {
				t.Fatal(err)
			}
		}
		if held := store.account.Used(); held > store.account.Share() || (limit == 1<<30 && held != s.Bytes) {
			t.Errorf("seed %d: %d of %d bytes are held under a limit of %d", seed, held, s.Bytes, limit)
		}
		got := s.Reserve(0, s.Chunks(), inTurn)
		err := s.MoveTo(got, 0, s.Chunks(), inTurn)
		if err != nil || got.Len != want.Len || s.Rows != int64(want.Len) || store.account.Used() != 0 {
			t.Fatalf("seed %d: %d of %d rows, %d bytes still held, %v", seed, got.Len, want.Len, store.account.Used(), err)
		}
		for i := range columns {
			vectortest.Equal(t, got.Columns[i], want.Columns[i])
		}
	}
}

// spillLargeValues spills 100 rows of a tenth of a chunk each.
func spillLargeValues(store *Store) (*Spool, error) {
	s := store.New([]*types.Type{types.String})
	b := &vector.Batch{Columns: []*vector.Vector{vector.Of(types.String, strings.Repeat("x", largestChunk/10))}, Len: 1}
	return s, s.AddRows(b, make([]uint32, 100), 4096)
}

func TestLargeValues(t *testing.T) {
	store := newStore(t, 0)
	s, err := spillLargeValues(store)
	if err != nil {
		t.Fatal(err)
	}
	for i := range s.Chunks() {
		if rows, bytes := s.Size(i); bytes > 2*largestChunk {
			t.Errorf("a chunk has %d rows and %d bytes", rows, bytes)
		}
	}
	if left, err := os.ReadDir(store.dir); runtime.GOOS != "windows" && (err != nil || len(left) > 0) {
		t.Errorf("the file has a name: %v, %v", left, err)
	}
	b := s.Reserve(0, s.Chunks(), inTurn)
	reserved := b.Size()
	if err := s.MoveTo(b, 0, s.Chunks(), inTurn); err != nil || b.Size() != reserved || reserved > s.Bytes*11/10 {
		t.Errorf("%d bytes were reserved for %d, and became %d: %v", reserved, s.Bytes, b.Size(), err)
	}
}

func TestFailingFileIsAClearError(t *testing.T) {
	store := newStore(t, 0)
	s, err := spillLargeValues(store)
	if err != nil {
		t.Fatal(err)
	}
	store.Close()
	_, readErr := s.Read(0, &vector.Batch{})
	_, writeErr := spillLargeValues(store)
	for _, err := range []error{readErr, writeErr} {
		if err == nil || !strings.Contains(err.Error(), "SPILL_FAILED") || !strings.Contains(err.Error(), store.dir) {
			t.Errorf("got %v", err)
		}
	}
}
