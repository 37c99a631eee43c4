// Package library is the function table: every family in one list.
package library

import (
	"slices"
	"strings"
	"sync"

	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/function/aggregate"
	"github.com/gsql/gsql/internal/function/collection"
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
		{"Conditionals", conditionals},
		{"Other syntax", forms},
		{"Numbers", numeric.Functions()},
		{"Strings", text.Functions()},
		{"Dates and times", temporal.Functions()},
		{"Arrays, maps and structs", collection.Functions()},
		{"JSON and CSV", serde.Functions()},
		{"Hashes and encryption", hashing.Functions()},
		{"Aggregates", slices.Concat(aggregate.Functions(), grouping)},
		{"Window functions", windows},
		{"Others", misc.Functions()},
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
	return index
})

// Lookup returns the function with that name or alias, or nil.
func Lookup(name string) *function.Function { return byName()[strings.ToLower(name)] }

// All returns the entries that SHOW FUNCTIONS lists.
func All() []function.Function {
	var all []function.Function
	for _, family := range Families() {
		all = append(all, family.Functions...)
	}
	return slices.DeleteFunc(all, func(f function.Function) bool { return f.Name == "[]" || f.Name == "." })
}

// Names returns every name and alias that can be called, sorted.
func Names() []string {
	names := make([]string, 0, len(byName()))
	for name := range byName() {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}
