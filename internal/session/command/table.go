package command

import (
	"cmp"
	"context"
	"maps"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

func (r *Runner) createTable(ctx context.Context, s *sql.CreateTable) error {
	table, err := r.newTable(ctx, s)
	if err != nil {
		return err
	}
	if s.IfNotExists && r.stored(ctx, s.Name) != nil {
		return nil
	}
	if table.IsDelta() {
		return r.createDelta(ctx, s, table)
	}
	if s.Like != nil {
		err = r.copyDefinition(ctx, s, table)
	} else {
		err = r.declareColumns(ctx, s, table)
	}
	if err == nil {
		table.Columns = storedColumns(table)
		err = cmp.Or(catalog.CheckProperties(table, table.Properties), r.checkTable(table, table.Location == ""),
			dataset.CheckOptions(ctx, table.Format, table.Options))
	}
	if err != nil {
		return err
	}
	if s.Columns == nil || s.PartitionBy != nil { // otherwise Spark does not know of the partitions, and reads every folder
		r.Catalog.TrackPartitions(ctx, table)
	}
	return r.Catalog.Create(ctx, s.Name, table, ifExists(s.IfNotExists, s.Replace))
}

// stored returns the warehouse's table or view of a name, or nil.
func (r *Runner) stored(ctx context.Context, name []string) *catalog.Object {
	qualified, err := r.Catalog.Qualify(name)
	if err != nil {
		return nil
	}
	o, _ := r.Catalog.FindIfExists(ctx, qualified) // creating it meets the same error
	return o
}

// newTable returns all of a definition but its columns.
func (r *Runner) newTable(ctx context.Context, s *sql.CreateTable) (table *catalog.Object, err error) {
	if s.Replace && !s.Saved && (s.StoredAs || s.Format != "" && s.Format != "delta") {
		return nil, sqlerr.UnsupportedFeatureTableOperation.
			New("As in Spark and on Databricks, a table cannot be replaced by one of a named file format.").
			Suggest("Leave out the format, or use DROP TABLE IF EXISTS and then CREATE TABLE.")
	}
	if s.MustExist {
		old, err := r.Binder.Catalog.DeltaTarget(ctx, s.Name)
		if old == nil && err == nil {
			_, err = r.table(ctx, s.Name, "REPLACE TABLE")
		}
		if err != nil {
			return nil, err
		}
	}
	table = &catalog.Object{Comment: s.Comment, Clustering: s.ClusterBy, Buckets: (*catalog.Buckets)(s.Buckets)}
	table.Comment = cmp.Or(table.Comment, propertyMap(s.Properties)["comment"])
	table.Properties = propertyMap(s.Properties)
	delete(table.Properties, "comment")
	if table.Options, table.Location, err = r.fileOptions(s.Options, s.Location); err != nil {
		return nil, err
	}
	format := s.Format
	if !s.StoredAs && format == "" {
		format = r.DefaultFormat(ctx, s)
	}
	if err := setFormat(table, format, s.StoredAs, s.Hive); err != nil {
		return nil, err
	}
	if table.IsDelta() && r.namesPath(ctx, s.Name) {
		if table.Location != "" {
			return nil, sqlerr.DuplicateKey.New("The path is given twice: as the name and as the LOCATION.")
		}
		if table.Location, err = r.Catalog.ResolvePath(s.Name[1]); err != nil {
			return nil, err
		}
	}
	table.Provider = s.Provider
	setLabelsAside(table)
	if mode, given := table.Options[dataset.OptionOverwriteMode]; given && table.Hive && !strings.EqualFold(mode, "dynamic") {
		return nil, sqlerr.InvalidOptions.New("A Hive-format table always overwrites dynamically.").
			Suggest("Leave out partitionOverwriteMode, or write USING.")
	}
	if s.External && table.Location == "" {
		err = r.placeExternal(ctx, s, table)
	}
	if table.Location != "" {
		maps.DeleteFunc(table.Properties, func(key, value string) bool { return strings.EqualFold(key+"="+value, "external=true") })
	}
	return table, err
}

// placeExternal gives an EXTERNAL table without a LOCATION the folder that it would have if it were managed, as Hive does.
func (r *Runner) placeExternal(ctx context.Context, s *sql.CreateTable, table *catalog.Object) error {
	if s.Format != "" && !table.Hive {
		return sqlerr.InvalidEmptyLocation.New("An EXTERNAL table with USING needs a LOCATION.")
	}
	if strings.EqualFold(table.Properties["external.table.purge"], "true") {
		return nil // its files go with it, so it is as good as managed
	}
	var err error
	table.Location, err = r.Catalog.DefaultFolder(ctx, s.Name)
	return err
}

func (r *Runner) declareColumns(ctx context.Context, s *sql.CreateTable, table *catalog.Object) (err error) {
	if table.Columns, err = r.columns(ctx, s.Columns); err != nil {
		return err
	}
	switch {
	case table.Columns == nil && table.Location == "":
		return sqlerr.UnableToInferSchema.New("The table has no columns.").
			Suggest("Declare them, or add AS and a query, or a LOCATION with files.")
	case table.Columns == nil && s.PartitionBy != nil:
		return sqlerr.SpecifyPartitionIsNotAllowed.New("Without declared columns, the partition columns are found from the folders.").
			Suggest("Leave out PARTITIONED BY.")
	case table.Columns != nil && dataset.IsHiveText(table.Format): // Hive finds no partitions by itself
	case table.Location != "" && s.PartitionBy == nil:
		if err := checkDistinctAtAnyDepth(table.Columns, r.casingOf(table)); err != nil {
			return err
		}
		table.Columns, table.PartitionColumns, err = r.Catalog.Infer(ctx, table)
		return err
	}
	return r.partitionBy(table, s.PartitionBy)
}

// copyDefinition serves CREATE TABLE LIKE.
func (r *Runner) copyDefinition(ctx context.Context, s *sql.CreateTable, table *catalog.Object) error {
	model, err := r.describe(ctx, s.Like)
	if err != nil {
		return err
	}
	table.Columns, table.PartitionColumns = model.Columns, model.PartitionColumns
	if model.IsDelta() {
		table.Columns = catalog.ColumnsOf(model.Columns)
		return r.partitionBy(table, types.FieldNames(model.LogPartitions))
	}
	table.Buckets = model.Buckets
	if s.Format == "" && !s.StoredAs && !model.IsView() {
		table.Format, table.Provider, table.Hive = model.Format, model.Provider, model.Hive
		table.Options = merged(model.Options, table.Options)
	}
	return nil
}

func (r *Runner) drop(ctx context.Context, s *sql.Drop) error {
	o, err := r.find(ctx, s.Name, s.IfExists)
	switch {
	case o == nil:
		return err
	case o.IsView() != s.View && !o.Temporary():
		return sqlerr.WrongCommandForObjectType.New("%s is not a %s.", catalog.Quote(o.Name()), kindName(s.View)).
			Suggest("Use DROP %s.", kindName(o.IsView()))
	}
	return r.Catalog.Drop(ctx, o)
}

func kindName(view bool) string {
	if view {
		return "VIEW"
	}
	return "TABLE"
}
