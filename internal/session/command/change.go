package command

import (
	"context"
	"slices"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/delta"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

// changeRows binds an UPDATE, a DELETE or a MERGE.
func (r *Runner) changeRows(ctx context.Context, s *sql.Change) (*write, error) {
	target, err := r.changeTarget(ctx, s)
	if err != nil {
		return nil, err
	}
	table := target.Table.(*delta.Table)
	evolves := s.Evolves || s.Source != nil && r.Catalog.Settings().EvolvesSchemas()
	rows, err := r.Binder.BindChange(ctx, s, table.Fields(), evolution(table, evolves))
	if err != nil {
		return nil, err
	}
	w, err := r.Catalog.DeltaWrite(target, s.Verb, append([]*catalog.Relation{target}, rows.Uses...)...)
	if err != nil {
		return nil, err
	}
	w.Mode = delta.Change
	// Several source rows may remove one row only if all that a match can do is DELETE.
	w.MayRepeat = !slices.ContainsFunc(s.Clauses, func(c sql.ChangeClause) bool {
		return c.When == sql.Matched && (!c.Deletes || c.Condition != nil)
	})
	predicate := s.On
	if s.Source == nil {
		predicate = s.Clauses[0].Condition
	}
	if predicate != nil {
		w.Parameters = map[string]string{"predicate": sql.FormatExpr(predicate)}
	}
	result, _, err := r.deltaRows(ctx, target, w, rows)
	if err == nil {
		result.counts = func() *Rows { return changeCounts(w.Changed, s.Source != nil) }
	}
	return result, err
}

func changeCounts(c delta.Changed, isMerge bool) *Rows {
	names, counts := []string{"num_affected_rows"}, []any{c.Updated + c.Deleted + c.Inserted}
	if isMerge {
		names = append(names, "num_updated_rows", "num_deleted_rows", "num_inserted_rows")
		counts = append(counts, c.Updated, c.Deleted, c.Inserted)
	}
	rows := newRows()
	for _, name := range names {
		rows.addColumn(name, types.BigInt)
	}
	rows.add(counts...)
	return rows
}

// changeTarget returns the Delta table that a statement names, itself or through temporary views.
func (r *Runner) changeTarget(ctx context.Context, s *sql.Change) (*catalog.Relation, error) {
	named, err := r.Binder.Catalog.Lookup(ctx, s.Table, nil)
	switch {
	case err != nil || named.Log != nil:
		return named, err
	case !named.Temporary || named.View == nil:
		return nil, sqlerr.UnsupportedFeatureTableOperation.New("As in Spark, %s needs a Delta table, and %s is not one.",
			s.Verb, catalog.Quote(named.Name)).Suggest("Rewrite the table with INSERT OVERWRITE, or create it USING delta.")
	}
	viewed, err := r.Binder.ViewedTable(ctx, s.At, s.Table)
	if viewed == nil && err == nil {
		err = sqlerr.UnsupportedFeatureTableOperation.New("%s needs a Delta table, and the view %s does not select all of one unchanged.",
			s.Verb, catalog.Quote(named.Name)).Suggest("Name the table itself.")
	}
	return viewed, err
}
