package command

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/delta"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical/binder"
	"github.com/gsql/gsql/sql"
)

// DefaultFormat returns that of a new table that names none.
func (r *Runner) DefaultFormat(ctx context.Context, s *sql.CreateTable) string {
	if r.namesPath(ctx, s.Name) {
		return delta.Name
	}
	if old := r.stored(ctx, s.Name); s.Replace && old != nil && old.IsDelta() { // its history stays
		return delta.Name
	}
	if s.Like != nil {
		model, _ := r.Catalog.FindIfExists(ctx, s.Like) // copying its definition meets the same error
		if model != nil && model.IsDelta() || model == nil && catalog.IsDeltaPath(s.Like) {
			return delta.Name
		}
	}
	return r.Catalog.Settings().DefaultFormat(s.Pos.InNotebook() && s.Buckets == nil && s.Like == nil)
}

// namesPath reports whether the name of a new table is delta.`path`, and not one in a database called delta.
func (r *Runner) namesPath(ctx context.Context, name []string) bool {
	if !catalog.IsDeltaPath(name) {
		return false
	}
	_, err := r.Catalog.Objects(ctx, name[:1])
	return err != nil || strings.ContainsAny(name[1], `/\:`)
}

// createDelta serves a CREATE TABLE without a query.
func (r *Runner) createDelta(ctx context.Context, s *sql.CreateTable, table *catalog.Object) error {
	if table.Location != "" && !s.Replace && s.Like == nil && !r.namesPath(ctx, s.Name) {
		err := r.adoptDelta(ctx, s, table)
		if err == nil {
			return r.Catalog.Create(ctx, s.Name, table, ifExists(s.IfNotExists, false))
		}
		if !sqlerr.DeltaMissingDeltaTable.Has(err) || s.Columns == nil {
			return err
		}
	}
	columns, err := r.deltaColumns(ctx, s.Columns)
	partitions := s.PartitionBy
	if s.Like != nil {
		columns, partitions, err = r.likeDelta(ctx, s, table)
	}
	if err != nil {
		return err
	}
	if columns == nil {
		return sqlerr.UnableToInferSchema.New("The table has no columns.").Suggest("Declare them, or add AS and a query.")
	}
	creation, _, err := r.defineDelta(ctx, s, table, columns, partitions, nil)
	switch {
	case err != nil:
		return err
	case r.isDryRun():
		return creation.Pretend(ctx, r.DryRun, nil)
	}
	t, err := creation.Begin(ctx, 1, 0)
	if errors.Is(err, source.ErrNothingToWrite) {
		return nil
	} else if err != nil {
		return err
	}
	defer t.Close(ctx)
	_, err = t.Commit(ctx)
	return err
}

// deltaColumns is columns for a table that keeps NOT NULL.
func (r *Runner) deltaColumns(ctx context.Context, declared []sql.ColumnDef) ([]types.Field, error) {
	columns, err := r.columns(ctx, declared)
	for i := range columns {
		columns[i].NotNull = declared[i].NotNull
		if declared[i].HasInnerNotNull {
			return nil, sqlerr.Unsupported("NOT NULL within the type of a column of a Delta table").
				Suggest("Run ALTER TABLE .. ALTER COLUMN column.field SET NOT NULL afterwards.").At(declared[i].Pos)
		}
	}
	return columns, err
}

func (r *Runner) likeDelta(ctx context.Context, s *sql.CreateTable, table *catalog.Object) ([]types.Field, []string, error) {
	model, err := r.describe(ctx, s.Like)
	if err != nil {
		return nil, nil, err
	}
	if model.IsDelta() {
		table.Properties = merged(model.Properties, table.Properties)
		table.Comment = cmp.Or(table.Comment, model.Comment)
	}
	return model.Columns, types.FieldNames(slices.Concat(model.PartitionFields(), model.LogPartitions)), nil
}

