package command

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical/binder"
	"github.com/gsql/gsql/sql"
	"github.com/gsql/gsql/stats"
)

// describe returns a definition with the columns that a query would find now.
func (r *Runner) describe(ctx context.Context, name []string) (*catalog.Object, error) {
	o, err := r.find(ctx, name, catalog.IsPath(name))
	switch {
	case err != nil:
		return nil, err
	case o == nil:
		o = &catalog.Object{}
	case !o.IsView():
		return r.Catalog.WithLatestLog(ctx, o)
	case !r.columnsMayChange(o):
		return o, nil
	}
	q, err := r.Binder.Bind(ctx, selectAll(sql.At{}, name))
	if err != nil && o.Query != nil && ctx.Err() == nil {
		return o, nil // as in Spark, a view that no longer binds can still be looked at
	} else if err != nil {
		return nil, err
	}
	now := *o
	now.Columns = catalog.ColumnsOf(q.Fields())
	if o.Query != nil && r.Catalog.SchemaMode(o) == sql.SchemaEvolution {
		now.Query = new(*o.Query)
		now.Query.Names = nil
		if o.Query.Outputs != nil {
			now.Query.Outputs = types.FieldNames(now.Columns)
		}
		return &now, nil
	}
	for i, column := range now.Columns {
		if d := types.FieldIndex(o.Columns, column.Name); d >= 0 {
			now.Columns[i].Comment = o.Columns[d].Comment
		}
	}
	return &now, nil
}

func (r *Runner) columnsMayChange(o *catalog.Object) bool {
	if !o.IsView() || o.Query == nil {
		return o.IsView()
	}
	mode := r.Catalog.SchemaMode(o)
	return mode == sql.SchemaEvolution || mode == sql.SchemaTypeEvolution
}

func (r *Runner) describeTable(ctx context.Context, s *sql.DescribeTable) (*Rows, error) {
	o, err := r.describe(ctx, s.Table)
	if err == nil && s.Partition != nil {
		err = r.checkDescribedPartition(ctx, o, s)
	}
	if err != nil {
		return nil, err
	}
	var analyzed *stats.Table
	if s.Extended && o.Stats != nil {
		if analyzed, err = r.currentStats(ctx, s.Table); err != nil {
			return nil, err
		}
	}
	if s.Column != nil {
		return r.describeColumn(o, s, analyzed)
	}
	rows := newRows("col_name", "data_type", "comment")
	addColumns(rows, o.Columns)
	addSection(rows, "# Partition Information", slices.Concat(o.PartitionFields(), o.LogPartitions))
	addSection(rows, "# Clustering Information", slices.DeleteFunc(slices.Clone(o.Columns), func(c types.Field) bool {
		return !slices.ContainsFunc(o.Clustering, func(name string) bool { return strings.EqualFold(name, c.Name) })
	}))
	if s.Extended && !o.Temporary() {
		addHeading(rows, "# Detailed Table Information")
		for _, d := range r.details(o, analyzed) {
			rows.add(d.name, d.value, "")
		}
	}
	defaults := slices.DeleteFunc(slices.Clone(o.Columns), func(c types.Field) bool { return c.Default == "" })
	if len(defaults) > 0 {
		addHeading(rows, "# Column Default Values")
	}
	for _, column := range defaults {
		rows.add(column.Name, column.Type.String(), column.Default)
	}
	return rows, nil
}

func (r *Runner) describeQuery(ctx context.Context, s *sql.DescribeQuery) (*Rows, error) {
	q, err := r.Binder.Bind(ctx, s.Query)
	if err != nil {
		return nil, err
	}
	rows := newRows("col_name", "data_type", "comment")
	addColumns(rows, q.Fields())
	return rows, nil
}

func (r *Runner) checkDescribedPartition(ctx context.Context, o *catalog.Object, s *sql.DescribeTable) error {
	if o.IsView() {
		return sqlerr.ForbiddenOperation.New("%s is a view, so it has no partitions to describe.", catalog.Quote(s.Table))
	}
	_, _, err := r.findPartition(ctx, s.Table, s.Partition)
	if err == nil && (s.Extended || s.Column != nil) {
		return sqlerr.Unsupported("the details of one partition in DESCRIBE").Suggest("Partitions are only folders, which SHOW PARTITIONS lists.")
	}
	return err
}

