package parquet

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/arrowconv"
	"github.com/gsql/gsql/internal/value/decimal"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/internal/value/vector/vectortest"
	"github.com/gsql/gsql/stats"
)

var leafTypes = []*types.Type{
	types.Boolean, types.TinyInt, types.SmallInt, types.Int, types.BigInt, types.Float, types.Double,
	types.Decimal(7, 2), types.Decimal(15, 3), types.Decimal(25, 0), types.Decimal(38, 10),
	types.String, types.String, types.Binary, types.Date, types.Timestamp, types.TimestampNTZ,
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomCodec(r *rand.Rand) string {
	if r.IntN(4) > 0 {
		return "snappy"
	}
	return pick(r, slices.Sorted(maps.Keys(codecNames))...)
}

func randomArrowProperties(r *rand.Rand, fields []types.Field) []pq.WriterProperty {
	properties := []pq.WriterProperty{
		pq.WithCompression(codecNames[randomCodec(r)].codec),
		pq.WithDataPageVersion(pick(r, pq.DataPageV1, pq.DataPageV2)),
		pq.WithDataPageSize(pick[int64](r, 300, 1<<20)),
		pq.WithBatchSize(pick[int64](r, 77, 1024)),
		pq.WithDictionaryDefault(r.IntN(3) > 0),
		pq.WithDictionaryPageSizeLimit(pick[int64](r, 500, 1<<20)),
		pq.WithMaxRowGroupLength(pick[int64](r, 700, 1<<20)),
		pq.WithStoreDecimalAsInteger(r.IntN(2) == 0),
	}
	e := pq.Encodings
	for _, f := range fields {
		choices := []pq.Encoding{e.Plain}
		switch storage := f.Type.Storage(); {
		case f.Type.IsNested():
			continue
		case storage == types.StoreBool:
			choices = append(choices, e.RLE)
		case storage == types.StoreBytes:
			choices = append(choices, e.DeltaByteArray, e.DeltaLengthByteArray)
		case f.Type.IsFloating() || f.Type.Kind == types.KindDecimal:
			choices = append(choices, e.ByteStreamSplit)
		default:
			choices = append(choices, e.ByteStreamSplit, e.DeltaBinaryPacked)
		}
		properties = append(properties, pq.WithEncodingFor(f.Name, pick(r, choices...)))
	}
	return properties
}

func readWithArrow(t *testing.T, data []byte, fields []types.Field) *vector.Batch {
	table, err := pqarrow.ReadTable(context.Background(), bytes.NewReader(data), nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
	check(t, err)
	all := vector.NewBatch(types.StructOf(fields...).Children())
	for records := array.NewTableReader(table, 0); records.Next(); {
		b, err := arrowconv.Batch(fields, records.RecordBatch())
		check(t, err)
		all.AppendRange(b, 0, b.Len)
	}
	return all
}

func eachSeed(t *testing.T, test func(t *testing.T, r *rand.Rand)) {
	for seed := range uint64(120) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}

func TestReaderAgreesWithArrow(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rand.Rand) {
		fields := vectortest.Fields(r, 4, leafTypes, pick(r, 0, 0, 3))
		data := encodeWithArrow(t, fields, vectortest.Batch(r, fields, 1+r.IntN(2000)), randomArrowProperties(r, fields)...)
		compareScan(t, r, data, fields, readWithArrow(t, data, fields))
	})
}

func TestWrittenFilesReadBack(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rand.Rand) {
		fields := vectortest.Fields(r, 4, leafTypes, pick(r, 0, 3))
		want := vector.NewBatch(types.StructOf(fields...).Children())
		var batches []*vector.Batch
		for range 1 + r.IntN(3) {
			b := vectortest.Batch(r, fields, 1+r.IntN(800))
			batches = append(batches, b)
			want.AppendRange(b, 0, b.Len)
		}
		data := encode(t, fields, map[string]string{
			"compression":               randomCodec(r),
			"parquet.block.size":        pick(r, "1", "1000000"),
			"parquet.page.size":         pick(r, "500", "1000000"),
			"parquet.enable.dictionary": pick(r, "true", "true", "false"),
		}, batches...)
		for i, column := range readWithArrow(t, data, fields).Columns {
			vectortest.Equal(t, column, want.Columns[i])
		}
		compareScan(t, r, data, fields, want)
	})
}

