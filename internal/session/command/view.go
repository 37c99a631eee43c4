package command

import (
	"cmp"
	"context"
	"slices"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

func (r *Runner) createView(ctx context.Context, s *sql.CreateView) error {
	if s.Query == nil {
		return r.createFileView(ctx, s)
	}
	name, err := r.viewName(s)
	if err := cmp.Or(r.checkSchemaMode(s.SchemaMode, s.Temporary), err); err != nil {
		return err
	}
	view, err := r.defineView(ctx, s, name)
	switch {
	case err != nil:
		return err
	case s.Temporary:
		return r.Catalog.CreateTemporary(ctx, s.Name, s.Global, view, ifExists(s.IfNotExists, s.Replace))
	case s.Replace:
		if old, _ := r.Catalog.FindIfExists(ctx, name); old != nil && old.IsView() { // Create reports any error
			r.Catalog.EndCaches(old)
		}
	}
	return r.Catalog.Create(ctx, s.Name, view, ifExists(s.IfNotExists, s.Replace))
}

// viewName returns the name that relations will have for a new view.
func (r *Runner) viewName(s *sql.CreateView) ([]string, error) {
	name := r.casing().Key(s.Name[0])
	switch {
	case s.Global:
		return []string{catalog.GlobalDatabase, name}, nil
	case s.Temporary:
		return []string{name}, nil
	}
	return r.Catalog.Qualify(s.Name)
}

// createFileView reads no file: a script may declare many more views than it uses.
func (r *Runner) createFileView(ctx context.Context, s *sql.CreateView) (err error) {
	view := &catalog.Object{Comment: s.Comment}
	if view.Format, err = formatName(s.Format); err != nil {
		return err
	}
	if view.Options, view.Location, err = r.fileOptions(s.Options, ""); err != nil {
		return err
	}
	if view.Location == "" && (s.Columns == nil || view.IsDelta()) {
		return sqlerr.UnableToInferSchema.New("The view names no files.").Suggest("Add OPTIONS (path '...').")
	}
	for _, column := range s.Columns {
		if column.Default != nil {
			return sqlerr.Unsupported("DEFAULT in a temporary view").At(column.Pos)
		}
		view.Columns = append(view.Columns, types.Field{Name: column.Name, Type: column.Type, Metadata: types.Metadata{Comment: column.Comment}})
	}
	switch {
	case !view.IsDelta():
		err = cmp.Or(checkDistinct(view.Columns, r.casing()), dataset.CheckOptions(ctx, view.Format, view.Options))
	case view.Columns != nil:
		err = sqlerr.Unsupported("declared columns in a view of a Delta table").Suggest("Leave them out: its log has them.")
	}
	if err != nil {
		return err
	}
	return r.Catalog.CreateTemporary(ctx, s.Name, s.Global, view, ifExists(s.IfNotExists, s.Replace))
}

// defineView binds and checks the query of a view with the given full name.
func (r *Runner) defineView(ctx context.Context, s *sql.CreateView, name []string) (*catalog.Object, error) {
	q, err := r.Binder.Bind(ctx, s.Query)
	if err != nil {
		return nil, err
	}
	fields := q.Fields()
	uses := q.Uses
	view := &catalog.Object{Columns: catalog.ColumnsOf(fields), Comment: s.Comment, Properties: propertyMap(s.Properties)}
	if s.Columns != nil && len(s.Columns) != len(fields) {
		return nil, sqlerr.CreateViewColumnArityMismatch.New("The view names %d columns, but its query has %d.", len(s.Columns), len(fields))
	}
	for i, column := range s.Columns {
		view.Columns[i].Name, view.Columns[i].Comment = column.Name, cmp.Or(column.Comment, view.Columns[i].Comment)
	}
	if err := checkLasting(q, s.Temporary); err != nil {
		return nil, err
	}
	if !s.Temporary {
		if err := r.checkStorable(s); err != nil {
			return nil, err
		}
	}
	replacesItself := slices.ContainsFunc(uses, func(used *catalog.Relation) bool { return !used.Indirect && slices.Equal(used.Name, name) })
	if s.Replace && replacesItself {
		return nil, sqlerr.RecursiveView.New("The view %s would be defined by itself.", catalog.Quote(name)).
			Suggest("Give the new view another name.")
	}
	view.Query = r.Catalog.NewQuery(s.Query, s.QueryText, fields, uses)
	view.Query.SchemaMode = s.SchemaMode
	if set := r.Catalog.Settings(); s.SchemaMode == "" && (!set.ViewModes() || !set.ViewCompensation()) {
		view.Query.SchemaMode = sql.SchemaBinding
	}
	if s.Columns != nil {
		view.Query.Names = types.FieldNames(fields)
		if s.SchemaMode == sql.SchemaEvolution { // the view's own names fix its columns
			view.Query.SchemaMode = sql.SchemaTypeEvolution
		}
	}
	view.Query.Params = new(r.Binder.Params)
	if !slices.ContainsFunc(firstSelect(s.Query).Items, func(item sql.Expr) bool { return sql.Has[*sql.Star](item) }) {
		view.Query.Outputs = nil // the columns cannot shift, whereas a name made from an expression's text can change
	}
	return view, checkDistinct(view.Columns, r.casing())
}

// checkStorable fails for a view that would mean nothing to another session.
func (r *Runner) checkStorable(s *sql.CreateView) error {
	if sql.Has[*sql.Parameter](s.Query) {
		return sqlerr.Unsupported("parameters in a stored view")
	}
	if s.Columns != nil {
		return nil
	}
	for _, item := range firstSelect(s.Query).Items {
		if !r.isNamed(item) {
			return sqlerr.CreatePermanentViewWithoutAlias.New("Each column of a stored view needs a name.").
				Suggest("Add AS and a name.").At(item.Position())
		}
	}
	return nil
}

// isNamed reports whether a select item has a name that is not made up from its text.
func (r *Runner) isNamed(item sql.Expr) bool {
	switch e := item.(type) {
	case *sql.Alias, *sql.Name, *sql.Star, *sql.Field, *sql.Index, *sql.Path, *sql.Literal, *sql.DatetimeLiteral:
		return true
	case *sql.Cast:
		_, ofLiteral := e.Value.(*sql.Literal)
		return !ofLiteral && r.isNamed(e.Value)
	case *sql.Call:
		if _, err := sql.ParseType(e.Name); err == nil && len(e.Args) == 1 { // int(a) is a cast
			return r.isNamed(&sql.Cast{Value: e.Args[0]})
		}
		f := r.function(e.Name)
		return f != nil && f.Kind == function.Generator
	}
	return false
}

func (r *Runner) alterView(ctx context.Context, s *sql.AlterView) error {
	old, err := r.view(ctx, s.Name)
	if err != nil {
		return err
	}
	if s.Query == nil {
		return r.setSchemaMode(ctx, old, s.SchemaMode)
	}
	definition := &sql.CreateView{Replace: true, Temporary: old.Temporary(), Query: s.Query, QueryText: s.QueryText}
	if !old.Temporary() {
		definition.SchemaMode = cmp.Or(old.Query.SchemaMode, sql.SchemaCompensation)
	}
	view, err := r.defineView(ctx, definition, old.Name())
	if err != nil {
		return err
	}
	r.Catalog.EndCaches(old)
	return r.Catalog.Alter(ctx, old, func(o *catalog.Object) error {
		o.Columns, o.Query = view.Columns, view.Query
		o.Stats = nil
		return nil
	})
}

// checkSchemaMode fails if a mode is written where none may be.
func (r *Runner) checkSchemaMode(mode sql.SchemaMode, temporary bool) error {
	switch {
	case mode == "":
	case !r.Catalog.Settings().ViewModes():
		return sqlerr.FeatureNotEnabled.New("WITH SCHEMA is turned off by spark.sql.legacy.viewSchemaBindingMode.")
	case temporary:
		return sqlerr.UnsupportedFeatureTemporaryViewWithSchemaBindingMode.New("A temporary view cannot have WITH SCHEMA.")
	}
	return nil
}

// setSchemaMode lets a view that has evolved keep the columns that it has now.
func (r *Runner) setSchemaMode(ctx context.Context, old *catalog.Object, mode sql.SchemaMode) error {
	if err := r.checkSchemaMode(mode, old.Temporary()); err != nil {
		return err
	}
	now, err := r.describe(ctx, old.Name())
	if err != nil {
		return err
	}
	return r.Catalog.Alter(ctx, old, func(o *catalog.Object) error {
		if o.Query.Text != old.Query.Text {
			return catalog.Conflict(o)
		}
		o.Columns, o.Query = now.Columns, new(*now.Query)
		o.Query.SchemaMode = mode
		return nil
	})
}

// cache checks the table of CACHE TABLE, or makes its view.
func (r *Runner) cache(ctx context.Context, s *sql.Cache) error {
	if s.Query == nil {
		_, err := r.Binder.Bind(ctx, selectAll(s.At, s.Name))
		return err
	}
	return r.createView(ctx, &sql.CreateView{
		At: s.At, Name: s.Name, Temporary: true, Query: s.Query, QueryText: s.QueryText,
	})
}
