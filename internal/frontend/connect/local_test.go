package connect

import (
	"slices"
	"testing"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/value/arrowconv"
)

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
