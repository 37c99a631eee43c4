package eval

import (
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// fewOpen is the share of a frame, as a divisor, below which even a cheap term is quicker on just the open rows.
const fewOpen = 4

// logic computes AND or OR. A true term decides a row of an OR, and a false one a row of an AND. The other rows stay open.
func (p *Program) logic(e *expr.Logic) func(frame) (*vector.Vector, error) {
	terms := expr.Map(e.Terms, p.branch)
	cheap := expr.Map(e.Terms, isCheap)
	out := vector.New(types.Boolean)
	var open []uint32
	var decides []bool
	return func(f frame) (*vector.Vector, error) {
		out.Reset()
		out.Resize(f.n)
		decided := vector.Values[bool](out)
		clear(decided)
		for i, term := range terms {
			left := f.n - vector.CountMarks(decided)
			if left == 0 {
				break
			}
			if left == f.n || cheap[i] && fewOpen*left > f.n {
				v, err := term.runOn(f.batch, f.rows)
				if err != nil {
					return nil, err
				}
				decides = vector.Truth(decides, v, e.Or)
				vector.SetWhere(decided, decides, true)
				out.MergeNulls(v)
				continue
			}
			open = vector.Matching(open, decided, false)
			v, err := term.run(f, open)
			if err != nil {
				return nil, err
			}
			decides = vector.Truth(decides, v, e.Or)
			setAt(decided, open, decides)
			if v.HasNulls() {
				out.Nulls = vector.Extended(out.Nulls, f.n)
				setAt(out.Nulls, open, v.Nulls)
			}
		}
		if out.HasNulls() {
			vector.ClearWhere(out.Nulls, decided)
		}
		if !e.Or {
			vector.Invert(decided)
		}
		return out, nil
	}
}

// setAt sets dst at the positions whose mark is set.
func setAt(dst []bool, positions []uint32, marks []bool) {
	marks = marks[:len(positions)]
	for i, position := range positions {
		dst[position] = vector.Bit(dst[position])|vector.Bit(marks[i]) != 0
	}
}
