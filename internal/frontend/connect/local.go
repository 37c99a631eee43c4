package connect

import (
	"bytes"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/storage/memory"
	"github.com/gsql/gsql/internal/value/arrowconv"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/sql"
)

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

func (t *translator) resolved(table *memory.Table) *sql.Resolved {
	return &sql.Resolved{At: t.at, Name: "local" + memory.Label(table.Schema()), Relation: &catalog.Relation{Table: table}}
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
