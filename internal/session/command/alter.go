package command

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical/binder"
	"github.com/gsql/gsql/sql"
)

func (r *Runner) rename(ctx context.Context, s *sql.Rename) error {
	find := r.Catalog.Find
	if s.View {
		find = r.view
	}
	o, err := find(ctx, s.Name)
	if err != nil {
		return err
	}
	if o.IsView() && !s.View && !o.Temporary() {
		return sqlerr.ExpectTableNotViewUseAlterView.New("%s is a view.", catalog.Quote(o.Name())).Suggest("Use ALTER VIEW.")
	}
	return r.Catalog.Rename(ctx, o, s.To)
}

func (r *Runner) setProperties(ctx context.Context, s *sql.SetProperties) (err error) {
	var found *catalog.Object
	if s.View {
		found, err = r.view(ctx, s.Name)
	} else {
		found, err = r.table(ctx, s.Name, "ALTER TABLE")
	}
	if err != nil {
		return err
	}
	if found.Temporary() {
		return notStored(found, "TBLPROPERTIES")
	}
	if !s.View {
		if err := catalog.CheckProperties(found, propertyMap(s.Set)); err != nil {
			return err
		}
	}
	return r.Catalog.Alter(ctx, found, func(o *catalog.Object) error {
		editProperties(&o.Properties, &o.Comment, s.Set, s.Unset)
		return nil
	})
}

func notStored(o *catalog.Object, command string) error {
	return sqlerr.ExpectPermanentViewNotTemp.New("%s needs a table or a stored view, but %s is temporary.", command, catalog.Quote(o.Name()))
}

func (r *Runner) addColumns(ctx context.Context, s *sql.AddColumns) error {
	table, err := r.table(ctx, s.Table, "ALTER TABLE ADD COLUMNS")
	if err != nil {
		return err
	}
	if slices.ContainsFunc(s.Columns, func(c sql.ColumnDef) bool { return c.After != nil || c.Within != nil }) {
		return sqlerr.Unsupported("FIRST, AFTER and nested fields in ADD COLUMNS, for a table that is not a Delta table")
	}
	added, err := r.columns(ctx, s.Columns)
	if err != nil {
		return err
	}
	wider := *table
	wider.Columns = slices.Insert(slices.Clone(table.Columns), len(table.DataFields()), added...)
	wider.Columns = storedColumns(&wider)
	if err := cmp.Or(checkDistinct(wider.Columns, r.casingOf(&wider)), r.checkTable(&wider, true)); err != nil {
		return err
	}
	r.Catalog.EndCaches(table)
	hasDefault := slices.ContainsFunc(added, func(c types.Field) bool { return c.Default != "" })
	if !r.isDryRun() && (hasDefault || !dataset.NamesColumns(table.Format) && !dataset.IsHiveText(table.Format)) {
		if rewritten, err := r.rewrite(ctx, s, table, wider.Columns); rewritten || err != nil {
			return err
		}
	}
	return r.Catalog.Alter(ctx, table, func(o *catalog.Object) error {
		if len(o.Columns) != len(table.Columns) {
			return catalog.Conflict(o)
		}
		o.Columns = wider.Columns
		o.Stats = nil
		o.Query = nil // of a dry run
		return nil
	})
}

// rewrite writes a table's rows again with more columns, unless it has no files.
func (r *Runner) rewrite(
	ctx context.Context, s *sql.AddColumns, table *catalog.Object, columns []types.Field,
) (rewritten bool, err error) {
	rows, err := r.Binder.BindInsert(ctx, selectAll(s.At, table.Name()), binder.Insert{Columns: columns, ByName: true})
	if err != nil {
		return false, err
	}
	if old, err := rows.Uses[0].Table.Plan(ctx, nil); err != nil || old.Splits() == 0 {
		return false, err
	}
	if table.Location != "" {
		return false, sqlerr.Unsupported("adding a column with a DEFAULT, or to CSV files, for a table that has a LOCATION").
			Suggest("Its files would have to be rewritten. Create a new table from this one.")
	}
	sink, err := r.Catalog.InsertSink(table, catalog.Insertion{Mode: catalog.OverwriteTouched, Columns: columns, Uses: rows.Uses})
	if err != nil {
		return false, err
	}
	return true, r.Execute(ctx, rows.Into(sink))
}

