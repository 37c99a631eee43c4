package command

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical/binder"
	"github.com/gsql/gsql/sql"
)

// selector turns PARTITION (..) into folder names. A column without a value matches any.
func (r *Runner) selector(table *catalog.Object, spec []sql.PartitionValue) (dataset.Selector, error) {
	if len(spec) == 0 {
		return nil, nil
	}
	fields := table.PartitionFields()
	selector := make(dataset.Selector, len(fields))
	for _, p := range spec {
		i := r.casing().FieldIndex(fields, p.Name)
		if i < 0 {
			return nil, sqlerr.PartitionsNotFound.New("`%s` is not a partition column of %s.", p.Name, catalog.Quote(table.Name())).
				SuggestNearest(p.Name, types.FieldNames(fields)).At(p.Pos)
		}
		if p.Value == nil {
			continue
		}
		value, err := r.partitionValue(p.Value, fields[i].Type)
		if err == nil {
			selector[i], err = dataset.FolderName(fields[i].Name, vector.Of(fields[i].Type.Plain(), value), 0, r.Catalog.Settings().Zone())
		}
		if err != nil {
			return nil, sqlerr.WithPos(err, p.Pos)
		}
	}
	return selector, nil
}

func (r *Runner) storeOptions() cast.Options {
	o := cast.Options{Semantics: r.Binder.Env.Semantics, Store: true}
	o.NonANSI = false // only the policy LEGACY forgives a partition's value
	return o
}

// partitionValue converts a literal as Spark does: to text, and from that to the column's type.
func (r *Runner) partitionValue(e sql.Expr, to *types.Type) (value any, err error) {
	o := r.storeOptions()
	var from *types.Type
	switch literal := e.(type) {
	case *sql.DatetimeLiteral:
		from = literal.Type
		value, err = cast.Value(literal.Text, types.String, from, o)
	case *sql.Literal:
		from, value = literal.Type, literal.Value
	}
	if err == nil {
		value, err = cast.Value(value, from, types.String, o)
	}
	if err != nil {
		return nil, err
	}
	if value == "" {
		return nil, sqlerr.InvalidPartitionValue.New("A partition's value cannot be the empty string.").Suggest("Write NULL.")
	}
	return cast.Value(value, types.String, to, o)
}

// partitioned finds a partitioned table, and the selector for each of the specs.
func (r *Runner) partitioned(
	ctx context.Context, name []string, command string, specs ...[]sql.PartitionValue,
) (*catalog.Object, []dataset.Selector, error) {
	table, err := r.table(ctx, name, command)
	if err != nil {
		return nil, nil, err
	}
	if table.PartitionColumns == 0 {
		class := sqlerr.InvalidPartitionOperationPartitionSchemaIsEmpty
		if len(specs) == 0 {
			class = sqlerr.NotAPartitionedTable
		}
		return nil, nil, class.New("%s needs a partitioned table, and %s is not one.", command, catalog.Quote(table.Name()))
	}
	selectors := make([]dataset.Selector, len(specs))
	for i, spec := range specs {
		if open := slices.IndexFunc(spec, func(p sql.PartitionValue) bool { return p.Value == nil }); open >= 0 {
			return nil, nil, sqlerr.InvalidSQLSyntaxEmptyPartitionValue.New("%s needs a value for `%s`.", command, spec[open].Name).
				At(spec[open].Pos)
		}
		if selectors[i], err = r.selector(table, spec); err != nil {
			return nil, nil, err
		}
	}
	return table, selectors, nil
}

