package command

import (
	"cmp"
	"context"
	"slices"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

// columns checks declared columns. NOT NULL is accepted and, as in Spark's file tables, not enforced.
func (r *Runner) columns(ctx context.Context, declared []sql.ColumnDef) ([]types.Field, error) {
	var columns []types.Field
	for _, d := range declared {
		column := types.Field{Name: d.Name, Type: d.Type, Metadata: types.Metadata{Comment: d.Comment}}
		if d.Default != nil {
			column.Default = d.DefaultText
			if err := r.Binder.CheckDefault(ctx, column, d.Default); err != nil {
				return nil, err
			}
		}
		columns = append(columns, column)
	}
	return columns, nil
}

func (r *Runner) partitionBy(table *catalog.Object, names []string) (err error) {
	if err := checkDistinctAtAnyDepth(table.Columns, r.casingOf(table)); err != nil {
		return err
	}
	table.Columns, err = catalog.MoveLast(table.Columns, names, r.casing())
	table.PartitionColumns = len(names)
	return err
}

func (r *Runner) checkTable(table *catalog.Object, written bool) error {
	if table.PartitionColumns == len(table.Columns) {
		return sqlerr.AllPartitionColumnsNotAllowed.New("At least one column must not be a partition column.")
	}
	for _, field := range table.PartitionFields() {
		kind := field.Type.Kind
		if field.Type.IsNested() || kind == types.KindCalendar || kind == types.KindVariant || written && kind == types.KindNull {
			return sqlerr.InvalidPartitionColumnDataType.New("`%s` is of type %s, so it cannot be a partition column.", field.Name, field.Type.SQL())
		}
	}
	if err := checkBuckets(table, r.casing()); err != nil || !written {
		return err
	}
	return r.Catalog.CheckWritable(table)
}

func checkBuckets(table *catalog.Object, casing types.Casing) error {
	if table.Buckets == nil {
		return nil
	}
	for _, name := range slices.Concat(table.Buckets.Columns, table.Buckets.SortedBy) {
		if casing.FieldIndex(table.DataFields(), name) < 0 {
			return sqlerr.ColumnNotDefinedInTable.New("The bucket column `%s` is not a data column of the table.", name)
		}
	}
	return nil
}

func (r *Runner) casing() types.Casing { return r.Catalog.Settings().Casing() }

// casingOf returns how the columns of a table differ. Those of Hive and Delta cannot by letter case alone.
func (r *Runner) casingOf(table *catalog.Object) types.Casing {
	if table.Hive || table.IsDelta() {
		return types.AnyCase
	}
	return r.casing()
}

func checkDistinct(columns []types.Field, casing types.Casing) error {
	seen := map[string]bool{}
	for _, column := range columns {
		name := casing.Key(column.Name)
		if seen[name] {
			return sqlerr.ColumnAlreadyExists.New("There is more than one column named `%s`.", column.Name).
				Suggest("Give one of them another name.")
		}
		seen[name] = true
	}
	return nil
}

// checkDistinctAtAnyDepth also looks inside structs. Spark does so only when a table is created.
func checkDistinctAtAnyDepth(fields []types.Field, casing types.Casing) error {
	err := checkDistinct(fields, casing)
	for _, field := range fields {
		err = cmp.Or(err, checkStructsIn(field.Type, casing))
	}
	return err
}

func checkStructsIn(t *types.Type, casing types.Casing) error {
	switch t.Kind {
	case types.KindStruct:
		return checkDistinctAtAnyDepth(t.Fields, casing)
	case types.KindArray:
		return checkStructsIn(t.Elem, casing)
	case types.KindMap:
		return cmp.Or(checkStructsIn(t.Key, casing), checkStructsIn(t.Elem, casing))
	default:
		return nil
	}
}
