package command

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/delta"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical/binder"
	"github.com/gsql/gsql/sql"
)

func asJSON(texts []string) string {
	text, _ := json.Marshal(append([]string{}, texts...)) // strings cannot fail
	return string(text)
}

func (r *Runner) insertDelta(ctx context.Context, s *sql.Insert, target *catalog.Relation) (*write, error) {
	table := target.Table.(*delta.Table)
	evolves := *cmp.Or(s.Evolves, new(r.Catalog.Settings().EvolvesSchemas()))
	in := binder.Insert{Columns: table.Fields(), Listed: s.Columns, ByName: s.ByName, Evolution: evolution(table, evolves)}
	var err error
	if in.Fixed, err = r.fixedValues(target, s.Partition); err != nil {
		return nil, err
	}
	if s.IfNotExists {
		return nil, sqlerr.Unsupported("INSERT .. IF NOT EXISTS on a Delta table")
	}
	if s.ReplaceWhere != nil {
		field := func(name string) sql.Expr { return &sql.Name{At: s.At, Parts: []string{"_metadata", name}} }
		in.Replaced = selectWhere(s.At, s.Table, s.ReplaceWhere, field("file_path"), field("row_index"))
		if target.View != nil { // in a dry run, where a query stands for its rows
			in.Replaced = nil
		}
	}
	rows, err := r.Binder.BindInsert(ctx, s.Query, in)
	if err != nil {
		return nil, err
	}
	w, err := r.Catalog.DeltaWrite(target, "WRITE", rows.Uses...)
	if err != nil {
		return nil, err
	}
	if w.Mode, err = r.deltaMode(ctx, s, len(in.Fixed) < len(table.Metadata.PartitionColumns)); err != nil {
		return nil, err
	}
	w.Fixed = in.Fixed
	w.Parameters = map[string]string{"mode": "Append", "partitionBy": asJSON(table.Metadata.PartitionColumns)}
	if w.Mode != delta.Append {
		w.Parameters["mode"] = "Overwrite"
	}
	result, sink, err := r.deltaRows(ctx, target, w, rows)
	if err == nil && s.ReplaceWhere != nil {
		w.Parameters["predicate"] = sql.FormatExpr(s.ReplaceWhere)
		replaced := check{class: sqlerr.DeltaReplaceWhereMismatch, name: "REPLACE WHERE " + w.Parameters["predicate"]}
		replaced.condition, err = r.Binder.BindCondition(ctx, "REPLACE WHERE", s.ReplaceWhere, target.Name, sink.row)
		sink.checks = append(sink.checks, replaced)
	}
	return result, err
}

func evolution(table *delta.Table, evolves bool) binder.Evolution {
	switch {
	case !evolves:
		return binder.KeepsColumns
	case table.Metadata.WidensTypes():
		return binder.WidensColumns
	}
	return binder.AddsColumns
}

// deltaRows returns the write of some rows to a table that exists. It gains their new columns, and its constraints hold.
func (r *Runner) deltaRows(
	ctx context.Context, target *catalog.Relation, w *delta.Write, rows *binder.Bound,
) (*write, *checkedSink, error) {
	result := &write{rows: rows}
	if rows.Evolved != nil {
		if err := cmp.Or(checkDistinctAtAnyDepth(rows.Evolved, types.AnyCase), w.Evolve(rows.Evolved)); err != nil {
			return nil, nil, err
		}
		result.pretend = func() error { return r.pretendCommit(ctx, target, &w.Commit) }
	}
	sink, err := r.constrained(ctx, w, cmp.Or(w.Next, w.Base), w.Mode)
	result.sink = sink
	return result, sink, err
}

func (r *Runner) deltaMode(ctx context.Context, s *sql.Insert, hasDynamic bool) (delta.Mode, error) {
	if s.ReplaceWhere != nil {
		return delta.Change, nil
	}
	table, err := r.Catalog.FindIfExists(ctx, s.Table)
	if err != nil {
		return 0, err
	}
	mode, err := r.insertMode(s, cmp.Or(table, &catalog.Object{}), hasDynamic)
	return map[catalog.Mode]delta.Mode{catalog.Overwrite: delta.Overwrite, catalog.OverwriteTouched: delta.OverwriteTouched}[mode], err
}

// fixedValues returns those that a PARTITION clause gives, by the index of their column.
func (r *Runner) fixedValues(target *catalog.Relation, spec []sql.PartitionValue) (map[int]any, error) {
	table, values := target.Table.(*delta.Table), map[int]any{}
	fields := table.Fields()
	for _, p := range spec {
		i := r.casing().FieldIndex(fields, p.Name)
		if i < 0 || !table.Columns[i].IsPartition {
			return nil, sqlerr.PartitionsNotFound.New("`%s` is not a partition column of %s.", p.Name, catalog.Quote(target.Name)).
				SuggestNearest(p.Name, table.Metadata.PartitionColumns).At(p.Pos)
		}
		if p.Value == nil {
			continue
		}
		var err error
		if values[i], err = r.partitionValue(p.Value, fields[i].Type); err != nil {
			return nil, sqlerr.WithPos(err, p.Pos)
		}
	}
	return values, nil
}
