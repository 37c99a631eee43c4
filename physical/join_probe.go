package physical

import (
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/expr/eval"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/optimizer"
	"github.com/gsql/gsql/physical/hashtable"
	"github.com/gsql/gsql/physical/sorting"
)

// prober is one worker's part of a join. It gives each join type its meaning,
// whatever algorithm finds the candidates.
type prober struct {
	*joining
	finder     hashtable.Finder
	searcher   searcher
	sorter     *sorting.Sorter
	keyIndexes []int
	keys       []*vector.Vector

	// Leading conditions on the probe row alone are tested before its candidates are.
	gate, residual *pacedPredicate
	tested, result *pairBatch

	first, active        []uint32
	probeRows, buildRows []uint32
	matched, changes     []bool

	chunk          vector.Batch
	sorted, window *vector.Batch
}

func (r *joining) newProber() *prober {
	side := r.side(r.probe())
	p := &prober{joining: r, keyIndexes: side.indexes(r.keys[r.probe()]), result: r.newPairBatch(r.columns)}
	p.sorter = r.x.newSorter(sorting.Ascending(p.keyIndexes))
	p.sorted = vector.NewBatch(expr.Types(side.columns))
	p.window = vector.NewBatch(expr.Types(side.columns))
	conditions, own := r.conditions, expr.SetOf(side.columns)
	gated := 0
	for gated < len(conditions) && own.Covers(conditions[gated]) && !expr.MayFail(conditions[gated]) && !expr.IsVolatile(conditions[gated]) {
		gated++
	}
	if gated > 0 {
		p.gate = compilePaced(side.layout(), conditions[:gated]...)
	}
	conditions = conditions[gated:]
	if len(conditions) > 0 {
		used := expr.Used(conditions...).Sorted()
		p.tested = r.newPairBatch(used)
		p.residual = compilePaced(eval.LayoutOf(used), conditions...)
	}
	return p
}

