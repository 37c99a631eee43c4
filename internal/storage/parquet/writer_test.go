package parquet

import (
	"bytes"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector/vectortest"
)

func TestBuffersOfEarlierFilesLeaveNoTrace(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rand.Rand) {
		fields := vectortest.Fields(r, 4, []*types.Type{types.BigInt, types.String}, pick(r, 0, 2))
		b := vectortest.Batch(r, fields, 1+r.IntN(800))
		var data bytes.Buffer
		w, err := NewWriter(&data, fields, source.Options{WrittenAtOnce: true})
		check(t, err)
		check(t, w.Write(b))
		check(t, w.Close())

		// Buffers that it did not need would have the file closed for their size, and the next one too.
		staysOpen, err := NewWriter(io.Discard, fields, source.Options{})
		check(t, err)
		if held := staysOpen.Buffered(); held > 1<<10 {
			t.Errorf("a file that stays open starts with %d bytes", held)
		}
		if !bytes.Equal(data.Bytes(), encode(t, fields, nil, b)) {
			t.Error("the file differs from one written with new buffers")
		}
	})
}