func addSection(rows *Rows, heading string, columns []types.Field) {
	if len(columns) > 0 {
		rows.add(heading, "", "")
		rows.add("# col_name", "data_type", "comment")
		addColumns(rows, columns)
	}
}

// currentStats returns what ANALYZE found for a table whose files have not changed since, or nil.
func (r *Runner) currentStats(ctx context.Context, name []string) (*stats.Table, error) {
	relation, err := r.Binder.Catalog.Lookup(ctx, name, nil)
	if err != nil || relation.Table == nil || relation.StatsFingerprint != relation.Fingerprint {
		return nil, err
	}
	return relation.Stats, nil
}

func addColumns(rows *Rows, columns []types.Field) {
	for _, column := range columns {
		var comment any
		if column.Comment != "" {
			comment = column.Comment
		}
		rows.add(column.Name, column.Type.String(), comment)
	}
}

func addHeading(rows *Rows, heading string) {
	rows.add("", "", "")
	rows.add(heading, "", "")
}

// pairs lists a map's entries in order, each in a layout for its key and value.
func pairs(values map[string]string, layout string) string {
	var entries []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		entries = append(entries, fmt.Sprintf(layout, key, values[key]))
	}
	return strings.Join(entries, ", ")
}

func (r *Runner) describeColumn(o *catalog.Object, s *sql.DescribeTable, analyzed *stats.Table) (*Rows, error) {
	last := len(s.Column) - 1
	qualifier := "." + strings.ToLower(catalog.SQLName(s.Column[:last]))
	if last > 0 && !strings.HasSuffix("."+catalog.SQLName(o.Name()), qualifier) {
		return nil, sqlerr.Unsupported("DESCRIBE of a nested column")
	}
	i := r.casing().FieldIndex(o.Columns, s.Column[last])
	if i < 0 {
		return nil, binder.NoSuchColumn(s.Column[last], o.Columns)
	}
	column := o.Columns[i]
	rows := newRows("info_name", "info_value")
	rows.add("col_name", column.Name)
	rows.add("data_type", column.Type.String())
	rows.add("comment", cmp.Or(column.Comment, "NULL"))
	if !s.Extended {
		return rows, nil
	}
	figures := map[string]any{}
	if analyzed != nil && i < len(analyzed.Columns) && (analyzed.Columns[i].Distinct > 0 || analyzed.Columns[i].Nulls > 0) {
		figures = r.figures(analyzed.Columns[i], analyzed.Rows, column.Type.Plain())
	}
	for _, name := range []string{"min", "max", "num_nulls", "distinct_count", "avg_col_len", "max_col_len", "histogram"} {
		rows.add(name, cmp.Or(figures[name], any("NULL")))
	}
	return rows, nil
}

// figures returns a column's statistics as text, under Spark's names.
func (r *Runner) figures(c stats.Column, rows float64, t *types.Type) map[string]any {
	distinct := min(c.Distinct, rows-c.Nulls*rows) // the planner's is at least 1
	figures := map[string]any{"num_nulls": fmt.Sprintf("%.0f", c.Nulls*rows), "distinct_count": fmt.Sprintf("%.0f", distinct)}
	if t.Width() == 0 { // Spark keeps no range of strings
		if c.Width > 0 {
			figures["avg_col_len"] = fmt.Sprintf("%.0f", math.Ceil(c.Width-stats.OffsetWidth))
		}
		return figures
	}
	figures["max_col_len"] = strconv.Itoa(t.Width())
	figures["avg_col_len"] = figures["max_col_len"]
	for name, value := range map[string]any{"min": c.Range.Min, "max": c.Range.Max} {
		figures[name], _ = cast.Value(value, t, types.String, r.storeOptions()) // every value has a text
	}
	return figures
}

func (r *Runner) describeDelta(ctx context.Context, s *sql.DescribeDelta) (*Rows, error) {
	description, err := r.Binder.Catalog.DescribeDelta(ctx, s, nil)
	if err != nil {
		return nil, err
	}
	return &Rows{Fields: description.Fields, Batch: description.Rows}, nil
}
