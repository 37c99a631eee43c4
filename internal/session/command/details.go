package command

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/storage/store"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
	"github.com/gsql/gsql/stats"
)

// detail is a line of DESCRIBE EXTENDED or SHOW TABLE EXTENDED.
type detail struct{ name, value string }

const unknown = "UNKNOWN"

// details returns those that a table or view has, under Spark's names and in its order.
func (r *Runner) details(o *catalog.Object, analyzed *stats.Table) []detail {
	o = r.redacted(o)
	parts := append([]string{"", ""}, o.Name()...)
	parts = parts[len(parts)-3:]
	created := unknown
	if at := o.Created(); !at.IsZero() {
		created = at.Format("Mon Jan 02 15:04:05 MST 2006")
	}
	all := []detail{
		{"Catalog", parts[0]}, {"Database", parts[1]}, {"Table", parts[2]},
		{"Created Time", created}, {"Last Access", unknown}, {"Created By", "gsql"},
	}
	properties := detail{"Table Properties", clause("[%s]", pairs(o.Properties, "%s=%s"))}
	if o.IsView() {
		all = slices.Concat(all, r.viewDetails(o), []detail{properties})
	} else {
		all = slices.Concat(all, tableDetails(o), []detail{properties}, storageDetails(o, analyzed))
	}
	return slices.DeleteFunc(all, func(d detail) bool { return d.value == "" })
}

// nameList returns [`a`, `b`].
func nameList(names []string) string {
	return "[" + strings.Join(expr.Map(names, func(name string) string { return catalog.Quote([]string{name}) }), ", ") + "]"
}

// shownMode returns the schema mode of a view, or "" where views have none.
func (r *Runner) shownMode(view *catalog.Object) string {
	if !r.Catalog.Settings().ViewModes() {
		return ""
	}
	return string(r.Catalog.SchemaMode(view))
}

func (r *Runner) viewDetails(o *catalog.Object) []detail {
	kind, comment, mode := detail{"Type", "VIEW"}, detail{"Comment", o.Comment}, detail{"View Schema Mode", r.shownMode(o)}
	q := o.Query
	if q == nil {
		return []detail{kind, comment, mode}
	}
	original, outputs := q.Text, q.Names
	if o.Temporary() {
		original = ""
	}
	if outputs == nil {
		outputs = types.FieldNames(o.Columns)
	}
	return []detail{
		kind, comment, {"View Text", q.Text}, {"View Original Text", original}, mode,
		{"View Catalog and Namespace", catalog.SQLName([]string{cmp.Or(q.Catalog, catalog.Name), q.Database})},
		{"View Query Output Columns", nameList(outputs)},
	}
}

func tableDetails(o *catalog.Object) []detail {
	kind, provider := "MANAGED", cmp.Or(o.Provider, o.Format)
	if o.Location != "" {
		kind = "EXTERNAL"
	}
	if o.Hive {
		provider = "hive"
	}
	all := []detail{{"Type", kind}, {"Provider", provider}}
	if b := o.Buckets; b != nil {
		all = append(all, detail{"Num Buckets", strconv.Itoa(b.Count)}, detail{"Bucket Columns", nameList(b.Columns)},
			detail{"Sort Columns", nameList(b.SortedBy)})
	}
	return append(all, detail{"Comment", o.Comment})
}

func storageDetails(o *catalog.Object, analyzed *stats.Table) (all []detail) {
	if analyzed != nil {
		all = append(all, detail{"Statistics", fmt.Sprintf("%.0f rows", analyzed.Rows)})
	}
	all = append(all, detail{"Location", store.URI(o.Folder())})
	if classes := hiveFormatOf(o.Format); o.Hive {
		all = append(all, detail{"Serde Library", classes.serde}, detail{"InputFormat", classes.input}, detail{"OutputFormat", classes.output})
	}
	all = append(all, detail{"Storage Properties", clause("[%s]", pairs(o.Options, "%s=%s"))})
	if o.PartitionColumns > 0 {
		all = append(all, detail{"Partition Provider", "Catalog"})
	}
	return all
}

func (r *Runner) showTableExtended(ctx context.Context, s *sql.ShowTableExtended) (*Rows, error) {
	rows := newRows("namespace", "tableName")
	rows.addColumn("isTemporary", types.Boolean)
	rows.addColumn("information", types.String)
	add := func(o *catalog.Object, details []detail) {
		database, name := splitName(o)
		lines := expr.Map(details, func(d detail) string { return d.name + ": " + d.value + "\n" })
		rows.add(database, name, o.Temporary(), strings.Join(lines, ""))
	}
	if s.Partition != nil {
		table, selector, err := r.findPartition(ctx, append(slices.Clone(s.Database), s.Pattern), s.Partition)
		if err == nil {
			add(table, partitionDetails(table, selector))
		}
		return rows, err
	}
	objects, err := r.Catalog.Objects(ctx, s.Database)
	matches := like(s.Pattern)
	for _, o := range objects {
		if _, name := splitName(o); !matches(name) {
			continue
		}
		if r.columnsMayChange(o) || o.IsDelta() {
			if o, err = r.describe(ctx, o.Name()); err != nil {
				return nil, err
			}
		}
		details := r.details(o, nil)
		if o.PartitionColumns > 0 {
			details = append(details, detail{"Partition Columns", nameList(types.FieldNames(o.PartitionFields()))})
		}
		row := &types.Type{Kind: types.KindStruct, Fields: r.withNullability(ctx, o)}
		tree := types.Tree(row.Plain().Fields, 0, func(name string) string { return name })
		add(o, append(details, detail{"Schema", tree}))
	}
	return rows, err
}

// withNullability returns the columns of o, and marks those that a view's query never leaves NULL.
func (r *Runner) withNullability(ctx context.Context, o *catalog.Object) []types.Field {
	columns := slices.Clone(o.Columns)
	if !o.IsView() || o.Query == nil {
		return columns
	}
	if q, err := r.Binder.Bind(ctx, selectAll(sql.At{}, o.Name())); err == nil && len(q.Columns) == len(columns) {
		for i, field := range q.Fields() {
			columns[i].Type, columns[i].NotNull = field.Type, field.NotNull
		}
	}
	return columns
}

func partitionDetails(table *catalog.Object, selector dataset.Selector) []detail {
	values := expr.Map(selector, func(folder string) string {
		if plain, err := url.PathUnescape(folder); err == nil {
			return plain
		}
		return folder
	})
	return []detail{
		{"Partition Values", "[" + strings.Join(values, ", ") + "]"},
		{"Location", store.URI(table.Folder()) + "/" + strings.Join(selector, "/")}, {"Created Time", unknown}, {"Last Access", unknown},
	}
}