func TestHugeRowGroupIsShared(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	fields := []types.Field{{Name: "many", Type: types.Int}, {Name: "list", Type: types.ArrayOf(types.Boolean)}}
	b := vector.NewBatch(types.StructOf(fields...).Children())
	for b.Len = 0; b.Len < 2*minCutRows; b.Len++ {
		b.Columns[0].AppendValue(pick[any](r, nil, r.Int32N(2*maxKeptEntries)))
		b.Columns[1].AppendValue([]any{true, false}[r.IntN(3):])
	}
	data := encode(t, fields, nil, b)
	if table := open(t, source.Options{Threads: 2}, save(t, data)); table.Splits() != 2 {
		t.Errorf("got %d splits, want 2", table.Splits())
	}
	compareScan(t, r, data, fields, b)
}

func TestHugePagesAreStreamed(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	fields := []types.Field{
		{Name: "text", Type: types.String}, {Name: "wide", Type: types.Decimal(38, 0)},
		{Name: "coded", Type: types.Int}, {Name: "list", Type: types.ArrayOf(types.BigInt)},
	}
	b := vector.NewBatch(types.StructOf(fields...).Children())
	for b.Len = 0; b.Len < 2*minCutRows; b.Len++ {
		b.Columns[0].AppendValue(pick[any](r, nil, "", strings.Repeat(fmt.Sprint(r.Int32()), r.IntN(20))))
		b.Columns[1].AppendValue(decimal.FromInt64(r.Int64()))
		b.Columns[2].AppendValue(r.Int32N(20_000))
		b.Columns[3].AppendValue([]any{r.Int64(), nil}[r.IntN(3):])
	}
	for _, codec := range []string{"snappy", "none", "zstd", "gzip"} {
		compareScan(t, r, encode(t, fields, map[string]string{"parquet.page.size": "100000000", "compression": codec}, b), fields, b)
	}
	compareScan(t, r, encodeWithArrow(t, fields, b, pq.WithCompression(codecNames["snappy"].codec),
		pq.WithDataPageVersion(pq.DataPageV2), pq.WithDataPageSize(100<<20), pq.WithDictionaryDefault(false),
		pq.WithEncodingFor("text", pq.Encodings.DeltaByteArray), pq.WithEncodingFor("wide", pq.Encodings.ByteStreamSplit),
		pq.WithEncodingFor("coded", pq.Encodings.DeltaBinaryPacked)), fields, b)
}

func TestHugePagesAreEnteredOncePerWorker(t *testing.T) {
	v := vector.New(types.Int)
	v.Resize(8 * minCutRows)
	fields, b := []types.Field{{Name: "n", Type: v.Type}}, &vector.Batch{Columns: []*vector.Vector{v}, Len: v.Len}
	for pageSize, want := range map[int64]int{64 << 10: 8, 100 << 20: 2} {
		data := encodeWithArrow(t, fields, b, pq.WithCompression(codecNames["snappy"].codec),
			pq.WithDictionaryDefault(false), pq.WithDataPageSize(pageSize))
		if got := open(t, source.Options{Threads: 2}, save(t, data)).Splits(); got != want {
			t.Errorf("pages of %d bytes gave %d splits, want %d", pageSize, got, want)
		}
	}
}

