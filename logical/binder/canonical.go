package binder

import (
	"hash/maphash"
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
)

// standsFor reports whether e, which may use the aliases of select items, is the key.
// As in Spark, the order of the operands of +, AND and their like does not count.
func (k *block) standsFor(e, key expr.Expr) bool {
	if k.leafSum(e) != k.leafSum(key) {
		return false
	}
	if column, ok := e.(*expr.Column); ok && k.values[column] != nil {
		return k.standsFor(k.values[column], key)
	}
	if _, isLambda := e.(*expr.Lambda); isLambda || len(e.Args()) == 0 {
		return expr.Equal(e, key)
	}
	sameHead := expr.Head(e) == expr.Head(key)
	if sameHead && isCommutative(e) {
		return k.matchInAnyOrder(k.terms(e, e), k.terms(key, key))
	}
	if sameHead && slices.EqualFunc(e.Args(), key.Args(), k.standsFor) {
		return true
	}
	call, ok := e.(*expr.Call)
	if !ok || !call.Op().IsComparison() {
		return false
	}
	mirrored := expr.Match(key, call.Op().Mirror())
	return mirrored != nil && k.standsFor(call.Operands[0], mirrored[1]) && k.standsFor(call.Operands[1], mirrored[0])
}

var leafSeed = maphash.MakeSeed()

// leafSum adds up hashes of the columns and constants in e, which no change of order affects. It
// tells most expressions apart at once, as each of many select items is held against each key.
func (k *block) leafSum(e expr.Expr) uint64 {
	sum, known := k.leafSums[e]
	if known {
		return sum
	}
	column, _ := e.(*expr.Column)
	switch _, isLambda := e.(*expr.Lambda); {
	case isLambda:
	case k.values[column] != nil:
		sum = k.leafSum(k.values[column])
	case len(e.Args()) == 0:
		sum = maphash.String(leafSeed, expr.Head(e))
	default:
		for _, arg := range e.Args() {
			sum += k.leafSum(arg)
		}
	}
	if k.leafSums == nil {
		k.leafSums = map[expr.Expr]uint64{}
	}
	k.leafSums[e] = sum
	return sum
}

func isCommutative(e expr.Expr) bool {
	if call, ok := e.(*expr.Call); ok {
		return call.Has(function.Commutative)
	}
	_, isLogic := e.(*expr.Logic)
	return isLogic
}

// terms returns the operands of a chain of calls like top, however it is bracketed.
func (k *block) terms(e, top expr.Expr) []expr.Expr {
	if column, ok := e.(*expr.Column); ok && k.values[column] != nil {
		e = k.expand(column)
	}
	if len(e.Args()) == 0 || expr.Head(e) != expr.Head(top) {
		return []expr.Expr{e}
	}
	var terms []expr.Expr
	for _, arg := range e.Args() {
		terms = append(terms, k.terms(arg, top)...)
	}
	return terms
}

func (k *block) matchInAnyOrder(terms, keyTerms []expr.Expr) bool {
	if len(terms) != len(keyTerms) {
		return false
	}
	for _, term := range terms {
		i := slices.IndexFunc(keyTerms, func(keyTerm expr.Expr) bool { return k.standsFor(term, keyTerm) })
		if i < 0 {
			return false
		}
		keyTerms = slices.Delete(keyTerms, i, i+1)
	}
	return true
}
