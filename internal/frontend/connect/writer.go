package connect

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/storage/delta"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical/binder"
	"github.com/gsql/gsql/sql"
)

// save returns the statement for a call of DataFrameWriter.
func (t *translator) save(w *pb.WriteOperation, rows *sql.Query) sql.Statement {
	options := lowered(w.Options)
	mode := map[pb.WriteOperation_SaveMode]sql.SaveMode{
		pb.WriteOperation_SAVE_MODE_UNSPECIFIED: sql.SaveOrFail, pb.WriteOperation_SAVE_MODE_ERROR_IF_EXISTS: sql.SaveOrFail,
		pb.WriteOperation_SAVE_MODE_APPEND: sql.SaveAppend, pb.WriteOperation_SAVE_MODE_OVERWRITE: sql.SaveOverwrite,
		pb.WriteOperation_SAVE_MODE_IGNORE: sql.SaveOrIgnore,
	}
	saveMode, known := mode[w.Mode]
	if !known {
		panic(invalid("There is no such mode of writing."))
	}
	table := w.GetTable()
	if table == nil && t.format(w.GetSource()) == "noop" { // the rows are computed and dropped
		return rows
	}
	if table == nil && t.format(w.GetSource()) == deltaFormat {
		return t.saveDelta([]string{deltaFormat, cmp.Or(w.GetPath(), take(options, "path"))}, w, options, saveMode, rows)
	}
	if table == nil {
		if w.BucketBy != nil || w.SortColumnNames != nil { // clusterBy is only noted in a table, so as in Spark it does nothing here
			panic(sqlerr.Unsupported("bucketBy or sortBy without a table"))
		}
		return &sql.InsertDirectory{
			At: t.at, Path: w.GetPath(), Format: t.format(w.GetSource()), Options: properties(options), Query: rows,
			Saving: &sql.Saving{Mode: saveMode, PartitionBy: w.PartitioningColumns},
		}
	}
	name := splitName(table.TableName)
	if table.SaveMethod == pb.WriteOperation_SaveTable_TABLE_SAVE_METHOD_INSERT_INTO {
		if w.PartitioningColumns != nil || w.BucketBy != nil {
			panic(invalid("insertInto takes neither partitionBy nor bucketBy: the table has its own."))
		}
		refuseOptions(options, "for insertInto")
		return &sql.Insert{At: t.at, Table: name, Overwrite: saveMode == sql.SaveOverwrite, Query: rows}
	}
	name = must(t.catalog().Qualify(name)) // a temporary view of the name is not meant
	old := must(t.catalog().FindIfExists(t.ctx, name))
	if old != nil && old.IsDelta() && (w.Source == nil || t.format(*w.Source) == deltaFormat) {
		t.takeLocation(options, old)
		return t.saveDelta(name, w, options, saveMode, rows)
	}
	if old != nil && saveMode == sql.SaveAppend {
		t.checkAppend(old, w, options)
		return &sql.Insert{At: t.at, Table: name, ByName: true, Query: rows}
	}
	create := &sql.CreateTable{
		At: t.at, Name: name, Format: t.format(w.GetSource()), Location: take(options, "path"), Query: rows,
		Saved: true, Replace: saveMode == sql.SaveOverwrite, IfNotExists: saveMode == sql.SaveOrIgnore,
		PartitionBy: w.PartitioningColumns, ClusterBy: w.ClusteringColumns,
	}
	take(options, "overwriteschema") // a new table has no schema to change
	if create.Format == deltaFormat {
		take(options, "mergeschema")
	}
	create.Options = properties(options)
	if b := w.BucketBy; b != nil {
		create.Buckets = &sql.Buckets{Columns: b.BucketColumnNames, SortedBy: w.SortColumnNames, Count: int(b.NumBuckets)}
	}
	return create
}

// saveDelta writes a Delta table. One that exists keeps its columns and properties, unless overwriteSchema or mergeSchema is set.
func (t *translator) saveDelta(
	name []string, w *pb.WriteOperation, options map[string]string, mode sql.SaveMode, rows *sql.Query,
) sql.Statement {
	redefines := strings.EqualFold(take(options, "overwriteschema"), "true") && mode == sql.SaveOverwrite
	evolves := takeMergeSchema(options)
	where := take(options, "replacewhere")
	partitions := take(options, "partitionoverwritemode")
	if strings.EqualFold(partitions, "dynamic") && (redefines || where != "") {
		panic(sqlerr.InvalidOptions.At(t.at.Pos, "A dynamic partitionOverwriteMode goes with neither overwriteSchema nor replaceWhere."))
	}
	refuseOptions(options, "for writing a Delta table")
	if w.BucketBy != nil {
		panic(sqlerr.UnsupportedFeatureTableOperation.New("A Delta table cannot have buckets."))
	}
	var old *binder.Bound
	err := attempt(func() { old = t.bind(&sql.Table{At: t.at, Name: name}) })
	isNew := sqlerr.DeltaMissingDeltaTable.Has(err) || sqlerr.PathNotFound.Has(err)
	if isNew || redefines && where == "" || mode == sql.SaveOrFail || mode == sql.SaveOrIgnore {
		return &sql.CreateTable{
			At: t.at, Name: name, Format: deltaFormat, Query: rows, PartitionBy: w.PartitioningColumns, ClusterBy: w.ClusteringColumns,
			Replace: redefines, IfNotExists: mode == sql.SaveOrIgnore,
		}
	}
	table := must(old, err).Uses[0].Table.(*delta.Table)
	if w.PartitioningColumns != nil && !slices.EqualFunc(w.PartitioningColumns, table.Metadata.PartitionColumns, strings.EqualFold) {
		panic(sqlerr.InvalidOptions.At(t.at.Pos, "The table %s has other partitions.", catalog.Quote(name)))
	}
	insert := &sql.Insert{At: t.at, Table: name, ByName: true, Overwrite: mode == sql.SaveOverwrite, OverwriteMode: partitions, Query: rows}
	insert.Evolves = evolves
	if where != "" && insert.Overwrite {
		insert.ReplaceWhere, insert.Overwrite = t.parseExpr(where), false
	}
	return insert
}

