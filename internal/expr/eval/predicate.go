package eval

import (
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/vector"
)

// Predicate finds the rows for which a list of conditions all hold. Each
// condition sees only the rows that passed those before it.
type Predicate struct {
	Scale
	terms   []*Program
	holds   []bool
	passing []uint32
	rows    []uint32
}

// CompilePredicate prepares conditions for batches of the given layout.
func CompilePredicate(layout Layout, conditions ...expr.Expr) *Predicate {
	p := &Predicate{terms: expr.Map(conditions, func(e expr.Expr) *Program { return Compile(layout, e) })}
	for _, term := range p.terms {
		p.Include(&term.Scale)
	}
	return p
}

// Select returns the rows of b that pass, in order. They are valid until the next call.
// With an error it returns those before the row that fails, which may be all that a LIMIT wants.
func (p *Predicate) Select(b *vector.Batch) ([]uint32, error) {
	passing, err := p.among(b, nil)
	if err == nil {
		return passing, nil
	}
	if p.foreign { // the search would run a user's code, and crash its process, again and again
		return nil, err
	}
	passing = nil
	for from, to := 0, b.Len; to-from > 1; {
		middle := (from + to) / 2
		p.rows = vector.Sequence(p.rows, from, middle-from)
		if some, earlier := p.among(b, p.rows); earlier != nil {
			to, err = middle, earlier
		} else {
			passing = append(passing, some...)
			from = middle
		}
	}
	return passing, err
}

// among narrows rows, which are in p.rows, or nil for all.
func (p *Predicate) among(b *vector.Batch, rows []uint32) ([]uint32, error) {
	for _, term := range p.terms {
		results, err := term.Run(b, rows)
		if err != nil {
			return nil, err
		}
		p.holds = vector.Truth(p.holds, results[0], true)
		p.passing = vector.Matching(p.passing, p.holds, true)
		switch {
		case len(p.passing) == 0 || (len(p.terms) == 1 && rows == nil):
			return p.passing, nil
		case len(p.passing) == results[0].Len:
		case rows == nil:
			p.rows, p.passing = p.passing, p.rows
			rows = p.rows
		default:
			vector.Gather(rows, rows, p.passing)
			rows = rows[:len(p.passing)]
		}
	}
	if rows == nil {
		p.rows = vector.Sequence(p.rows, 0, b.Len)
		return p.rows, nil
	}
	return rows, nil
}
