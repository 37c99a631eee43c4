// Package command runs the statements that are not queries: those that define,
// fill, change and describe tables and views, and those that change settings.
package command

import (
	"context"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/logical/binder"
	"github.com/gsql/gsql/sql"
)

// Runner runs one command against a catalog.
type Runner struct {
	Catalog *catalog.Session
	Binder  binder.Environment
	// Execute runs the plan of a write.
	Execute func(context.Context, *binder.Bound) error
	// DryRun, if not nil, is the metastore of Catalog. Commands then read no rows and change no file.
	DryRun *catalog.DryRun
}

func (r *Runner) isDryRun() bool { return r.DryRun != nil }

// Run runs a command. It returns nil for one that prints nothing.
func (r *Runner) Run(ctx context.Context, stmt sql.Statement) (*Rows, error) {
	switch s := stmt.(type) {
	case *sql.ShowSettings:
		return r.showSettings(s), nil
	case *sql.ShowTables:
		return r.showTables(ctx, s)
	case *sql.ShowDatabases:
		return r.showDatabases(ctx, s)
	case *sql.ShowCatalogs:
		return r.showCatalogs(ctx, s)
	case *sql.ShowCurrentDatabase:
		return r.showCurrentDatabase(), nil
	case *sql.DescribeCatalog:
		return r.describeCatalog(ctx, s)
	case *sql.ShowTableExtended:
		return r.showTableExtended(ctx, s)
	case *sql.ShowColumns:
		return r.showColumns(ctx, s)
	case *sql.ShowPartitions:
		return r.showPartitions(ctx, s)
	case *sql.ShowFunctions:
		return r.showFunctions(ctx, s)
	case *sql.ShowCreateTable:
		return r.showCreateTable(ctx, s)
	case *sql.ShowProperties:
		return r.showProperties(ctx, s)
	case *sql.DescribeTable:
		return r.describeTable(ctx, s)
	case *sql.DescribeQuery:
		return r.describeQuery(ctx, s)
	case *sql.DescribeDelta:
		return r.describeDelta(ctx, s)
	case *sql.Restore:
		return r.restore(ctx, s)
	case *sql.Optimize:
		return r.optimize(ctx, s)
	case *sql.Vacuum:
		return r.vacuum(ctx, s)
	case *sql.DescribeFunction:
		return r.describeFunction(ctx, s)
	case *sql.DescribeDatabase:
		return r.describeDatabase(ctx, s)
	}
	if IsWrite(stmt) {
		return r.write(ctx, stmt)
	}
	return nil, r.runWithoutResult(ctx, stmt)
}

