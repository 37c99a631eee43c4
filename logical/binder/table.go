package binder

import (
	"errors"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
)

const (
	maxViewDepth = 100
	// After this many, views are shared like CTEs, so that views which each use
	// the one before twice do not make a plan of exponential size.
	maxViewCopies = 200
)

// viewState tracks the views that are being expanded.
type viewState struct {
	scope  *catalog.Scope // of the innermost view; nil outside any
	open   []*catalog.Relation
	copies int
	shared map[*catalog.Relation]func(sqlerr.Pos) *relation
}

func (b *binder) bindTable(t *sql.Table) *relation {
	if entry := b.ctes.find(t.Name[0], b.env.Casing); entry != nil && len(t.Name) == 1 {
		return entry.read(t.Pos)
	}
	table, err := b.catalog.Lookup(b.ctx, t.Name, b.views.scope)
	check(b.suggestCTE(err, t.Name), t.Pos)
	bind := func() *dataFrame {
		if table.View != nil {
			return &dataFrame{relation: b.bindView(table, t.Pos)}
		}
		return &dataFrame{relation: b.scan(table, t.Name[len(t.Name)-1])}
	}
	if table.Cache == nil {
		return b.asWritten(bind().relation, table.Name, t.Name)
	}
	return b.asWritten(b.bindCached(table.Cache, &sql.Table{At: t.At, Name: table.Name}, bind).relation, table.Name, t.Name)
}

// asWritten spells a table's qualifier as FROM does, where case counts. The warehouse has its names in lower case.
func (b *binder) asWritten(r *relation, stored, written []string) *relation {
	if b.env.Casing == types.AnyCase || len(written) > len(stored) {
		return r
	}
	return r.renamed(slices.Concat(stored[:len(stored)-len(written)], written), nil, sqlerr.Pos{})
}

func (b *binder) suggestCTE(err error, name []string) error {
	missing, ok := errors.AsType[*sqlerr.Error](err)
	if !ok || !sqlerr.TableOrViewNotFound.Has(missing) {
		return err
	}
	var names []string
	for entry := b.ctes; entry != nil; entry = entry.previous {
		names = append(names, entry.name)
	}
	return missing.SuggestNearest(strings.Join(name, "."), names)
}

func (b *binder) scan(table *catalog.Relation, name string) *relation {
	b.uses = append(b.uses, table)
	b.catalog.NoteScan(table)
	scan := &logical.Scan{Name: name, Table: table.Table, Declared: table.Declared, TracksPartitions: table.TracksPartitions}
	if table.StatsFingerprint == table.Fingerprint {
		scan.Analyzed = table.Stats
	}
	for i, field := range table.Table.Schema() {
		scan.Columns = append(scan.Columns, expr.ColumnOf(field))
		scan.Ordinals = append(scan.Ordinals, i)
	}
	result := newRelation(scan, scan.Columns).renamed(table.Name, nil, sqlerr.Pos{})
	if _, ok := table.Table.(source.Traceable); ok {
		for i := range result.attributes {
			result.attributes[i].files = scan
		}
	}
	return result
}

func (b *binder) bindView(view *catalog.Relation, pos sqlerr.Pos) *relation {
	name := strings.Join(view.Name, ".")
	if read := b.views.shared[view]; read != nil {
		return read(pos)
	}
	if slices.Contains(b.views.open, view) {
		panic(sqlerr.RecursiveView.At(pos, "The view `%s` refers to itself.", name))
	}
	if len(b.views.open) >= maxViewDepth {
		panic(sqlerr.ViewExceedMaxNestedDepth.At(pos, "Views are nested more than %d deep.", maxViewDepth))
	}
	b.uses = append(b.uses, view)
	firstUse := len(b.uses)
	result := b.keepViewTypes(b.expandView(view, pos), view, pos).renamed(view.Name, view.View.Columns, pos)
	if view.Stats != nil && view.StatsFingerprint == Fingerprint(b.uses[firstUse:]) {
		result.node = &logical.Counted{Input: result.node, Rows: view.Stats.Rows}
		for i, column := range view.Stats.Columns[:min(len(view.Stats.Columns), len(result.attributes))] {
			if column.Distinct > 0 {
				b.query.Analyzed[result.attributes[i].column] = column
			}
		}
	}
	b.views.copies++
	if b.views.copies > maxViewCopies && !logical.IsVolatile(result.node) {
		if b.views.shared == nil {
			b.views.shared = map[*catalog.Relation]func(sqlerr.Pos) *relation{}
		}
		b.views.shared[view] = b.readerOf(name, result)
		return b.views.shared[view](pos)
	}
	return result
}

// inside calls bind in the surroundings that a view or a function was created in.
func (b *binder) inside(view *catalog.View, bind func()) {
	ctes, scope, env, params, parameters := b.ctes, b.views.scope, b.env, b.params, b.routines.parameters
	defer func(outer *catalog.Variables) { b.frames.variables = outer }(b.frames.variables)
	b.ctes, b.frames.variables = nil, nil
	b.routines.parameters = nil
	b.views.scope = view.Scope
	b.env = new(*env)
	b.env.Semantics = view.Semantics(env.Semantics)
	b.env.ParseType = sql.DialectOf(b.env.Semantics).ParseType
	b.titles.Zone = b.env.Zone
	if view.Params != nil {
		b.params = *view.Params
	}
	bind()
	b.ctes, b.views.scope, b.env, b.params, b.routines.parameters = ctes, scope, env, params, parameters
	b.titles.Zone = env.Zone
}

func (b *binder) bindViewQuery(named *catalog.Relation) (result *relation) {
	b.views.open = append(b.views.open, named)
	b.inside(named.View, func() { result = b.bindQuery(named.View.Query, nil) })
	b.views.open = b.views.open[:len(b.views.open)-1]
	return result
}

// expandView returns the columns of its query that a view keeps.
func (b *binder) expandView(named *catalog.Relation, pos sqlerr.Pos) *relation {
	view := named.View
	name := strings.Join(named.Name, ".")
	result := b.bindViewQuery(named)
	if view.Outputs == nil || slices.Equal(view.Outputs, result.names()) {
		return result
	}
	kept := expr.Map(view.Outputs, func(output string) attribute {
		found := result.named(nil, output, view.Semantics(b.env.Semantics).Casing)
		if len(found) != 1 {
			panic(sqlerr.IncompatibleViewSchemaChange.At(pos, "The query of the view `%s` no longer has exactly one column `%s`.", name, output))
		}
		return found[0]
	})
	return &relation{node: result.node, attributes: kept, label: result.label}
}

// Fingerprint identifies the state of the tables and views that a view reads.
func Fingerprint(uses []*catalog.Relation) string {
	return strings.Join(expr.Map(uses, func(r *catalog.Relation) string {
		if r.View != nil {
			return r.View.Text
		}
		return r.Fingerprint
	}), "\x00")
}
