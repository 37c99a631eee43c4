package spool

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/internal/value/vector/vectortest"
	"github.com/gsql/gsql/physical/memory"
	"github.com/gsql/gsql/physical/threads"
)

func newStore(t *testing.T, limit int64) *Store {
	store := NewStore(memory.NewPool(limit).NewBudget().NewAccount(), t.TempDir())
	t.Cleanup(store.Close)
	return store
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
		whole, err := s.Whole(0, s.Chunks(), threads.Inline)
		if err != nil {
			t.Fatal(err)
		}
		got := vector.NewBatch(columns)
		got.Slice(whole, 1, whole.Len)
		if got.Len != want.Len || s.Rows != int64(want.Len) || store.account.Used() != 0 {
			t.Fatalf("seed %d: %d of %d rows, %d bytes still held", seed, got.Len, want.Len, store.account.Used())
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
	if b, err := s.Whole(0, s.Chunks(), threads.Inline); err != nil || b.Size() > s.Bytes*11/10 {
		t.Errorf("%d bytes were reserved for %d: %v", b.Size(), s.Bytes, err)
	}
}

func TestDroppingChunkByChunkFreesExpectedRows(t *testing.T) {
	const chunks = 8
	s := newStore(t, 1<<30).New([]*types.Type{types.BigInt})
	s.Expect(chunks)
	for i := range int64(chunks) {
		if err := s.Add(&vector.Batch{Columns: []*vector.Vector{vector.Of(types.BigInt, i)}, Len: 1}); err != nil {
			t.Fatal(err)
		}
	}
	var group sync.WaitGroup
	for i := range chunks {
		group.Go(func() { s.Drop(i, i+1) })
	}
	group.Wait()
	if used := s.store.account.Used(); used != 0 || s.whole != nil {
		t.Errorf("%d bytes are counted, and the rows are still held: %t", used, s.whole != nil)
	}
}

func TestExpectedRowsAreWholeWhateverComes(t *testing.T) {
	const writers, each = 4, 500
	columns := []*types.Type{types.BigInt, types.String}
	for name, c := range map[string]struct {
		expected, longest int
		isCopied          bool
	}{
		"as expected": {writers * each, 1, false}, "fewer rows": {2 * writers * each, 1, false},
		"more rows": {each, 1, true}, "longer text": {writers * each, 9, true},
	} {
		row := func(i int) (id int64, text any) {
			if i%each > 300 && i%7 == 0 {
				return int64(i), nil
			}
			return int64(i), strings.Repeat(fmt.Sprintf("%04d", i), 1+(c.longest-1)*(i%each)/each)
		}
		s := newStore(t, 1<<30).New(columns)
		s.Expect(c.expected)
		var group errgroup.Group
		for writer := range writers {
			group.Go(func() (err error) {
				w := s.NewWriter(10)
				for i := writer * each; i < (writer+1)*each && err == nil; i++ {
					id, text := row(i)
					err = w.Write(&vector.Batch{Columns: []*vector.Vector{vector.Of(columns[0], id), vector.Of(columns[1], text)}, Len: 1})
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			t.Fatal(err)
		}
		reserved := s.whole
		got, err := s.Whole(0, s.Chunks(), threads.Inline)
		if err != nil || got.Len != 1+writers*each || (got != reserved) != c.isCopied {
			t.Fatalf("%s: %d rows, copied: %t, %v", name, got.Len, got != reserved, err)
		}
		seen := map[int64]bool{}
		for i := 1; i < got.Len; i++ {
			id := got.Columns[0].Value(i).(int64)
			if _, want := row(int(id)); seen[id] || got.Columns[1].Value(i) != want {
				t.Fatalf("%s: row %d has %v, or came twice", name, id, got.Columns[1].Value(i))
			}
			seen[id] = true
		}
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
