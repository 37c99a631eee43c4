// Package library is the function table: every family in one list.
package library

import (
	"slices"
	"strings"
	"sync"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/function/aggregate"
	"github.com/gsql/gsql/internal/function/analytic"
	"github.com/gsql/gsql/internal/function/collection"
	"github.com/gsql/gsql/internal/function/conditional"
	"github.com/gsql/gsql/internal/function/hashing"
	"github.com/gsql/gsql/internal/function/misc"
	"github.com/gsql/gsql/internal/function/numeric"
	"github.com/gsql/gsql/internal/function/operator"
	"github.com/gsql/gsql/internal/function/serde"
	"github.com/gsql/gsql/internal/function/temporal"
	"github.com/gsql/gsql/internal/function/text"
)

// Family is a group of functions under one heading of the reference.
type Family struct {
	Title     string
	Functions []function.Function
}

// Families returns the whole table.
var Families = sync.OnceValue(func() []Family {
	return []Family{
		{"Operators", operator.Functions()},
		{"Conditionals", conditional.Functions()},
		{"Other syntax", forms},
		{"Numbers", numeric.Functions()},
		{"Strings", text.Functions()},
		{"Dates and times", append(temporal.Functions(), sessionWindow)},
		{"Arrays, maps and structs", collection.Functions()},
		{"JSON and CSV", serde.Functions()},
		{"XML", serde.XMLFunctions()},
		{"VARIANT", serde.VariantFunctions()},
		{"Hashes and encryption", hashing.Functions()},
		{"Aggregates", slices.Concat(aggregate.Functions(), grouping)},
		{"Window functions", analytic.Functions()},
		{"Others", slices.Concat(misc.Functions(), inputFile)},
	}
})

var byName = sync.OnceValue(func() map[string]*function.Function {
	index := make(map[string]*function.Function, 512)
	for _, family := range Families() {
		for i := range family.Functions {
			f := &family.Functions[i]
			if f.Kind == function.Form {
				continue
			}
			index[f.Name] = f
			for _, alias := range f.Aliases {
				index[alias] = f
			}
		}
	}
	product := aggregate.Product()
	index[product.Name] = product
	return index
})

// Lookup returns the function with that name or alias, or nil.
func Lookup(name string) *function.Function { return byName()[strings.ToLower(name)] }

var byOp = sync.OnceValue(func() map[function.Op]*function.Function {
	index := map[function.Op]*function.Function{}
	for _, f := range byName() {
		if f.Op != function.NoOp {
			index[f.Op] = f
		}
	}
	return index
})

// Prepare builds the table, which its first use would otherwise wait for.
func Prepare() { byOp() }

// Of returns the function that has an op.
func Of(op function.Op) *function.Function { return byOp()[op] }

// Builtins resolves the functions of the table.
type Builtins struct{}

// Resolve implements function.Resolver.
func (Builtins) Resolve(name string) (*function.Function, error) {
	if f := Lookup(name); f != nil {
		return f, nil
	}
	if slices.Contains(Missing, name) {
		return nil, sqlerr.Unsupported("the function `%s`", name)
	}
	return nil, sqlerr.UnresolvedRoutine.New("There is no function `%s`.", name).SuggestNearest(name, Names())
}

// Functions implements function.Resolver.
func (Builtins) Functions() []function.Function { return All() }

// Drop implements function.Resolver.
func (Builtins) Drop(string) bool { return false }

// All returns the entries that SHOW FUNCTIONS lists.
func All() []function.Function {
	var all []function.Function
	for _, family := range Families() {
		all = append(all, family.Functions...)
	}
	return slices.DeleteFunc(all, func(f function.Function) bool {
		return f.Op == function.OpField || f.Op == function.OpElement || f.Op == function.OpJSONPath
	})
}

// Names returns every name and alias that can be called, sorted.
func Names() []string {
	names := make([]string, 0, len(byName()))
	for name := range byName() {
		if !strings.HasPrefix(name, "(") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
