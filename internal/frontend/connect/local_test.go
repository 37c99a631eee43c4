package connect

import (
	"slices"
	"testing"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/value/arrowconv"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

func TestLocalDataOfTheNullType(t *testing.T) {
	fields := []types.Field{{Name: "a", Type: types.Null}, {Name: "b", Type: types.ArrayOf(types.Null)}}
	rows := &vector.Batch{Len: 1, Columns: []*vector.Vector{vector.Of(types.Null, nil), vector.Of(fields[1].Type, []any{nil})}}
	if got := decodeRows(encodeRows(arrowconv.Schema(fields), rows)); got.batches[0].Len != 1 {
		t.Errorf("got %d rows", got.batches[0].Len)
	}
}

// A count that is too high must be refused before memory is taken for it, and rows that pass must be of use.
func TestDamagedLocalData(t *testing.T) {
	rows := newSandbox(t).rows
	for i := range rows {
		for _, damage := range []byte{0x01, 0x7f, 0xff} {
			stream := slices.Clone(rows)
			stream[i] ^= damage
			err := attempt(func() {
				b := decodeRows(stream)
				for _, batch := range b.batches {
					encodeRows(arrowconv.Schema(b.fields), batch.Clone())
				}
			})
			if sqlerr.InternalError.Has(err) {
				t.Errorf("byte %d ^ %#x: %v", i, damage, err)
			}
		}
	}
}
