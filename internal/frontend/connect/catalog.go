package connect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/function/library"
	"github.com/gsql/gsql/internal/storage/memory"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

// The columns of spark.catalog's answers, which the client reads by position.
const (
	databaseColumns = "name string, catalog string, description string, locationUri string"
	tableColumns    = "name string, catalog string, namespace array<string>, description string, tableType string, isTemporary boolean"
	functionColumns = "name string, catalog string, namespace array<string>, description string, className string, isTemporary boolean"
	columnColumns   = `name string, description string, dataType string, nullable boolean,
		isPartition boolean, isBucket boolean, isCluster boolean`
)

// inDatabase returns a name, which is one part if a database is given.
func inDatabase(name string, database *string) []string {
	if database != nil {
		return append(splitName(*database), name)
	}
	return splitName(name)
}

func optionalName(name *string) []string {
	if name == nil {
		return nil
	}
	return splitName(*name)
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func (t *translator) catalogCall(r *pb.Catalog, planID int64) sql.Relation {
	t.used.Store(true)
	c := t.catalog()
	yesOrNo := func(answer bool) sql.Relation { return t.values("value boolean", []any{answer}) }
	switch r := r.GetCatType().(type) {
	case *pb.Catalog_CurrentCatalog:
		return t.values("value string", []any{c.Catalog()})
	case *pb.Catalog_CurrentDatabase:
		return t.values("value string", []any{c.Database()})
	case *pb.Catalog_ListCatalogs:
		names := t.listed(&sql.ShowCatalogs{Pattern: cmp.Or(r.ListCatalogs.GetPattern(), "*")}, 0)
		return t.values("name string, description string", expr.Map(names, func(name string) []any { return []any{name, nil} })...)
	case *pb.Catalog_ListDatabases:
		names := t.listed(&sql.ShowDatabases{Pattern: cmp.Or(r.ListDatabases.GetPattern(), "*")}, 0)
		return t.values(databaseColumns, expr.Map(names, t.databaseRow)...)
	case *pb.Catalog_GetDatabase:
		return t.values(databaseColumns, t.databaseRow(r.GetDatabase.DbName))
	case *pb.Catalog_DatabaseExists:
		_, err := c.FindDatabase(t.ctx, splitName(r.DatabaseExists.DbName))
		return yesOrNo(exists(err))
	case *pb.Catalog_ListTables:
		return t.listTables(r.ListTables)
	case *pb.Catalog_GetTable:
		return t.values(tableColumns, tableRow(must(c.Find(t.ctx, inDatabase(r.GetTable.TableName, r.GetTable.DbName)))))
	case *pb.Catalog_TableExists:
		_, err := c.Find(t.ctx, inDatabase(r.TableExists.TableName, r.TableExists.DbName))
		return yesOrNo(exists(err))
	case *pb.Catalog_ListColumns:
		return t.listColumns(inDatabase(r.ListColumns.TableName, r.ListColumns.DbName))
	case *pb.Catalog_ListFunctions:
		must(c.FindDatabase(t.ctx, optionalName(r.ListFunctions.DbName)))
		return t.values(functionColumns, expr.Map(t.functions(cmp.Or(r.ListFunctions.GetPattern(), "*")), functionRow)...)
	case *pb.Catalog_GetFunction:
		name := t.findFunction(inDatabase(r.GetFunction.FunctionName, r.GetFunction.DbName))
		if name == "" {
			panic(sqlerr.UnresolvedRoutine.New("There is no function `%s`.", r.GetFunction.FunctionName))
		}
		return t.values(functionColumns, functionRow(name))
	case *pb.Catalog_FunctionExists:
		return yesOrNo(t.findFunction(inDatabase(r.FunctionExists.FunctionName, r.FunctionExists.DbName)) != "")
	case *pb.Catalog_IsCached:
		_, isOn := must(c.FindCache(t.ctx, splitName(r.IsCached.TableName))).State()
		return yesOrNo(isOn)
	case *pb.Catalog_DropTempView:
		return yesOrNo(t.dropTemporary(r.DropTempView.ViewName))
	case *pb.Catalog_DropGlobalTempView:
		return yesOrNo(t.dropTemporary(catalog.GlobalDatabase, r.DropGlobalTempView.ViewName))
	case *pb.Catalog_CreateTable:
		return t.createTable(r.CreateTable, planID)
	case *pb.Catalog_CreateExternalTable:
		e := r.CreateExternalTable
		create := &pb.CreateTable{TableName: e.TableName, Path: e.Path, Source: e.Source, Schema: e.Schema, Options: e.Options}
		return t.createTable(create, planID)
	}
	t.do(catalogChange(r))
	return t.localRows("", nil)
}

func catalogChange(r *pb.Catalog) sql.Statement {
	switch r := r.GetCatType().(type) {
	case *pb.Catalog_SetCurrentCatalog:
		return &sql.UseCatalog{Name: r.SetCurrentCatalog.CatalogName}
	case *pb.Catalog_SetCurrentDatabase:
		return &sql.Use{Database: splitName(r.SetCurrentDatabase.DbName)}
	case *pb.Catalog_CacheTable:
		return &sql.Cache{Name: splitName(r.CacheTable.TableName), Lazy: true}
	case *pb.Catalog_UncacheTable:
		return &sql.Uncache{Name: splitName(r.UncacheTable.TableName)}
	case *pb.Catalog_ClearCache:
		return &sql.ClearCache{}
	case *pb.Catalog_RefreshTable:
		return &sql.Refresh{Table: splitName(r.RefreshTable.TableName)}
	case *pb.Catalog_RefreshByPath:
		return &sql.Refresh{Path: r.RefreshByPath.Path}
	case *pb.Catalog_RecoverPartitions:
		return &sql.RepairTable{Table: splitName(r.RecoverPartitions.TableName), Add: true}
	}
	panic(refusal("catalog call", r, "cat_type"))
}

func exists(lookup error) bool {
	if sqlerr.TableOrViewNotFound.Has(lookup) || sqlerr.SchemaNotFound.Has(lookup) || sqlerr.CatalogNotFound.Has(lookup) {
		return false
	}
	return must(true, lookup)
}

// listed returns one column of what a SHOW prints.
func (t *translator) listed(show sql.Statement, column int) (texts []string) {
	rows := t.collect(t.prepare(show, expr.Params{}))
	for i := range rows.Len {
		texts = append(texts, string(rows.Columns[column].Bytes(i)))
	}
	return texts
}

func (t *translator) databaseRow(name string) []any {
	db := must(t.catalog().FindDatabase(t.ctx, splitName(name)))
	if db.Name == catalog.DefaultDatabase {
		db.Comment = cmp.Or(db.Comment, "default database")
	}
	if strings.HasPrefix(db.Folder, "/") {
		db.Folder = "file:" + db.Folder
	}
	return []any{db.Name, db.Catalog, db.Comment, db.Folder}
}

func (t *translator) listTables(r *pb.ListTables) sql.Relation {
	names := t.listed(&sql.ShowTables{Database: optionalName(r.DbName), Pattern: cmp.Or(r.GetPattern(), "*")}, 1)
	objects := slices.DeleteFunc(must(t.catalog().Objects(t.ctx, optionalName(r.DbName))), func(o *catalog.Object) bool {
		return !slices.Contains(names, o.Name()[len(o.Name())-1])
	})
	return t.values(tableColumns, expr.Map(objects, tableRow)...)
}

// qualified returns the first three columns of a table or a function.
func qualified(name []string) []any {
	row := []any{name[len(name)-1], nil, []any{}}
	if len(name) > 1 {
		row[2] = []any{name[len(name)-2]}
	}
	if len(name) > 2 {
		row[1] = name[0]
	}
	return row
}

func tableRow(o *catalog.Object) []any {
	kind := "MANAGED"
	switch {
	case o.Temporary():
		kind = "TEMPORARY"
	case o.IsView():
		kind = "VIEW"
	case o.Location != "":
		kind = "EXTERNAL"
	}
	return append(qualified(o.Name()), orNull(o.Comment), kind, o.Temporary())
}

func (t *translator) listColumns(name []string) sql.Relation {
	o := must(t.catalog().Find(t.ctx, name))
	return t.values(columnColumns, expr.Map(t.fields(&sql.Table{Name: name}), func(f types.Field) []any {
		isPartition := types.FieldIndex(slices.Concat(o.PartitionFields(), o.LogPartitions), f.Name) >= 0
		isBucket := o.Buckets != nil && slices.Contains(o.Buckets.Columns, f.Name)
		isCluster := slices.Contains(o.Clustering, f.Name)
		return []any{f.Name, orNull(f.Comment), f.AsDeclared().Type.String(), !f.NotNull, isPartition, isBucket, isCluster}
	})...)
}

func (t *translator) functions(pattern string) []string {
	return t.listed(&sql.ShowFunctions{Pattern: pattern}, 0)
}

// findFunction returns a function's name as SHOW FUNCTIONS has it, or "".
func (t *translator) findFunction(name []string) string {
	all := t.functions("*")
	for _, parts := range [][]string{name, must(t.catalog().Qualify(name))} {
		if full := strings.ToLower(strings.Join(parts, ".")); slices.Contains(all, full) {
			return full
		}
	}
	return ""
}

func functionRow(name string) []any {
	row, description := qualified(strings.Split(name, ".")), ""
	if f := library.Lookup(name); f != nil {
		row[0], row[2], description = name, nil, f.Usage+" - "+f.Summary
	}
	return append(row, orNull(description), nil, row[1] == nil)
}

func (t *translator) dropTemporary(name ...string) bool {
	o := must(t.catalog().FindIfExists(t.ctx, name))
	if o == nil || !o.Temporary() {
		return false
	}
	mustDo(t.catalog().Drop(t.ctx, o))
	return true
}

// createTable makes the table once. The client goes on using the same plan as the DataFrame of its rows.
func (t *translator) createTable(r *pb.CreateTable, planID int64) sql.Relation {
	table, done := &sql.Table{At: t.at, Name: splitName(r.TableName)}, false
	t.locked(func() { done = t.created[planID] })
	if done {
		return table
	}
	create := &sql.CreateTable{
		At: t.at, Name: table.Name, Format: t.format(r.GetSource()), Location: r.GetPath(),
		Comment: r.GetDescription(), Options: properties(r.Options),
	}
	if r.Schema != nil {
		for _, f := range t.dataType(r.Schema).Fields {
			create.Columns = append(create.Columns, sql.ColumnDef{Name: f.Name, Type: f.Type, Comment: f.Comment})
		}
	}
	t.do(create)
	t.locked(func() { t.created[planID] = true })
	return t.resolved(memory.New(t.fields(table))) // the client drops the rows of this first call
}