// defineDelta returns what creates a table, also behind the checks of its rows.
func (r *Runner) defineDelta(
	ctx context.Context, s *sql.CreateTable, table *catalog.Object, columns []types.Field, partitions []string, uses []*catalog.Relation,
) (*catalog.DeltaCreation, source.Sink, error) {
	plain := &catalog.Object{Columns: columns}
	err := cmp.Or(checkDistinctAtAnyDepth(columns, types.AnyCase),
		r.partitionBy(plain, partitions), catalog.CheckProperties(table, table.Properties), r.Catalog.CheckDeltaOptions(table.Options))
	if err == nil && table.Buckets != nil {
		err = sqlerr.UnsupportedFeatureTableOperation.New("A Delta table cannot have buckets.")
	}
	if err == nil {
		err = r.checkTable(plain, false)
	}
	if err != nil {
		return nil, nil, err
	}
	name, entry := s.Name, *table
	if r.namesPath(ctx, name) {
		name = nil
	}
	entry.Comment, entry.Properties = "", nil // the log has them
	operation := "CREATE TABLE"
	if s.MustExist {
		operation = "REPLACE TABLE"
	} else if s.Replace {
		operation = "CREATE OR REPLACE TABLE"
	}
	if s.Query != nil {
		operation += " AS SELECT"
	}
	creation, err := r.Catalog.CreateDelta(ctx, name, &entry, ifExists(s.IfNotExists, s.Replace), operation, uses)
	if err != nil {
		return nil, nil, err
	}
	edit := creation.Base.Redefine()
	edit.Description, edit.PartitionColumns = table.Comment, types.FieldNames(plain.PartitionFields())
	for _, properties := range []map[string]string{r.Catalog.Settings().DeltaDefaults(), table.Properties} {
		for _, key := range slices.Sorted(maps.Keys(properties)) {
			edit.Set(key, properties[key])
		}
	}
	for _, column := range columns {
		edit.AddColumn(nil, column)
	}
	if creation.Next, err = edit.Finish(); err != nil {
		return nil, nil, err
	}
	creation.Parameters = map[string]string{"partitionBy": asJSON(creation.Next.Metadata.PartitionColumns)}
	checked, err := r.constrained(ctx, creation, creation.Next, delta.Append)
	return creation, checked, cmp.Or(err, creation.Check())
}

func (r *Runner) createDeltaAs(ctx context.Context, s *sql.CreateTable, table *catalog.Object, q *binder.Bound) (*write, error) {
	columns := catalog.ColumnsOf(q.Fields())
	creation, sink, err := r.defineDelta(ctx, s, table, columns, s.PartitionBy, q.Uses)
	pretend := func() error {
		standIn, err := r.DryRun.NewStandIn(r.Catalog, sql.Format(s.Query), columns, q.Uses)
		if err != nil {
			return err
		}
		return creation.Pretend(ctx, r.DryRun, standIn)
	}
	return &write{rows: q, sink: sink, pretend: pretend}, err
}

// adoptDelta gives a definition the columns of the Delta table at its Location. What the statement declares must agree with the log.
func (r *Runner) adoptDelta(ctx context.Context, s *sql.CreateTable, table *catalog.Object) error {
	if err := r.Catalog.CheckDeltaOptions(table.Options); err != nil {
		return err
	}
	existing, err := r.Catalog.LogOf(ctx, table)
	if err != nil {
		return err
	}
	table.Columns = catalog.ColumnsOf(existing.Fields())
	differs := func(what string) error {
		return sqlerr.DeltaCreateTableSchemeMismatch.New("The %s differ from those of the Delta table at %s.", what, table.Location).
			Suggest("Leave them out: its log has them.")
	}
	for _, declared := range s.Columns {
		i := types.FieldIndex(table.Columns, declared.Name)
		if i < 0 || len(s.Columns) != len(table.Columns) || !declared.Type.Plain().Equal(table.Columns[i].Type.Plain()) ||
			declared.NotNull && !existing.Columns[i].NotNull {
			return differs("columns")
		}
	}
	if s.PartitionBy != nil && !slices.EqualFunc(s.PartitionBy, existing.Metadata.PartitionColumns, strings.EqualFold) {
		return differs("partition columns")
	}
	for key, value := range table.Properties {
		if strings.HasPrefix(strings.ToLower(key), "delta.") && existing.Metadata.Configuration[key] != value {
			return differs("properties")
		}
	}
	return nil
}
