package physical

import (
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/expr/eval"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/physical/hashtable"
	"github.com/gsql/gsql/physical/search"
	"github.com/gsql/gsql/physical/threads"
)

// A search only narrows the candidates, which are still tested. So where its values cannot be
// computed, perhaps for rows that another condition keeps from them, the join follows its chains.

// newSearch returns an index of a table for the join's search, or nil if its chains will do.
func (r *joining) newSearch(t *joinTable, parallel threads.Parallel) search.Index {
	if r.search.IsEmpty() || t.next == nil || search.MeanChain(t.next) < r.x.Thresholds.SearchedChain && !r.isRangeHinted() {
		return nil
	}
	values, err := r.searchValues(t)
	if err != nil {
		return nil
	}
	if r.search.Ranges != nil {
		bounds := make([]search.Bound, len(values))
		for i, bound := range r.search.Ranges {
			bounds[i] = search.Bound{
				Values: values[i], IsLow: bound.Lesser == r.build,
				BuildNullPasses: bound.OpenIfNull[r.build], ProbeNullPasses: bound.OpenIfNull[r.probe()],
			}
		}
		return search.NewRanges(bounds, t.next, parallel)
	}
	branches := expr.Map(r.search.Alternatives, func(keys []logical.JoinKey) search.Alternative {
		own := values[:len(keys)]
		values = values[len(keys):]
		nullSafe := expr.Map(keys, func(key logical.JoinKey) bool { return key.NullSafe })
		return search.Alternative{Index: hashtable.NewIndex(own, unmatchable(own, nullSafe), 1, parallel, r.x.poll, t.limits), NullSafe: nullSafe}
	})
	return search.NewAlternatives(branches, t.rows.Len)
}

func (j *join) isRangeHinted() bool {
	hints := slices.Concat(j.Facts.Inputs[logical.Left].Hints, j.Facts.Inputs[logical.Right].Hints)
	return slices.ContainsFunc(hints, func(h *logical.Hint) bool { return h.Kind == logical.HintRange })
}

// searchValues computes the search's values for each row of a table.
func (r *joining) searchValues(t *joinTable) ([]*vector.Vector, error) {
	side, exprs := r.side(r.build), r.search.Values(r.build)
	program := eval.Compile(side.layout(), exprs...)
	values := expr.Map(exprs, func(e expr.Expr) *vector.Vector { return vector.Of(e.Type(), nil) })
	part := vector.NewBatch(expr.Types(side.columns))
	for from := 1; from < t.rows.Len; from += r.x.BatchSize {
		r.x.poll()
		part.Slice(t.rows, from, min(from+r.x.BatchSize, t.rows.Len))
		results, err := program.RunFlat(part, nil)
		if err != nil {
			return nil, err
		}
		for i, result := range results {
			values[i].AppendAll(result)
		}
	}
	return values, nil
}

// searcher is one worker's part of a search.
type searcher struct {
	program *eval.Program
	index   search.Index
	cursor  search.Cursor
}

// startSearch returns a cursor over the candidates of a batch, or nil if its chains must be followed.
func (p *prober) startSearch(t *joinTable, b *vector.Batch) search.Cursor {
	if t.search == nil {
		return nil
	}
	s := &p.searcher
	if s.program == nil {
		s.program = eval.Compile(p.side(p.probe()).layout(), p.search.Values(p.probe())...)
	}
	values, err := s.program.RunFlat(b, nil)
	if err != nil {
		return nil
	}
	if s.index != t.search {
		s.index = t.search
		s.cursor = t.search.NewCursor()
	}
	s.cursor.Start(p.first, values)
	return s.cursor
}

// pairSearched is pairChains for the candidates of a cursor.
func (p *prober) pairSearched(cursor search.Cursor, steps int, flush func(n int) error) error {
	n := 0
	for _, probe := range p.active {
		for left, more := steps, true; more && left > 0; {
			var taken int
			taken, more = cursor.Take(probe, p.buildRows[n:min(n+left, len(p.buildRows))])
			for i := range taken {
				p.probeRows[n+i] = probe
			}
			n += taken
			left -= taken
			if !more {
				p.first[probe] = 0
			}
			if n == len(p.buildRows) {
				if err := flush(n); err != nil {
					return err
				}
				n = 0
			}
		}
	}
	return flush(n)
}
