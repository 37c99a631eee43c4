package command

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/catalog/settings"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/expr/eval"
	"github.com/gsql/gsql/internal/storage/delta"
	"github.com/gsql/gsql/internal/storage/store"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

// maintain starts a statement that only a Delta table can serve.
func (r *Runner) maintain(ctx context.Context, name []string, operation string) (*catalog.Relation, *delta.Write, error) {
	target, err := r.Binder.Catalog.DeltaTable(ctx, name, nil)
	if err != nil {
		return nil, nil, err
	}
	w, err := r.Catalog.DeltaWrite(target, operation)
	return target, w, err
}

func (r *Runner) restore(ctx context.Context, s *sql.Restore) (*Rows, error) {
	_, w, err := r.maintain(ctx, s.Table, "RESTORE")
	if err != nil {
		return nil, err
	}
	rows := newRows()
	for _, name := range []string{
		"table_size_after_restore", "num_of_files_after_restore", "num_removed_files", "num_restored_files",
		"removed_files_size", "restored_files_size",
	} {
		rows.addColumn(name, types.BigInt)
	}
	if r.isDryRun() { // the version may be one that the script would have made
		return rows, nil
	}
	q := selectAll(s.At, s.Table)
	q.Body.(*sql.Select).From = s.To
	earlier, err := r.Binder.Bind(ctx, q)
	if err != nil {
		return nil, err
	}
	old := earlier.Uses[len(earlier.Uses)-1].Table.(*delta.Table).Snapshot
	w.Parameters = map[string]string{"version": strconv.FormatInt(old.Version, 10)}
	added, removed, err := w.Restore(ctx, old)
	if err != nil {
		return nil, err
	}
	rows.add(old.Bytes(), int64(len(old.Files)), int64(len(removed)), int64(len(added)), delta.TotalSize(removed), delta.TotalSize(added))
	return rows, nil
}

func (r *Runner) optimize(ctx context.Context, s *sql.Optimize) (*Rows, error) {
	target, w, err := r.maintain(ctx, s.Table, "OPTIMIZE")
	if err != nil {
		return nil, err
	}
	if w.Picked, err = r.filesWhere(ctx, target, s.Where); err != nil {
		return nil, err
	}
	w.Parameters = map[string]string{"zOrderBy": asJSON(expr.Map(s.ZOrder, func(path []string) string { return strings.Join(path, ".") }))}
	var added, removed int
	switch {
	case s.ZOrder != nil:
		added, err = r.sortFiles(ctx, s, w)
		removed = len(w.Picked)
	case !r.isDryRun():
		added, removed, err = r.Catalog.Compact(ctx, w)
	}
	if err != nil {
		return nil, err
	}
	count := func(name string) types.Field { return types.Field{Name: name, Type: types.BigInt} }
	rows := newRows("path")
	rows.addColumn("metrics", types.StructOf(count("numFilesAdded"), count("numFilesRemoved"), count("totalConsideredFiles")))
	rows.add(store.URI(target.Log.Root), []any{int64(added), int64(removed), int64(len(w.Picked))})
	return rows, nil
}

// filesWhere returns the files of the partitions that meet a condition, which may be nil.
func (r *Runner) filesWhere(ctx context.Context, target *catalog.Relation, where sql.Expr) (files []*delta.File, err error) {
	table := target.Table.(*delta.Table)
	if where == nil {
		return table.Files, nil
	}
	row, partitions := expr.Map(table.Schema(), expr.ColumnOf), table.Partitions()
	condition, err := r.Binder.BindCondition(ctx, "the WHERE of OPTIMIZE", where, target.Name, row)
	if err != nil {
		return nil, err
	}
	known := expr.Map(partitions.Columns, func(i int) *expr.Column { return row[i] })
	if !expr.SetOf(known).Covers(condition) {
		return nil, sqlerr.DeltaNonPartitionColumnReference.At(where.Position(), "The WHERE of OPTIMIZE may only use partition columns.")
	}
	picked, err := eval.CompilePredicate(eval.LayoutOf(known), condition).Select(partitions.Values)
	return expr.Map(picked, func(i uint32) *delta.File { return table.Files[i] }), err
}

// sortFiles serves ZORDER BY with a plain sort, and returns how many files that has made.
func (r *Runner) sortFiles(ctx context.Context, s *sql.Optimize, w *delta.Write) (int, error) {
	q := selectWhere(s.At, s.Table, s.Where, &sql.Star{At: s.At})
	partitions := expr.Map(w.Base.Metadata.PartitionColumns, func(name string) []string { return []string{name} })
	for _, path := range append(partitions, s.ZOrder...) {
		q.OrderBy = append(q.OrderBy, sql.SortKey{Expr: &sql.Name{At: s.At, Parts: path, Quoted: true}, NullsFirst: true})
	}
	rows, err := r.Binder.Bind(ctx, q)
	if err != nil {
		return 0, err
	}
	w.Mode = delta.Rearrange
	err = r.runWrite(ctx, &write{rows: rows, sink: w})
	return w.Written.Files, err
}

func (r *Runner) vacuum(ctx context.Context, s *sql.Vacuum) (*Rows, error) {
	target, w, err := r.maintain(ctx, s.Table, "VACUUM")
	if err != nil {
		return nil, err
	}
	retention, err := w.Base.Metadata.Retention()
	if err != nil {
		return nil, err
	}
	if s.Hours != nil {
		if *s.Hours < retention.Hours() && r.Catalog.Settings().ChecksRetention() {
			return nil, sqlerr.DeltaVacuumRetentionPeriodTooShort.
				New("%s keeps removed files for %g hours. With less, VACUUM could take the files of a query or a write that is running.",
					catalog.Quote(target.Name), retention.Hours()).
				Suggest("If you are sure that none is, SET %s = false.", settings.KeyRetentionCheck)
		}
		retention = time.Duration(min(*s.Hours, delta.MaxRetention.Hours()) * float64(time.Hour))
	}
	var garbage []string
	if !r.isDryRun() {
		garbage, err = w.Base.Garbage(ctx, time.Now().Add(-retention))
	}
	switch {
	case err != nil:
		return nil, err
	case s.DryRun:
		return listOf("path", expr.Map(garbage, store.URI)), nil
	}
	return listOf("path", []string{store.URI(target.Log.Root)}), target.Log.Delete(ctx, garbage)
}
