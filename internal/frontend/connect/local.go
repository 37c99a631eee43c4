package connect

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/base/units"
	"github.com/gsql/gsql/internal/expr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/storage/memory"
	"github.com/gsql/gsql/internal/value/arrowconv"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/sql"
)

// blob is a piece of a createDataFrame that has been uploaded: its schema, or some of its rows.
type blob struct {
	schema  string
	fields  []types.Field
	batches []*vector.Batch
}

const cachePrefix = "cache/"

func (c *call) artifactStatus(r *pb.ArtifactStatusesRequest) {
	statuses := map[string]*pb.ArtifactStatusesResponse_ArtifactStatus{}
	c.locked(func() {
		for _, name := range r.Names {
			statuses[name] = &pb.ArtifactStatusesResponse_ArtifactStatus{Exists: c.blobs[name] != nil}
		}
	})
	c.send(&pb.ArtifactStatusesResponse{SessionId: c.key.id, ServerSideSessionId: c.serverID, Statuses: statuses})
}

func (c *call) addArtifacts(r *pb.AddArtifactsRequest) {
	response := &pb.AddArtifactsResponse{SessionId: c.key.id, ServerSideSessionId: c.serverID}
	add := func(name string, data []byte) {
		c.addBlob(name, data)
		response.Artifacts = append(response.Artifacts, &pb.AddArtifactsResponse_ArtifactSummary{Name: name, IsCrcSuccessful: true})
	}
	for ; r != nil; r = c.nextUpload() {
		for _, artifact := range r.GetBatch().GetArtifacts() {
			add(artifact.Name, checked(artifact.Data))
		}
		if begin := r.GetBeginChunk(); begin != nil {
			add(begin.Name, c.receiveChunks(begin))
		}
	}
	c.send(response)
}

// nextUpload returns nil after the last.
func (c *call) nextUpload() *pb.AddArtifactsRequest {
	r := &pb.AddArtifactsRequest{}
	err := c.stream.RecvMsg(r)
	if errors.Is(err, io.EOF) {
		return nil
	}
	return must(r, err)
}

func (c *call) receiveChunks(begin *pb.AddArtifactsRequest_BeginChunkedArtifact) []byte {
	const largestArtifact = 1 << 30
	if begin.TotalBytes < 0 || begin.TotalBytes > largestArtifact {
		panic(sqlerr.ServerLimitExceeded.New("One upload may have at most %s.", units.Bytes(largestArtifact)))
	}
	c.mustHold(begin.TotalBytes)
	defer c.free(begin.TotalBytes)
	data := append(make([]byte, 0, begin.TotalBytes), checked(begin.InitialChunk)...)
	for received := int64(1); received < begin.NumChunks && int64(len(data)) <= begin.TotalBytes; received++ {
		data = append(data, checked(c.nextUpload().GetChunk())...)
	}
	if int64(len(data)) != begin.TotalBytes {
		panic(invalid("An upload does not have the size that was announced."))
	}
	return data
}

func checked(chunk *pb.AddArtifactsRequest_ArtifactChunk) []byte {
	if chunk == nil || int64(crc32.ChecksumIEEE(chunk.Data)) != chunk.Crc {
		panic(invalid("A chunk of an upload is missing or damaged."))
	}
	return chunk.Data
}

func (c *call) addBlob(name string, data []byte) {
	if !strings.HasPrefix(name, cachePrefix) {
		panic(sqlerr.Unsupported("addArtifacts of files (%s)", name))
	}
	b, size := &blob{}, int64(len(data))
	if bytes.HasPrefix(data, []byte("{")) {
		b.schema = string(data)
	} else {
		b = decodeRows(data)
	}
	c.mustHold(size)
	c.locked(func() { c.blobs[name] = b })
}

