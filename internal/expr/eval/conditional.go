package eval

import (
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// branch is an expression that runs on only some rows of a frame, so that it
// raises no error for the others.
type branch struct {
	program *Program
	rows    []uint32
}

func (p *Program) branch(e expr.Expr) *branch {
	b := &branch{program: Compile(p.layout, e)}
	p.Include(&b.program.Scale)
	return b
}

// run computes the branch for the given positions within f.
func (b *branch) run(f frame, positions []uint32) (*vector.Vector, error) {
	rows := positions
	if len(positions) == f.n {
		rows = f.rows
	} else if f.rows != nil {
		b.rows = vector.Resized(b.rows, len(positions))
		vector.Gather(b.rows, f.rows, positions)
		rows = b.rows
	}
	return b.runOn(f.batch, rows)
}

func (b *branch) runOn(batch *vector.Batch, rows []uint32) (*vector.Vector, error) {
	results, err := b.program.Run(batch, rows)
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

func (b *branch) runFlat(f frame, positions []uint32) (*vector.Vector, error) {
	if _, err := b.run(f, positions); err != nil {
		return nil, err
	}
	return b.program.Flat(0), nil
}

// assembly builds one vector from pieces that each cover some positions.
type assembly struct {
	pool, out *vector.Vector
	codes     []uint32
	// Where every branch is a literal, pool has them once and for all, at these codes.
	fixed  map[*branch]uint32
	dictID uint64
}

func newAssembly(t *types.Type) *assembly { return &assembly{pool: vector.New(t), out: vector.New(t)} }

// fixDictionary gives the results of a CASE a lasting dictionary if all are literals, so that later work is done once for each.
func (a *assembly) fixDictionary(results []expr.Expr, parts []*branch) {
	if slices.ContainsFunc(results, func(e expr.Expr) bool { return !isLiteral(e) }) {
		return
	}
	a.fixed, a.dictID = map[*branch]uint32{}, vector.NewDictID()
	for i, result := range results {
		a.fixed[parts[min(2*i+1, len(parts)-1)]] = uint32(i)
		a.pool.AppendValue(result.(*expr.Literal).Value)
	}
}

func isLiteral(e expr.Expr) bool {
	_, ok := e.(*expr.Literal)
	return ok
}

func (a *assembly) start(n int) {
	if a.fixed == nil {
		a.pool.Reset()
	}
	a.codes = vector.Resized(a.codes, n)
}

// take computes a branch for the positions, and makes it their result.
func (a *assembly) take(b *branch, f frame, positions []uint32) (*vector.Vector, error) {
	first, isFixed := a.fixed[b]
	if !isFixed {
		first = uint32(a.pool.Len)
	}
	if constant := b.program.outputs[0].constant; isFixed || constant != nil && !constant.one.HasNulls() {
		if !isFixed {
			a.pool.AppendAll(constant.one)
		}
		for _, position := range positions {
			a.codes[position] = first
		}
		return constant.one, nil
	}
	v, err := b.run(f, positions)
	if err != nil {
		return nil, err
	}
	a.pool.AppendAll(v)
	for i, position := range positions {
		a.codes[position] = first + uint32(i)
	}
	return v, nil
}

func (a *assembly) finish() *vector.Vector {
	a.out.Select(a.pool, a.codes)
	a.out.DictID = a.dictID
	a.out.DropUnusedNulls()
	return a.out
}

func (p *Program) choose(e *expr.Case) func(frame) (*vector.Vector, error) {
	if len(e.Parts) == 3 && e.Type().Width() > 0 && isCheap(e.Parts[1]) && isCheap(e.Parts[2]) {
		return p.blend(e)
	}
	parts := expr.Map(e.Parts, p.branch)
	result := newAssembly(e.Type())
	if e.Type().Width() == 0 {
		result.fixDictionary(e.Results(), parts)
	}
	var open, taken []uint32
	return func(f frame) (*vector.Vector, error) {
		result.start(f.n)
		open = vector.Sequence(open, 0, f.n)
		for i := 0; i+1 < len(parts) && len(open) > 0; i += 2 {
			condition, err := parts[i].runFlat(f, open)
			if err != nil {
				return nil, err
			}
			taken, open = partition(taken, open, condition)
			if len(taken) > 0 {
				if _, err := result.take(parts[i+1], f, taken); err != nil {
					return nil, err
				}
			}
		}
		if len(open) > 0 {
			if _, err := result.take(parts[len(parts)-1], f, open); err != nil {
				return nil, err
			}
		}
		return result.finish(), nil
	}
}

// partition moves the positions whose condition is true from open to taken.
func partition(taken, open []uint32, condition *vector.Vector) (_, _ []uint32) {
	taken = vector.Resized(taken, len(open))
	values := vector.Values[bool](condition)
	t := 0
	o := 0
	for i, position := range open {
		holds := vector.Bit(values[i]) &^ vector.Bit(condition.IsNull(i))
		taken[t], open[o] = position, position
		t, o = t+holds, o+1-holds
	}
	return taken[:t], open[:o]
}

func (p *Program) coalesce(e *expr.Coalesce) func(frame) (*vector.Vector, error) {
	first := p.compile(e.Values[0])
	others := expr.Map(e.Values[1:], p.branch)
	result := newAssembly(e.Type())
	var open []uint32
	return func(f frame) (*vector.Vector, error) {
		open = vector.Matching(open, first.value.Nulls, true)
		if len(open) == 0 {
			return first.value, nil
		}
		result.start(f.n)
		result.pool.AppendAll(first.value)
		result.codes = vector.Sequence(result.codes, 0, f.n)
		for _, other := range others {
			v, err := result.take(other, f, open)
			if err != nil {
				return nil, err
			}
			kept := 0
			for i, null := range v.Nulls {
				open[kept] = open[i]
				kept += vector.Bit(null)
			}
			open = open[:kept]
			if kept == 0 {
				break
			}
		}
		return result.finish(), nil
	}
}