func (r *Runner) addPartitions(ctx context.Context, s *sql.AddPartitions) error {
	table, selectors, err := r.partitioned(ctx, s.Table, "ADD PARTITION", s.Partitions...)
	if err != nil {
		return err
	}
	for i, selector := range selectors {
		if slices.Contains(selector, "") {
			return sqlerr.InvalidPartitionOperation.New("ADD PARTITION needs a value for each of %s.", binder.ColumnList(table.PartitionFields()))
		}
		if i < len(s.Locations) && s.Locations[i] != "" {
			if err := r.checkPartitionLocation(table, selector, s.Locations[i]); err != nil {
				return err
			}
		}
	}
	return r.Catalog.AddPartitions(ctx, table, selectors, ifExists(s.IfNotExists || r.isDryRun(), false))
}

// checkPartitionLocation fails unless a partition's LOCATION is the folder that it has anyway.
func (r *Runner) checkPartitionLocation(table *catalog.Object, selector dataset.Selector, written string) error {
	within := strings.Join(selector, "/")
	_, location, err := r.fileOptions(nil, written)
	if err != nil || strings.TrimSuffix(written, "/") == within || filepath.ToSlash(location) == filepath.ToSlash(table.Folder())+"/"+within {
		return err
	}
	return sqlerr.Unsupported("a LOCATION for one partition").Suggest("Its files must be in the folder %s of the table.", within)
}

// findPartition returns the table and the folders of one partition, and fails if there is none.
func (r *Runner) findPartition(ctx context.Context, name []string, spec []sql.PartitionValue) (*catalog.Object, dataset.Selector, error) {
	table, selectors, err := r.partitioned(ctx, name, "PARTITION", spec)
	if err != nil {
		return nil, nil, err
	}
	if slices.Contains(selectors[0], "") {
		return nil, nil, sqlerr.InvalidPartitionOperation.New("PARTITION needs a value for each of %s.",
			binder.ColumnList(table.PartitionFields()))
	}
	found, err := r.Catalog.Partitions(ctx, table, selectors[0])
	if err == nil && len(found) == 0 && !r.isDryRun() {
		err = sqlerr.PartitionsNotFound.New("%s has no partition %s.", catalog.Quote(table.Name()), strings.Join(selectors[0], "/"))
	}
	return table, selectors[0], err
}

// CheckPartition fails if a PARTITION clause, whose values may be left out, does not suit a table.
func (r *Runner) CheckPartition(ctx context.Context, name []string, spec []sql.PartitionValue) error {
	if spec == nil {
		return nil
	}
	table, _, err := r.partitioned(ctx, name, "PARTITION", nil)
	if err == nil {
		_, err = r.selector(table, spec)
	}
	return err
}

func (r *Runner) dropPartitions(ctx context.Context, s *sql.DropPartitions) error {
	table, selectors, err := r.partitioned(ctx, s.Table, "DROP PARTITION", s.Partitions...)
	if err != nil {
		return err
	}
	if err := table.CheckDisposable(); err != nil || r.isDryRun() {
		return err
	}
	return r.Catalog.DropPartitions(ctx, table, selectors, s.IfExists)
}

func (r *Runner) repairTable(ctx context.Context, s *sql.RepairTable) error {
	table, _, err := r.partitioned(ctx, s.Table, "REPAIR TABLE")
	if err != nil {
		return err
	}
	return r.Catalog.RepairPartitions(ctx, table, s.Add, s.Drop)
}

func (r *Runner) truncate(ctx context.Context, s *sql.Truncate) error {
	table, err := r.table(ctx, s.Table, "TRUNCATE TABLE")
	selectors := []dataset.Selector{nil}
	if err == nil && s.Partition != nil {
		table, selectors, err = r.partitioned(ctx, s.Table, "TRUNCATE TABLE PARTITION", s.Partition)
	}
	switch {
	case err != nil:
		return err
	case table.Location != "":
		return sqlerr.UnsupportedFeatureTableOperation.New("As in Spark, a table with a LOCATION cannot be truncated.").
			Suggest("Use INSERT OVERWRITE with a query that has no rows.")
	}
	if err := table.CheckDisposable(); err != nil || r.isDryRun() {
		return err
	}
	return r.Catalog.Truncate(ctx, table, selectors[0])
}