// decodeRows reads an Arrow stream. It joins the client's small batches, each of which would be a task of its own.
func decodeRows(stream []byte) *blob {
	const batchRows = 64 << 10
	b := &blob{}
	err := attempt(func() {
		checkStream(stream)
		r := must(ipc.NewReader(bytes.NewReader(stream)))
		defer r.Release()
		b.fields = must(arrowconv.Fields(r.Schema()))
		for i := range b.fields {
			b.fields[i].NotNull = !r.Schema().Field(i).Nullable
		}
		for r.Next() {
			checkColumns(b.fields, r.RecordBatch())
			rows := must(arrowconv.Batch(b.fields, r.RecordBatch()))
			if last := len(b.batches) - 1; last >= 0 && b.batches[last].Len+rows.Len <= batchRows {
				b.batches[last].AppendRange(rows, 0, rows.Len)
			} else {
				b.batches = append(b.batches, rows)
			}
		}
		mustDo(r.Err())
	})
	if sqlerr.InternalError.Has(err) {
		panic(badStream())
	}
	return must(b, err)
}

func (t *translator) localRelation(r *pb.LocalRelation) sql.Relation {
	if r.Data == nil {
		return t.localRows(r.GetSchema(), nil)
	}
	return t.localRows(r.GetSchema(), []*blob{decodeRows(r.Data)})
}

func (t *translator) uploadedRelation(r *pb.ChunkedCachedLocalRelation) sql.Relation {
	find := func(hash string) (b *blob) {
		t.locked(func() { b = t.blobs[cachePrefix+hash] })
		if b == nil {
			panic(invalid("The rows of this DataFrame were not uploaded to this session."))
		}
		return b
	}
	schema := ""
	if r.SchemaHash != nil {
		schema = find(*r.SchemaHash).schema
	}
	return t.localRows(schema, expr.Map(r.DataHashes, find))
}

// localRows returns rows under a schema, which may be empty. It gives them their names, and casts them where Arrow's types differ.
func (t *translator) localRows(schema string, blobs []*blob) sql.Relation {
	var stored, declared []types.Field
	if schema != "" {
		declared = t.parseColumns(schema)
	}
	stored = expr.Map(declared, types.Field.Plain)
	if len(blobs) > 0 {
		stored = slices.Clone(blobs[0].fields)
	}
	if schema != "" && len(declared) != len(stored) {
		panic(invalid("The schema has %d columns, and the rows have %d.", len(declared), len(stored)))
	}
	var items []sql.Expr
	converts := false
	for i, f := range declared {
		stored[i].Name, stored[i].NotNull, stored[i].Metadata = f.Name, f.NotNull, f.Metadata
		items = append(items, columnAt(stored, i))
		if to := f.Type.Plain(); to.Equal(stored[i].Type) {
			stored[i].Type = to // which knows the fields that are never NULL
		} else {
			items[i], converts = alias(&sql.Cast{Value: items[i], Type: to}, f.Name), true
		}
	}
	table := memory.New(stored)
	for _, b := range blobs {
		if !slices.EqualFunc(typesOf(b.fields), typesOf(stored), (*types.Type).Equal) {
			panic(invalid("The chunks of a DataFrame differ in their types."))
		}
		for _, rows := range b.batches {
			for i, column := range rows.Columns {
				if stored[i].NotNull && vector.AnyMark(column.Nulls) {
					panic(invalid("The column `%s` is declared not nullable, but has a NULL.", stored[i].Name))
				}
			}
			table.Add(rows)
		}
	}
	if converts {
		return t.project(t.resolved(table), items...)
	}
	return t.resolved(table)
}

// resolved names rows in memory by their first columns, by which a reader of a plan can know them.
func (t *translator) resolved(table *memory.Table) *sql.Resolved {
	const shown = 3
	names := types.FieldNames(table.Schema())
	if len(names) > shown {
		names = append(names[:shown], "..")
	}
	return &sql.Resolved{At: t.at, Name: "local[" + strings.Join(names, ", ") + "]", Relation: &catalog.Relation{Table: table}}
}

// table returns a relation of rows that the server has made.
func (t *translator) table(fields []types.Field, rows *vector.Batch) *sql.Resolved {
	table := memory.New(fields)
	table.Add(rows)
	return t.resolved(table)
}

// values is table for boxed values. columns is as in "name string, size int".
func (t *translator) values(columns string, rows ...[]any) *sql.Resolved {
	fields := t.parseColumns(columns)
	batch := vector.NewBatch(typesOf(fields))
	for _, row := range rows {
		for i, value := range row {
			batch.Columns[i].AppendValue(value)
		}
	}
	batch.Len = len(rows)
	return t.table(fields, batch)
}
