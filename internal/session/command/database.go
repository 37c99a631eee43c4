package command

import (
	"cmp"
	"context"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/store"
	"github.com/gsql/gsql/sql"
)

func (r *Runner) useCatalog(ctx context.Context, s *sql.UseCatalog) error {
	if err := r.Catalog.UseCatalog(ctx, s.Name); err != nil || !s.Use {
		return err
	}
	return r.Catalog.Use(ctx, []string{catalog.DefaultDatabase})
}

func (r *Runner) createDatabase(ctx context.Context, s *sql.CreateDatabase) error {
	_, location, err := r.fileOptions(nil, s.Location)
	if err := cmp.Or(err, checkDatabaseProperties(s.Properties)); err != nil {
		return err
	}
	db := &catalog.Database{Comment: s.Comment, Location: location}
	editProperties(&db.Properties, &db.Comment, s.Properties, nil)
	return r.Catalog.CreateDatabase(ctx, s.Name, db, ifExists(s.IfNotExists, false))
}

func (r *Runner) alterDatabase(ctx context.Context, s *sql.AlterDatabase) error {
	_, location, err := r.fileOptions(nil, s.Location)
	if err := cmp.Or(err, checkDatabaseProperties(s.Set)); err != nil {
		return err
	}
	return r.Catalog.AlterDatabase(ctx, s.Name, func(db *catalog.Database) {
		db.Location = cmp.Or(location, db.Location)
		editProperties(&db.Properties, &db.Comment, s.Set, s.Unset)
	})
}

func checkDatabaseProperties(properties []sql.Property) error {
	for _, p := range properties {
		if p.Key == "location" || p.Key == "owner" {
			return sqlerr.UnsupportedFeatureSetNamespaceProperty.New("The database property '%s' is reserved.", p.Key).At(p.Pos)
		}
	}
	return nil
}

func (r *Runner) showCatalogs(ctx context.Context, s *sql.ShowCatalogs) (*Rows, error) {
	names, err := r.Catalog.Catalogs(ctx)
	return listOf("catalog", matching(names, s.Pattern)), err
}

func (r *Runner) showDatabases(ctx context.Context, s *sql.ShowDatabases) (*Rows, error) {
	names, err := r.Catalog.Databases(ctx, strings.Join(s.Catalog, "."))
	if sqlerr.SchemaNotFound.Has(err) {
		if _, lacking := r.Catalog.FindDatabase(ctx, s.Catalog); lacking == nil {
			return newRows("namespace"), nil // a database holds no others
		}
	}
	return listOf("namespace", matching(names, s.Pattern)), err
}

func (r *Runner) showCurrentDatabase() *Rows {
	rows := newRows("catalog", "namespace")
	rows.add(r.Catalog.Catalog(), r.Catalog.Database())
	return rows
}

func (r *Runner) describeCatalog(ctx context.Context, s *sql.DescribeCatalog) (*Rows, error) {
	name, found, err := r.Catalog.FindCatalog(ctx, s.Name)
	if err != nil {
		return nil, err
	}
	rows := newRows("info_name", "info_value")
	rows.add("Catalog Name", name)
	rows.add("Comment", found.Comment)
	return rows, nil
}

func (r *Runner) describeDatabase(ctx context.Context, s *sql.DescribeDatabase) (*Rows, error) {
	db, err := r.Catalog.FindDatabase(ctx, s.Name)
	if err != nil {
		return nil, err
	}
	rows := newRows("info_name", "info_value")
	rows.add("Catalog Name", db.Catalog)
	rows.add("Namespace Name", db.Name)
	rows.add("Comment", db.Comment)
	rows.add("Location", store.URI(db.Folder))
	rows.add("Owner", "")
	if s.Extended {
		rows.add("Properties", clause("(%s)", pairs(r.Catalog.Settings().Redaction().Map(db.Properties), "(%s,%s)")))
	}
	return rows, nil
}
