package collection

import (
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/vector"
)

// picks is a list of rows of some vector, and NULLs. Kernels decide on positions
// first, which needs no code per type, and then copy the values in one gather.
type picks struct {
	rows  []uint32
	pads  []int // the indexes in rows that stand for NULL
	nulls []bool
}

func (p *picks) reset() { p.rows, p.pads = p.rows[:0], p.pads[:0] }

// add picks row k, or NULL if k is negative.
func (p *picks) add(k int) {
	if k < 0 {
		p.pads = append(p.pads, len(p.rows))
		k = 0
	}
	p.rows = append(p.rows, uint32(k))
}

// addRange picks rows [from, to). It writes a short range as a fixed block, which has no branch to mispredict.
func (p *picks) addRange(from, to int) {
	const block = 8
	had, n := len(p.rows), max(to-from, 0)
	p.rows = vector.Resized(p.rows, had+n+block)
	for k := 0; ; {
		r, first := (*[block]uint32)(p.rows[had+k:]), uint32(from+k)
		r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7] = first, first+1, first+2, first+3, first+4, first+5, first+6, first+7
		if k += block; k >= n {
			break
		}
	}
	p.rows = p.rows[:had+n]
}

// addPadded picks rows [from, to) and then NULLs, n in all.
func (p *picks) addPadded(from, to, n int) {
	p.addRange(from, to)
	for range n - (to - from) {
		p.add(-1)
	}
}

// appendTo appends the picked rows of src to dst.
func (p *picks) appendTo(dst, src *vector.Vector) {
	switch len(p.pads) {
	case len(p.rows):
		dst.AppendNulls(len(p.rows))
	case 0:
		dst.AppendRows(src, p.rows)
	default:
		p.nulls = vector.Extended(p.nulls[:0], len(p.rows))
		if src.HasNulls() {
			vector.GatherMarks(p.nulls, src.Nulls, p.rows)
		}
		for _, index := range p.pads {
			p.nulls[index] = true
		}
		dst.AppendAll(&vector.Vector{Type: src.Type, Len: len(p.rows), Nulls: p.nulls, Dict: src, Codes: p.rows})
	}
}

// endRow closes a row of the array or map out, whose children will be the picks.
func (p *picks) endRow(out *vector.Vector) {
	out.Offsets = append(out.Offsets, uint32(len(p.rows)))
	out.Len++
}

// chooser picks, for row i of args, among the elements [from, to) of the first argument.
type chooser func(p *picks, args []*vector.Vector, i, from, to int) error

// rearranging is the strict kernel whose result is made of elements of its first argument.
func rearranging(choose chooser) func() function.Kernel {
	return func() function.Kernel {
		var p picks
		return func(out *vector.Vector, args []*vector.Vector, n int) error {
			p.reset()
			for i := range n {
				from, to := args[0].Span(i)
				if !function.AnyNull(args, i) {
					if err := choose(&p, args, i, from, to); err != nil {
						return err
					}
				}
				p.endRow(out)
			}
			out.MergeNulls(args...)
			p.appendTo(out.Children[0], args[0].Children[0])
			return nil
		}
	}
}

// rearrangingWith is rearranging for a chooser that has state.
func rearrangingWith(newChooser func() chooser) func() function.Kernel {
	return func() function.Kernel { return rearranging(newChooser())() }
}

// extracting is the strict kernel whose result is one element, or map value, of
// its first argument. locate returns a negative position for NULL.
func extracting(locate func(args []*vector.Vector, i, from, to int) (int, error)) func() function.Kernel {
	return func() function.Kernel {
		var p picks
		return func(out *vector.Vector, args []*vector.Vector, n int) (err error) {
			p.reset()
			for i := range n {
				k := -1
				from, to := args[0].Span(i)
				if !function.AnyNull(args, i) {
					if k, err = locate(args, i, from, to); err != nil {
						return err
					}
				}
				p.add(k)
			}
			p.appendTo(out, args[0].Children[len(args[0].Children)-1])
			return nil
		}
	}
}

// length returns the number of elements or entries in row i.
func length(v *vector.Vector, i int) int { return int(v.Offsets[i+1] - v.Offsets[i]) }

// borrowShape makes out an array or map with the rows of shape and the given children, without a copy.
func borrowShape(out, shape *vector.Vector, children ...*vector.Vector) {
	out.Borrow(&vector.Vector{Len: shape.Len, Nulls: shape.Nulls, Offsets: shape.Offsets, Children: children})
}

// borrowAsStructs is borrowShape for an array of structs with the given fields.
func borrowAsStructs(out, shape *vector.Vector, fields ...*vector.Vector) {
	borrowShape(out, shape, &vector.Vector{Type: out.Type.Elem, Len: fields[0].Len, Children: fields})
}
