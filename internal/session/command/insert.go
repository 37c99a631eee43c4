package command

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/catalog/settings"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/logical/binder"
	"github.com/gsql/gsql/sql"
)

func (r *Runner) insert(ctx context.Context, s *sql.Insert) (*write, error) {
	if target, err := r.Binder.Catalog.DeltaTarget(ctx, s.Table); err != nil {
		return nil, err
	} else if target != nil {
		return r.insertDelta(ctx, s, target)
	}
	table, err := r.insertTarget(ctx, s.Table)
	if err != nil {
		return nil, err
	}
	if s.ReplaceWhere != nil {
		return nil, sqlerr.UnsupportedFeatureTableOperation.New("As in Spark, the table of files %s does not support REPLACE WHERE.",
			catalog.Quote(table.Name())).Suggest("Use INSERT OVERWRITE, or a Delta table.")
	}
	if s.Evolves != nil && *s.Evolves {
		return nil, sqlerr.UnsupportedFeatureTableOperation.New("Schema evolution needs a Delta table, and %s is not one.",
			catalog.Quote(table.Name())).Suggest("Add the columns with ALTER TABLE.")
	}
	in := catalog.Insertion{IfNotExists: s.IfNotExists}
	if in.Fixed, err = r.fixedPartitions(table, s.Partition); err != nil {
		return nil, err
	}
	if s.LoadsFiles && len(in.Fixed) < table.PartitionColumns {
		return nil, sqlerr.InsertPartitionColumnArityMismatch.New("LOAD DATA needs a value for every partition column: %s.",
			binder.ColumnList(table.PartitionFields()))
	}
	if in.Mode, err = r.insertMode(s, table, len(in.Fixed) < table.PartitionColumns); err != nil {
		return nil, err
	}
	columns := slices.Concat(table.DataFields(), table.PartitionFields()[len(in.Fixed):])
	rows, err := r.Binder.BindInsert(ctx, s.Query, binder.Insert{Columns: columns, Listed: s.Columns, ByName: s.ByName})
	if err != nil {
		return nil, err
	}
	if s.IfNotExists && (len(in.Fixed) == 0 || len(in.Fixed) < table.PartitionColumns) {
		return nil, sqlerr.Unsupported("IF NOT EXISTS with a dynamic partition")
	}
	in.Uses = rows.Uses
	sink, err := r.Catalog.InsertSink(table, in)
	return &write{rows: rows, sink: sink}, err
}

func (r *Runner) insertTarget(ctx context.Context, name []string) (*catalog.Object, error) {
	switch o, err := r.Catalog.FindIfExists(ctx, name); {
	case err != nil:
		return nil, err
	case o == nil && catalog.IsPath(name), o != nil && o.Temporary() && o.Location != "":
		return nil, sqlerr.Unsupported("inserting into files that are not a table").
			Suggest("Use CREATE TABLE with a LOCATION, or INSERT OVERWRITE DIRECTORY.")
	}
	return r.table(ctx, name, "INSERT")
}

// fixedPartitions returns the folders of the partition columns that are given a value.
func (r *Runner) fixedPartitions(table *catalog.Object, spec []sql.PartitionValue) (dataset.Selector, error) {
	if len(spec) == 0 {
		return nil, nil
	}
	selector, err := r.selector(table, spec)
	if err != nil {
		return nil, err
	}
	if len(spec) < table.PartitionColumns {
		return nil, sqlerr.InsertPartitionColumnArityMismatch.New("PARTITION must name every partition column: %s.",
			binder.ColumnList(table.PartitionFields()))
	}
	fixed := slices.Index(append(selector, ""), "")
	if slices.ContainsFunc(selector[fixed:], func(name string) bool { return name != "" }) {
		return nil, sqlerr.InvalidPartitionOperation.New("The partition columns that have a value must come first among %s.",
			binder.ColumnList(table.PartitionFields()))
	}
	return selector[:fixed], nil
}

func (r *Runner) insertMode(s *sql.Insert, table *catalog.Object, hasDynamic bool) (catalog.Mode, error) {
	if !s.Overwrite {
		return catalog.Append, nil
	}
	dynamic, err := r.overwritesDynamically(s.OverwriteMode, table)
	if (dynamic || table.Hive && s.OverwriteMode == "") && hasDynamic {
		return catalog.OverwriteTouched, nil
	}
	return catalog.Overwrite, err
}

// overwritesDynamically reports whether the writer, the option or else the setting lets an overwrite replace
// only the partitions that receive rows.
func (r *Runner) overwritesDynamically(chosen string, table *catalog.Object) (bool, error) {
	switch mode := cmp.Or(chosen, table.Options[dataset.OptionOverwriteMode], r.Catalog.Settings().Get(settings.KeyOverwriteMode)); {
	case strings.EqualFold(mode, "dynamic"):
		return true, nil
	case strings.EqualFold(mode, "static"):
		return false, nil
	default:
		return false, sqlerr.InvalidOptions.New("The option partitionOverwriteMode must be static or dynamic, not '%s'.", mode)
	}
}