// takeMergeSchema returns nil if the option is not given.
func takeMergeSchema(options map[string]string) *bool {
	if merges := take(options, "mergeschema"); merges != "" {
		return new(strings.EqualFold(merges, "true"))
	}
	return nil
}

// takeLocation drops the option path if it only repeats where the table is.
func (t *translator) takeLocation(options map[string]string, table *catalog.Object) {
	if path, given := options["path"]; given && must(t.catalog().ResolvePath(path)) == table.Location {
		delete(options, "path")
	}
}

// checkAppend refuses a writer that describes another table than the one that is there.
func (t *translator) checkAppend(old *catalog.Object, w *pb.WriteOperation, options map[string]string) {
	if w.Source != nil && t.format(*w.Source) != old.Format ||
		w.PartitioningColumns != nil && !slices.EqualFunc(w.PartitioningColumns, types.FieldNames(old.PartitionFields()), t.casing().Equal) {
		panic(sqlerr.InvalidOptions.At(t.at.Pos, "The table %s has another format or other partitions.", catalog.Quote(old.Name())))
	}
	t.takeLocation(options, old)
	maps.DeleteFunc(options, func(key, value string) bool { return old.Options[key] == value })
	refuseOptions(options, "for appending to a table that was made without it")
}

// writeTo returns the statement for a call of DataFrameWriterV2.
func (t *translator) writeTo(w *pb.WriteOperationV2, rows *sql.Query) sql.Statement {
	name := splitName(w.TableName)
	switch w.Mode {
	case pb.WriteOperationV2_MODE_APPEND, pb.WriteOperationV2_MODE_OVERWRITE, pb.WriteOperationV2_MODE_OVERWRITE_PARTITIONS:
		return t.writeInto(name, w, rows)
	case pb.WriteOperationV2_MODE_CREATE, pb.WriteOperationV2_MODE_REPLACE, pb.WriteOperationV2_MODE_CREATE_OR_REPLACE:
	default:
		panic(invalid("There is no such mode of writing."))
	}
	create := &sql.CreateTable{
		At: t.at, Name: name, Format: strings.ToLower(w.GetProvider()), Query: rows, ClusterBy: w.ClusteringColumns,
		Replace: w.Mode != pb.WriteOperationV2_MODE_CREATE, MustExist: w.Mode == pb.WriteOperationV2_MODE_REPLACE,
		Options: properties(w.Options), Properties: properties(w.TableProperties),
	}
	for _, partition := range t.exprs(w.PartitioningColumns) {
		column, ok := partition.(*sql.Name)
		if !ok || len(column.Parts) > 1 {
			panic(sqlerr.Unsupported("partitioning by an expression"))
		}
		create.PartitionBy = append(create.PartitionBy, column.Parts[0])
	}
	return create
}

// writeInto is writeTo for a table that exists.
func (t *translator) writeInto(name []string, w *pb.WriteOperationV2, rows *sql.Query) sql.Statement {
	insert := &sql.Insert{At: t.at, Table: name, ByName: true, Query: rows}
	options := lowered(w.Options)
	insert.Evolves = takeMergeSchema(options)
	refuseOptions(options, "for writeTo() a table that exists")
	switch {
	case w.Mode == pb.WriteOperationV2_MODE_APPEND:
	case w.Mode == pb.WriteOperationV2_MODE_OVERWRITE_PARTITIONS:
		insert.Overwrite, insert.OverwriteMode = true, "dynamic"
	case w.OverwriteCondition.GetLiteral().GetBoolean():
		insert.Overwrite, insert.OverwriteMode = true, "static"
	default:
		insert.ReplaceWhere = t.expr(w.OverwriteCondition)
		for _, column := range sql.Find[*sql.Name](insert.ReplaceWhere) {
			column.DataFrame = 0 // df["c"] means the table's column here
		}
	}
	return insert
}