// refuseAlteration gives Spark's error for what only a table with a log can do.
func (r *Runner) refuseAlteration(ctx context.Context, name []string, what string) error {
	table, err := r.table(ctx, name, what)
	if err != nil {
		return err
	}
	return sqlerr.UnsupportedFeatureTableOperation.New("As in Spark, the table of files %s does not support %s.",
		catalog.Quote(table.Name()), what).Suggest("To change its columns, use CREATE OR REPLACE TABLE with a query on it.")
}

func (r *Runner) alterColumn(ctx context.Context, s *sql.AlterColumn) error {
	switch {
	case s.RenameTo != "":
		return r.refuseAlteration(ctx, s.Table, "RENAME COLUMN")
	case s.NotNull != nil:
		return r.refuseAlteration(ctx, s.Table, "SET or DROP NOT NULL")
	case s.After != nil:
		return r.refuseAlteration(ctx, s.Table, "moving a column with FIRST or AFTER")
	}
	found, err := r.table(ctx, s.Table, "ALTER COLUMN")
	if err != nil {
		return err
	}
	i := r.casing().FieldIndex(found.Columns, s.Column[0])
	switch {
	case i < 0:
		return binder.NoSuchColumn(s.Column[0], found.Columns)
	case len(s.Column) > 1:
		return r.refuseAlteration(ctx, s.Table, "ALTER COLUMN of a nested field")
	}
	column := found.Columns[i]
	if s.Type != nil && !strings.EqualFold(s.Type.String(), column.Type.String()) {
		return sqlerr.NotSupportedChangeColumn.New("The column `%s` cannot change from %s to %s, as its files would stay as they are.",
			column.Name, column.Type.SQL(), s.Type.SQL()).Suggest("Use CREATE OR REPLACE TABLE with a query that casts it.")
	}
	if s.Comment != nil {
		column.Comment = *s.Comment
	}
	if s.Default != nil || s.DropDefault {
		column.Default = s.DefaultText
	}
	if s.Default != nil {
		if err := r.Binder.CheckDefault(ctx, column, s.Default); err != nil {
			return err
		}
	}
	return r.Catalog.Alter(ctx, found, func(o *catalog.Object) error {
		if len(o.Columns) != len(found.Columns) {
			return catalog.Conflict(o)
		}
		o.Columns = slices.Clone(o.Columns)
		o.Columns[i] = column
		return nil
	})
}

func (r *Runner) setStorage(ctx context.Context, s *sql.SetStorage) error {
	found, err := r.table(ctx, s.Table, "SET LOCATION or SERDEPROPERTIES")
	if err != nil {
		return err
	}
	options, location, err := r.fileOptions(s.Options, s.Location)
	if err != nil {
		return err
	}
	if location != "" && found.Location == "" {
		return sqlerr.Unsupported("SET LOCATION of a managed table").Suggest("Create a table with that LOCATION.")
	}
	return r.Catalog.Alter(ctx, found, func(o *catalog.Object) error {
		o.Options, o.Stats = merged(o.Options, options), nil
		setLabelsAside(o)
		if location != "" && location != o.Location && len(o.Partitions) > 0 {
			return sqlerr.Unsupported("SET LOCATION of a table with partitions, which Spark would leave where they are").
				Suggest("Drop the partitions first, which keeps their files, and run MSCK REPAIR TABLE afterwards.")
		}
		if location != "" {
			o.Location, o.Detached = location, nil
		}
		return dataset.CheckOptions(ctx, o.Format, o.Options)
	})
}
