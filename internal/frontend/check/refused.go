package check

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog/settings"
	"github.com/gsql/gsql/internal/session/command"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
)

// refusedQuery reports the forms in a query that Spark does not have.
func (in *inspection) refusedQuery() {
	for _, e := range in.own.Analyzed.Extensions {
		in.refuse(e, in.current, in.found)
	}
}

// refusedStatement reports a command that Spark does not have.
func (r *dryRun) refusedStatement(ctx context.Context, st *statement, found *result) {
	if e := r.extensionOf(ctx, st.syntax); e.Form != "" {
		e.Pos = st.syntax.Position()
		r.refuse(e, st, found)
	}
}

func (r *dryRun) extensionOf(ctx context.Context, stmt sql.Statement) (e logical.Extension) {
	const plugin = "On Spark a catalog is a plugin, set up by spark.sql.catalog.NAME."
	switch s := stmt.(type) {
	case *sql.CreateTable:
		if s.Replace && cmp.Or(s.Format, (&command.Runner{Catalog: r.session.Catalog()}).DefaultFormat(ctx, s)) != "delta" {
			return ofDatabricks("REPLACE TABLE for a table of plain files", "Write DROP TABLE IF EXISTS and CREATE TABLE, or use Delta.")
		}
	case *sql.CreateCatalog, *sql.DropCatalog:
		return ofDatabricks("CREATE CATALOG and DROP CATALOG", plugin)
	case *sql.Widget:
		return ofDatabricks("widgets", "Give the value as a parameter.")
	case *sql.DescribeCatalog:
		return ofDatabricks("DESCRIBE CATALOG", plugin)
	case *sql.UseCatalog:
		if s.Use {
			return ofDatabricks("USE CATALOG", "Write SET CATALOG.")
		}
	case *sql.Explain:
		if s.Mode == sql.ExplainAnalyze || s.Mode == sql.ExplainSpark {
			return logical.Extension{Form: "EXPLAIN ANALYZE and EXPLAIN SPARK", Remedy: "Write EXPLAIN."}
		}
	case *sql.Set:
		return r.startupSetting(s.Key)
	case *sql.Reset:
		return r.startupSetting(s.Key)
	case *sql.Cache:
		r.cached[lastPart(s.Name)] = true
	case *sql.Analyze:
		// Spark describes the columns of a view only if it is cached.
		isCached := r.cached[lastPart(s.Table)] && (s.AllColumns || s.Columns != nil)
		if o, err := r.session.Catalog().Find(ctx, s.Table); err == nil && (o.IsView() || o.Temporary()) && !isCached {
			return logical.Extension{Form: "ANALYZE TABLE on a view", Remedy: "Analyze the tables under it."}
		}
	case *sql.Insert:
		if r.overwritesItsSource(ctx, s) {
			return logical.Extension{Form: "INSERT OVERWRITE of a table that the query reads", Remedy: "Write the rows to another table first."}
		}
	}
	return e
}

func ofDatabricks(form, remedy string) logical.Extension {
	return logical.Extension{Form: form, Remedy: remedy, Databricks: true}
}

//go:embed startup_settings.txt
var startupSettings string

func (r *dryRun) startupSetting(key string) (e logical.Extension) {
	isLetPass := !strings.HasPrefix(key, "spark.sql.") &&
		slices.ContainsFunc(r.session.Catalog().Settings().Changed(), func(s settings.Setting) bool {
			return s.Key == "spark.sql.legacy.setCommandRejectsSparkCoreConfs" && strings.EqualFold(s.Value, "false")
		})
	if isLetPass || !strings.Contains(startupSettings, "\n"+key+"\n") {
		return e
	}
	return logical.Extension{Form: "a change of " + key + " in a session", Remedy: "Give it to spark-submit with --conf."}
}

// overwritesItsSource reports whether an INSERT names in FROM a table that Spark would empty before it reads it.
func (r *dryRun) overwritesItsSource(ctx context.Context, s *sql.Insert) bool {
	if !s.Overwrite {
		return false
	}
	target, err := r.session.Catalog().Find(ctx, s.Table)
	if err != nil || target.Hive || target.Format == "delta" {
		return false
	}
	mode := cmp.Or(target.Options[dataset.OptionOverwriteMode], r.session.Catalog().Settings().Get(settings.KeyOverwriteMode))
	fixed := slices.DeleteFunc(slices.Clone(s.Partition), func(p sql.PartitionValue) bool { return p.Value == nil })
	isShadowed := slices.ContainsFunc(sql.Find[*sql.CTE](s), func(c *sql.CTE) bool { return strings.EqualFold(c.Name, lastPart(s.Table)) })
	if strings.EqualFold(mode, "dynamic") && len(fixed) < target.PartitionColumns || isShadowed {
		return false
	}
	isRead := false
	sql.Walk(s.Query, func(n sql.Node, _ int) bool {
		if table, ok := n.(*sql.Table); ok && lastPart(table.Name) == lastPart(s.Table) {
			source, err := r.session.Catalog().Find(ctx, table.Name)
			isRead = isRead || err == nil && source.ID == target.ID
		}
		_, isExpr := n.(sql.Expr)
		return !isExpr // Spark does not look into subqueries
	})
	return isRead
}

// refuse reports a form where it is written, unless that is in no script.
func (r *dryRun) refuse(e logical.Extension, raiser *statement, found *result) {
	at, ok := r.texts.locate(e.Pos)
	if !ok || e.Databricks && at.statement.written.Notebook {
		return
	}
	problem := fmt.Sprintf("Spark refuses %s.", e.Form)
	if e.Databricks {
		problem = fmt.Sprintf("Spark refuses %s, which only Databricks has.", e.Form)
	}
	f := at.finding(ruleRefused, problem, e.Remedy)
	f.Cost = Cost{Text: "The job would fail here."}
	f.subject = e.Form
	f.raiser = raiser.id
	found.findings = append(found.findings, f)
}