func TestWideTableHoldsLittlePerColumn(t *testing.T) {
	const columns, rows = 200, 1 << 16
	v := vector.New(types.BigInt)
	v.Resize(rows)
	var fields []types.Field
	for i := range columns {
		fields = append(fields, types.Field{Name: fmt.Sprint("c", i), Type: v.Type})
	}
	b := &vector.Batch{Columns: slices.Repeat([]*vector.Vector{v}, columns), Len: rows}
	table := open(t, source.Options{}, save(t, encode(t, fields, map[string]string{"parquet.enable.dictionary": "false"}, b)))
	all, _ := allColumns(table)
	r := table.NewReader(all, 1024)
	check(t, r.Open(context.Background(), 0))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for n, _ := r.Next(); n > 0; n, _ = r.Next() {
		for _, column := range all {
			_, err := r.Read(column, nil)
			check(t, err)
		}
	}
	runtime.ReadMemStats(&after)
	if perColumn := (after.TotalAlloc - before.TotalAlloc) / columns; perColumn > uint64(2*streamBuffer(columns)) {
		t.Errorf("a column with a page of %d bytes allocated %d", 8*rows, perColumn)
	}
	check(t, r.Close())
}

// compareScan reads as the engine does: splits in any order, and only some rows of some batches.
func compareScan(t *testing.T, r *rand.Rand, data []byte, fields []types.Field, want *vector.Batch) {
	files := open(t, source.Options{Threads: 2, MemoryLimit: pick[int64](r, 0, 0, 16<<10)}, save(t, data))
	if got := types.StructOf(files.Schema()...); !got.Equal(types.StructOf(fields...)) {
		t.Fatalf("the schema is %s, want %s", got, types.StructOf(fields...))
	}
	starts := []int{0}
	for i, s := range files.(*table).splits {
		starts = append(starts, starts[i]+int(s.to-s.from))
	}
	if rows, _ := files.Rows(); int(rows) != want.Len || starts[len(starts)-1] != want.Len {
		t.Fatalf("got %v rows, want %d", rows, want.Len)
	}
	columns, _ := allColumns(files)
	for _, column := range columns {
		checkRange(t, files.ColumnStats(column).Range, want.Columns[column], 0, want.Len)
	}
	reader := files.NewReader(columns, pick(r, 3, 64, 333, 4096))
	for _, split := range append(r.Perm(files.Splits()), r.Perm(files.Splits())...) {
		check(t, reader.Open(context.Background(), split))
		start, skipped := starts[split], pick(r, 0, 0.3, 0.9)
		for n, _ := reader.Next(); n > 0; n, _ = reader.Next() {
			for _, column := range columns {
				if r.Float64() >= skipped {
					compareRead(t, r, reader, column, want.Columns[column], start, n)
				}
			}
			start += n
		}
		for _, column := range columns {
			checkRange(t, files.Range(split, column), want.Columns[column], starts[split], start)
		}
	}
	check(t, reader.Close())
}

func compareRead(t *testing.T, r *rand.Rand, reader source.Reader, column int, all *vector.Vector, start, n int) {
	rows, want := []uint32{}, vector.New(all.Type)
	share := pick(r, 1, 1, 0.9, 0.3, 0.01)
	for row := range n {
		if r.Float64() < share {
			rows = append(rows, uint32(row))
			want.AppendRow(all, start+row)
		}
	}
	if share == 1 {
		rows = nil
	}
	got, err := reader.Read(column, rows)
	check(t, err)
	if !got.Type.Equal(want.Type) {
		t.Fatalf("got a vector of %s, want %s", got.Type, want.Type)
	}
	vectortest.Equal(t, got, want)
}

func checkRange(t *testing.T, bounds stats.Range, v *vector.Vector, from, to int) {
	for i := from; i < to; i++ {
		null := v.IsNull(i)
		outside := !null && (bounds.Min != nil && vector.CompareValues(v.Value(i), bounds.Min) < 0 ||
			bounds.Max != nil && vector.CompareValues(v.Value(i), bounds.Max) > 0)
		if outside || null && bounds.NoNulls || !null && bounds.AllNull {
			t.Fatalf("%s: %v lies outside %+v", v.Type, v.Value(i), bounds)
		}
	}
}