func (r *Runner) runWithoutResult(ctx context.Context, stmt sql.Statement) error {
	if name := alteredTable(stmt); name != nil {
		if target, err := r.Binder.Catalog.DeltaTarget(ctx, name); err != nil {
			return err
		} else if target != nil && !target.Temporary {
			return r.alterDelta(ctx, stmt, target)
		}
	}
	switch s := stmt.(type) {
	case *sql.Set:
		return r.Catalog.Settings().Set(s.Key, s.Value)
	case *sql.Reset:
		r.Catalog.Settings().Reset(s.Key)
		return nil
	case *sql.Use:
		return r.Catalog.Use(ctx, s.Database)
	case *sql.UseCatalog:
		return r.useCatalog(ctx, s)
	case *sql.CreateCatalog:
		return r.Catalog.CreateCatalog(ctx, s.Name, &catalog.Database{Comment: s.Comment}, ifExists(s.IfNotExists, false))
	case *sql.DropCatalog:
		return r.Catalog.DropCatalog(ctx, s.Name, s.IfExists, s.Cascade)
	case *sql.AlterDatabase:
		return r.alterDatabase(ctx, s)
	case *sql.CreateDatabase:
		return r.createDatabase(ctx, s)
	case *sql.DropDatabase:
		return r.Catalog.DropDatabase(ctx, s.Name, s.IfExists, s.Cascade)
	case *sql.CreateFunction:
		return r.createFunction(ctx, s)
	case *sql.DropFunction:
		return r.dropFunction(ctx, s)
	case *sql.RefreshFunction:
		_, err := r.routine(ctx, s.Name)
		return err
	case *sql.DropVariable:
		return r.Catalog.Variables().Drop(s.Name, s.IfExists)
	case *sql.CreateView:
		return r.createView(ctx, s)
	case *sql.AlterView:
		return r.alterView(ctx, s)
	case *sql.CreateTable:
		return r.createTable(ctx, s)
	case *sql.Drop:
		return r.drop(ctx, s)
	case *sql.Rename:
		return r.rename(ctx, s)
	case *sql.AddColumns:
		return r.addColumns(ctx, s)
	case *sql.AlterColumn:
		return r.alterColumn(ctx, s)
	case *sql.DropColumns:
		return r.refuseAlteration(ctx, s.Table, "DROP COLUMN")
	case *sql.AddConstraint:
		return r.refuseAlteration(ctx, s.Table, "ADD CONSTRAINT")
	case *sql.DropConstraint:
		return r.refuseAlteration(ctx, s.Table, "DROP CONSTRAINT")
	case *sql.UnsupportedAlteration:
		return r.refuseAlteration(ctx, s.Table, s.What)
	case *sql.SetStorage:
		return r.setStorage(ctx, s)
	case *sql.MultiInsert:
		return r.multiInsert(ctx, s)
	case *sql.SetProperties:
		return r.setProperties(ctx, s)
	case *sql.AddPartitions:
		return r.addPartitions(ctx, s)
	case *sql.DropPartitions:
		return r.dropPartitions(ctx, s)
	case *sql.RepairTable:
		return r.repairTable(ctx, s)
	case *sql.Truncate:
		return r.truncate(ctx, s)
	case *sql.Cache:
		return r.cache(ctx, s)
	case *sql.Uncache:
		if err := r.Catalog.Uncache(ctx, s.Name); !s.IfExists || !sqlerr.TableOrViewNotFound.Has(err) {
			return err
		}
		return nil
	case *sql.ClearCache:
		r.Catalog.ClearCaches()
		return nil
	case *sql.Refresh:
		if s.Table == nil {
			return r.Catalog.RefreshPath(s.Path)
		}
		return r.Catalog.RefreshTable(ctx, s.Table)
	}
	return sqlerr.Internal("%T is not a command.", stmt)
}

// find returns nil for a name that means nothing, if that is allowed.
func (r *Runner) find(ctx context.Context, name []string, mayLack bool) (*catalog.Object, error) {
	if mayLack {
		return r.Catalog.FindIfExists(ctx, name)
	}
	return r.Catalog.Find(ctx, name)
}

// table finds a table for a command that a view cannot serve.
func (r *Runner) table(ctx context.Context, name []string, command string) (*catalog.Object, error) {
	o, err := r.Catalog.Find(ctx, name)
	if err == nil && o.IsView() {
		return nil, sqlerr.ExpectTableNotViewNoAlternative.New("%s needs a table, but %s is a view.", command, catalog.Quote(o.Name()))
	}
	if err == nil && o.IsDelta() {
		return nil, sqlerr.Unsupported("%s on a Delta table", command)
	}
	return o, err
}

// view finds a view for ALTER VIEW.
func (r *Runner) view(ctx context.Context, name []string) (*catalog.Object, error) {
	o, err := r.Catalog.Find(ctx, name)
	if err == nil && !o.IsView() {
		return nil, sqlerr.ExpectViewNotTableUseAlterTable.New("ALTER VIEW needs a view, but %s is a table.", catalog.Quote(o.Name()))
	}
	return o, err
}

func ifExists(keep, replace bool) catalog.IfExists {
	switch {
	case replace:
		return catalog.Replace
	case keep:
		return catalog.Keep
	}
	return catalog.Fail
}
