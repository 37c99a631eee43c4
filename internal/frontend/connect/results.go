package connect

import (
	"bytes"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/gsql/gsql/internal/expr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/value/arrowconv"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// responseBytes is the size at which rows are sent. The client answers each response with a request, so they should not be small.
const responseBytes = 4 << 20

// results sends rows as Arrow streams of one batch each.
type results struct {
	schema  *arrow.Schema
	respond func(*pb.ExecutePlanResponse)
	waiting *vector.Batch
	sent    int64
}

func newResults(fields []types.Field, zone *time.Location, respond func(*pb.ExecutePlanResponse)) *results {
	respond(&pb.ExecutePlanResponse{Schema: encodeType(types.StructOf(fields...))})
	distinct := expr.Map(fields, func(f types.Field) types.Field {
		return types.Field{Name: validText(f.Name), Type: withDistinctNames(f.Type)}
	})
	return &results{schema: arrowconv.SchemaIn(distinct, zone), respond: respond, waiting: vector.NewBatch(typesOf(fields))}
}

// withDistinctNames numbers the fields of a struct that share a name, as the client expects.
func withDistinctNames(t *types.Type) *types.Type {
	changed := t.MapChildren(withDistinctNames)
	total, seen := map[string]int{}, map[string]int{}
	for _, f := range t.Fields {
		total[f.Name]++
	}
	for i, f := range changed.Fields {
		name := validText(f.Name)
		if total[f.Name] > 1 {
			name += "_" + strconv.Itoa(seen[f.Name])
		}
		seen[f.Name]++
		changed.Fields[i] = types.Field{Name: name, Type: f.Type}
	}
	return changed
}

func (r *results) add(b *vector.Batch) {
	step := max(1, int(int64(b.Len)*responseBytes/max(b.Weight(), responseBytes)))
	for from := 0; from < b.Len; from += step {
		r.waiting.AppendRange(b, from, min(from+step, b.Len))
		if r.waiting.Used() >= responseBytes {
			r.flush()
		}
	}
}

// finish sends the rest. The client needs a batch even if there are no rows.
func (r *results) finish() {
	if r.waiting.Len > 0 || r.sent == 0 {
		r.flush()
	}
}

func (r *results) flush() {
	batch := &pb.ExecutePlanResponse_ArrowBatch{
		RowCount: int64(r.waiting.Len), Data: encodeRows(r.schema, r.waiting), StartOffset: new(r.sent),
	}
	r.respond(&pb.ExecutePlanResponse{ResponseType: &pb.ExecutePlanResponse_ArrowBatch_{ArrowBatch: batch}})
	r.sent += batch.RowCount
	r.waiting.Reset()
}

func encodeRows(schema *arrow.Schema, rows *vector.Batch) []byte {
	const framing = 4096
	stream := bytes.NewBuffer(make([]byte, 0, rows.Used()+framing))
	w := ipc.NewWriter(stream, ipc.WithSchema(schema))
	mustDo(w.Write(arrowconv.Record(schema, rows)))
	mustDo(w.Close())
	return stream.Bytes()
}
