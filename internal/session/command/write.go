package command

import (
	"cmp"
	"context"
	"errors"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical/binder"
	"github.com/gsql/gsql/sql"
)

// write is a statement that stores the rows of a query, bound and checked.
type write struct {
	rows *binder.Bound
	sink source.Sink
	// pretend does to a dry run what the write would do to the warehouse. It may be nil.
	pretend func() error
	// counts returns what the write has done, if Spark reports that.
	counts func() *Rows
}

// IsWrite reports whether a statement stores the rows of a query.
func IsWrite(stmt sql.Statement) bool {
	switch s := stmt.(type) {
	case *sql.Insert, *sql.InsertDirectory, *sql.Change:
		return true
	case *sql.CreateTable:
		return s.Query != nil
	}
	return false
}

func (r *Runner) bindWrite(ctx context.Context, stmt sql.Statement) (*write, error) {
	switch s := stmt.(type) {
	case *sql.Insert:
		return r.insert(ctx, s)
	case *sql.Change:
		return r.changeRows(ctx, s)
	case *sql.InsertDirectory:
		return r.insertDirectory(ctx, s)
	case *sql.CreateTable:
		return r.createTableAs(ctx, s)
	}
	return nil, sqlerr.Internal("%T is not a write.", stmt)
}

// BindWrite returns the plan of a statement for which IsWrite holds. Running that plan is the whole statement.
func (r *Runner) BindWrite(ctx context.Context, stmt sql.Statement) (*binder.Bound, error) {
	w, err := r.bindWrite(ctx, stmt)
	if err != nil {
		return nil, err
	}
	return w.rows.Into(w.sink), nil
}

// BindQueryOf returns the plan of the query inside a command, without the write.
func (r *Runner) BindQueryOf(ctx context.Context, stmt sql.Statement) (*binder.Bound, error) {
	switch stmt.(type) {
	case *sql.Insert, *sql.Change: // they depend on the table, as for its DEFAULTs
		w, err := r.bindWrite(ctx, stmt)
		if err != nil {
			return nil, err
		}
		return cmp.Or(w.rows.Source, w.rows), nil
	}
	return r.Binder.Bind(ctx, sql.QueryOf(stmt))
}

func (r *Runner) write(ctx context.Context, stmt sql.Statement) (*Rows, error) {
	w, err := r.bindWrite(ctx, stmt)
	if err != nil {
		return nil, err
	}
	if err := r.runWrite(ctx, w); err != nil || w.counts == nil {
		return nil, err
	}
	return w.counts(), nil
}

// multiInsert binds every INSERT before it runs one, so that all read the same rows. As in Spark, each commits by itself.
func (r *Runner) multiInsert(ctx context.Context, s *sql.MultiInsert) (err error) {
	writes := make([]*write, len(s.Inserts))
	for i, insert := range s.Inserts {
		if writes[i], err = r.bindWrite(ctx, insert); err != nil {
			return sqlerr.WithPos(err, insert.Position())
		}
	}
	for i, w := range writes {
		err := r.runWrite(ctx, w)
		if i > 0 && errors.Is(err, catalog.ErrConflict) { // running the statement again would repeat the earlier ones
			err = sqlerr.ConcurrentModification.New("The table has changed since it was read. Only the INSERTs before this one are done.")
		}
		if err != nil {
			return sqlerr.WithPos(err, s.Inserts[i].Position())
		}
	}
	return nil
}

func (r *Runner) runWrite(ctx context.Context, w *write) error {
	switch {
	case !r.isDryRun():
		return r.Execute(ctx, w.rows.Into(w.sink))
	case w.pretend != nil:
		return w.pretend()
	}
	return nil
}

func (r *Runner) createTableAs(ctx context.Context, s *sql.CreateTable) (*write, error) {
	table, err := r.newTable(ctx, s)
	if err != nil {
		return nil, err
	}
	if s.Columns != nil {
		return nil, sqlerr.ParseSyntaxError.New("CREATE TABLE AS takes its columns from the query, so it cannot declare any.")
	}
	q, err := r.Binder.Bind(ctx, s.Query)
	if err != nil {
		return nil, err
	}
	if table.IsDelta() {
		return r.createDeltaAs(ctx, s, table, q)
	}
	table.Columns = catalog.ColumnsOf(q.Fields())
	if err := r.partitionBy(table, s.PartitionBy); err != nil {
		return nil, err
	}
	table.Columns = storedColumns(table)
	if err := cmp.Or(catalog.CheckProperties(table, table.Properties), r.checkTable(table, true)); err != nil {
		return nil, err
	}
	// As in Spark, the first rows are not checked against the lengths that the columns keep.
	q.Columns = inOrderOf(table, q)
	if table.Format == dataset.FormatOpenCSV { // its columns have become strings
		if q, err = r.Binder.BindInsert(ctx, s.Query, binder.Insert{Columns: table.Columns, ByName: true}); err != nil {
			return nil, err
		}
	}
	r.Catalog.TrackPartitions(ctx, table)
	taken := ifExists(s.IfNotExists, s.Replace)
	if s.Saved && s.Replace {
		taken = catalog.ReplaceOutput
	}
	sink, err := r.Catalog.CreateSink(ctx, s.Name, table, taken, q.Uses...)
	pretend := func() (err error) {
		if table.Query, err = r.DryRun.NewStandIn(r.Catalog, sql.Format(s.Query), table.Columns, q.Uses); err != nil {
			return err
		}
		return r.Catalog.Create(ctx, s.Name, table, taken)
	}
	return &write{rows: q, sink: sink, pretend: pretend}, err
}

// inOrderOf returns the columns of a query as the table that is made of them has them: with the partition columns last.
func inOrderOf(table *catalog.Object, q *binder.Bound) []*expr.Column {
	fields := q.Fields()
	return expr.Map(table.Columns, func(c types.Field) *expr.Column { return q.Columns[types.FieldIndex(fields, c.Name)] })
}

func (r *Runner) insertDirectory(ctx context.Context, s *sql.InsertDirectory) (_ *write, err error) {
	output := &catalog.Object{}
	if output.Options, output.Location, err = r.fileOptions(s.Options, s.Path); err != nil {
		return nil, err
	}
	if err := setFormat(output, s.Format, s.StoredAs, s.Hive); err != nil {
		return nil, err
	}
	if output.Location == "" {
		return nil, sqlerr.InvalidEmptyLocation.New("The directory has no path.")
	}
	q, err := r.Binder.Bind(ctx, s.Query)
	if err != nil {
		return nil, err
	}
	output.Columns = catalog.ColumnsOf(q.Fields())
	if s.Saving != nil {
		return r.save(output, q, s.Saving)
	}
	if !dataset.IsHiveText(output.Format) { // whose files have no names
		err = checkDistinct(output.Columns, r.casingOf(output))
	}
	if err := cmp.Or(err, r.checkTable(output, true)); err != nil {
		return nil, err
	}
	pretend := func() error {
		standIn, err := r.DryRun.NewStandIn(r.Catalog, sql.Format(s.Query), output.Columns, q.Uses)
		if err == nil {
			r.DryRun.SetOutput(output.Location, standIn)
		}
		return err
	}
	return &write{rows: q, sink: r.Catalog.DirectorySink(output), pretend: pretend}, nil
}
