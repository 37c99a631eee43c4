package binder

import (
	"slices"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
)

// bindCached binds the query of a cache, which gives the columns their names even where the cache has the rows.
func (b *binder) bindCached(cache *catalog.Cache, input sql.Relation, bind func() *dataFrame) (d *dataFrame) {
	firstHint, firstUse, firstValue := len(b.query.Hints), len(b.uses), len(b.definedValues)
	rows := b.catalog.ThroughCache(b.ctx, cache, input, func() catalog.CachedQuery {
		d = bind()
		q := catalog.CachedQuery{Uses: slices.Clone(b.uses[firstUse:]), IsVolatile: logical.IsVolatile(d.node)}
		q.Signature = append(signatureOf(input, b.definedValues[firstValue:]), types.StructOf(d.fields()...).SQL())
		if scan, ok := d.node.(*logical.Scan); ok {
			if i := slices.IndexFunc(q.Uses, func(r *catalog.Relation) bool { return r.Table == scan.Table }); i >= 0 {
				q.Scanned = q.Uses[i]
			}
		}
		return q
	})
	if rows != nil {
		kept := b.scan(rows, rows.Name[0])
		b.uses = b.uses[:len(b.uses)-1] // what a query uses does not depend on what is cached
		b.readCached(d, kept, firstHint)
	}
	return d
}

// signatureOf returns what must stay equal of the variables and functions that the query of a cache uses.
func signatureOf(input sql.Relation, definedValues []any) (signature []any) {
	_, isNamed := input.(*sql.Table)
	for _, value := range definedValues {
		switch value := value.(type) {
		case *catalog.Routine:
			signature = append(signature, value.Signature())
		case *function.Function:
			if isNamed { // in Spark a DataFrame keeps the function that it was made with
				signature = append(signature, value)
			}
		default:
			signature = append(signature, value)
		}
	}
	return signature
}

// readCached puts a scan of the kept rows in the place of d's plan.
func (b *binder) readCached(d *dataFrame, kept *relation, firstHint int) {
	attributes := d.visible()
	var definitions []logical.Definition
	defined := expr.Set{}
	for i, a := range attributes {
		attributes[i].files = nil
		if !defined[a.column] {
			definitions = append(definitions, logical.Definition{Column: a.column, Value: kept.attributes[i].column})
		}
		defined[a.column] = true
	}
	isSpent := func(h *logical.Hint) bool { return !slices.Contains(d.label.Hints, h) } // it was judged when the rows were computed
	inside := slices.DeleteFunc(slices.Clone(b.query.Hints[firstHint:]), isSpent)
	b.query.Hints = append(b.query.Hints[:firstHint], inside...)
	read := logical.Define(kept.node, definitions...)
	b.keepPartitions(read, d.node, nil)
	d.node, d.dropped = read, nil
	d.rename(attributes)
}