// joinRun joins the flat rows that an exchange gathered for a partition. For a merge they are sorted first.
func (p *prober) joinRun(w *worker, t *joinTable, b *vector.Batch, history *matchHistory) error {
	if history == nil || history.isLast {
		p.tasks.add(b.Len)
	}
	if p.algorithm == optimizer.SortMerge {
		p.sorted.Reset()
		p.sorted.AppendRows(b, p.sorter.Order(b))
		b = p.sorted
	}
	for from := 0; from < b.Len; from += p.x.BatchSize {
		p.window.Slice(b, from, min(from+p.x.BatchSize, b.Len))
		var err error
		if history == nil {
			err = p.join(w, t, p.window)
		} else if _, err = p.findFirst(t, p.window); err == nil {
			err = p.joinCandidates(w, t, p.window, history.matched[from:from+p.window.Len], history.isLast)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// join joins a batch with a table that has all the rows it could match.
func (p *prober) join(w *worker, t *joinTable, b *vector.Batch) error {
	allFound, err := p.findFirst(t, b)
	if err != nil {
		return err
	}
	if p.residual != nil || p.Join.NullAware || p.reportsBuild() || p.kind.IsTest() || t.next != nil {
		p.matched = vector.Extended(p.matched[:0], b.Len)
		return p.joinCandidates(w, t, b, p.matched, true)
	}
	// Each probe row has at most one match, and often all have one: the batch then goes on as it is.
	padded := !allFound && vector.AnyZero(p.first)
	if !padded || p.kind.Preserves(p.probe()) {
		return p.out(w, p.result.fill(b, nil, t, p.first, padded))
	}
	p.pairFirst()
	if len(p.probeRows) == 0 {
		return nil
	}
	return p.out(w, p.result.fill(b, p.probeRows, t, p.buildRows, false))
}

// pairFirst pairs each probe row with its first candidate.
func (p *prober) pairFirst() {
	p.probeRows = hashtable.Found(p.probeRows, p.first, true)
	p.buildRows = vector.Resized(p.buildRows[:0], len(p.probeRows))
	vector.Gather(p.buildRows, p.first, p.probeRows)
}

// findFirst sets first to each probe row's first candidate, or 0. allFound is set if it is known that none is 0.
func (p *prober) findFirst(t *joinTable, b *vector.Batch) (allFound bool, err error) {
	p.keys = b.Pick(p.keys, p.keyIndexes)
	p.first = vector.Resized(p.first, b.Len)
	switch {
	case t.rows.Len == 1:
		clear(p.first)
	case t.index != nil:
		allFound = p.finder.Find(p.first, t.index, p.keys)
	default:
		p.changes = vector.Extended(p.changes[:0], b.Len)
		t.merge(p.first, p.keys, p.changes)
	}
	for i, key := range p.keys {
		if !p.nullSafe[i] {
			hashtable.ForgetNulls(p.first, key)
		}
	}
	if p.gate == nil {
		return allFound, nil
	}
	passing, err := p.gate.selectRows(b)
	from := uint32(0)
	for _, row := range passing {
		clear(p.first[from:row])
		from = row + 1
	}
	clear(p.first[from:])
	return false, err
}

// joinCandidates follows the candidates of each probe row, and notes in matched
// the rows that have a match. If the table is the last that they meet, it gives
// the rows that this decides.
func (p *prober) joinCandidates(w *worker, t *joinTable, b *vector.Batch, matched []bool, isLast bool) error {
	var err error
	switch {
	case p.residual == nil && p.kind.IsTest():
		p.noteKeyMatches(t, matched)
	case t.next == nil:
		p.pairFirst()
		err = p.joinPairs(w, t, b, matched, len(p.probeRows))
	default:
		err = p.followChains(w, t, b, matched)
	}
	if err != nil || !isLast {
		return err
	}
	if p.Join.NullAware && p.joining.buildRows > 0 {
		for i := range matched {
			matched[i] = matched[i] || p.buildHasNull.Load() || p.keys[0].IsNull(i)
		}
	}
	return p.emitProbe(w, b, matched)
}

// noteKeyMatches serves a join that only asks whether a key has a match.
func (p *prober) noteKeyMatches(t *joinTable, matched []bool) {
	if t.matched == nil {
		for i, row := range p.first {
			matched[i] = vector.Bit(matched[i])|vector.Bit(row != 0) != 0
		}
		return
	}
	for _, row := range p.first {
		for row != 0 && !t.matched[row].Load() {
			t.matched[row].Store(true)
			if t.next == nil {
				break
			}
			row = t.next[row]
		}
	}
}

// followChains pairs each probe row with all its candidates. Where one match
// settles a row, it takes few candidates at first and more in each round.
func (p *prober) followChains(w *worker, t *joinTable, b *vector.Batch, matched []bool) error {
	settles := p.kind.IsTest() && t.matched == nil
	steps := t.rows.Len
	if settles {
		steps = 1
	}
	cursor := p.startSearch(t, b)
	p.probeRows = vector.Resized(p.probeRows[:0], p.x.BatchSize)
	p.buildRows = vector.Resized(p.buildRows[:0], p.x.BatchSize)
	flush := func(n int) error { return p.joinPairs(w, t, b, matched, n) }
	for p.active = hashtable.Found(p.active, p.first, true); len(p.active) > 0; steps = min(4*steps, t.rows.Len) {
		var err error
		if cursor != nil {
			err = p.pairSearched(cursor, steps, flush)
		} else {
			err = p.pairChains(t.next, steps, flush)
		}
		if err != nil || !settles {
			return err
		}
		p.active = slices.DeleteFunc(p.active, func(probe uint32) bool { return p.first[probe] == 0 || matched[probe] })
	}
	return nil
}

// pairChains pairs each active row with its next candidates, up to steps of them. flush gets the number of pairs.
func (p *prober) pairChains(next []uint32, steps int, flush func(n int) error) error {
	probeRows, buildRows := p.probeRows, p.buildRows
	n := 0
	for _, probe := range p.active {
		row := p.first[probe]
		for step := 0; row != 0 && step < steps; step++ {
			probeRows[n] = probe
			buildRows[n] = row
			row = next[row]
			n++
			if n == len(probeRows) {
				if err := flush(n); err != nil {
					return err
				}
				n = 0
			}
		}
		p.first[probe] = row
	}
	return flush(n)
}

// joinPairs tests the first n pairs in probeRows and buildRows, notes those that match, and gives them if the join does.
func (p *prober) joinPairs(w *worker, t *joinTable, b *vector.Batch, matched []bool, n int) error {
	probeRows, buildRows := p.probeRows[:n], p.buildRows[:n]
	if len(probeRows) > 0 && p.residual != nil {
		passing, err := p.residual.selectInPieces(p.tested.fill(b, probeRows, t, buildRows, false))
		if err != nil {
			return err
		}
		vector.Gather(probeRows, probeRows, passing)
		vector.Gather(buildRows, buildRows, passing)
		probeRows = probeRows[:len(passing)]
		buildRows = buildRows[:len(passing)]
	}
	if !p.kind.IsInner() && p.noteMatches(t, matched, probeRows, buildRows) && p.kind == logical.Single {
		return tooManyRows().At(p.Join.Pos)
	}
	if len(probeRows) == 0 || p.kind.IsTest() {
		return w.check()
	}
	return p.out(w, p.result.fill(b, probeRows, t, buildRows, false))
}

// noteMatches reports whether a row of the left side has matched before.
func (p *prober) noteMatches(t *joinTable, matched []bool, probeRows, buildRows []uint32) bool {
	var again [2]bool
	for _, row := range probeRows {
		again[p.probe()] = again[p.probe()] || matched[row]
		matched[row] = true
	}
	for i := 0; t.matched != nil && i < len(buildRows); i++ {
		if flag := &t.matched[buildRows[i]]; flag.Load() || flag.Swap(true) {
			again[p.build] = true
		}
	}
	return again[logical.Left]
}

// emitProbe gives the probe rows that come out for having a match, or for having none.
func (p *prober) emitProbe(w *worker, b *vector.Batch, matched []bool) error {
	isSemi := p.kind == logical.Semi && p.probe() == logical.Left
	switch {
	case !isSemi && !p.kind.Preserves(p.probe()):
		return nil
	case p.kind == logical.Mark:
		return p.out(w, p.result.marked(matched).fill(b, nil, nil, nil, false))
	}
	p.active = vector.Matching(p.active, matched, isSemi)
	if len(p.active) == 0 {
		return nil
	}
	return p.out(w, p.result.fill(b, p.active, nil, nil, false))
}

// emitBuild is emitProbe for rows [from, to) of a table.
func (p *prober) emitBuild(w *worker, t *joinTable, from, to int) error {
	p.buildRows, p.matched = p.buildRows[:0], p.matched[:0]
	for row := from; row < to; row++ {
		matched := t.matched[row].Load()
		if p.kind == logical.Mark || matched == (p.kind == logical.Semi) {
			p.buildRows = append(p.buildRows, uint32(row))
			p.matched = append(p.matched, matched)
		}
	}
	if len(p.buildRows) == 0 {
		return nil
	}
	return p.out(w, p.result.marked(p.matched).fill(nil, nil, t, p.buildRows, false))
}
