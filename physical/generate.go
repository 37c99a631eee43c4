package physical

import (
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/expr/eval"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical"
)

// generate repeats each row for each element of an array. Its columns are those
// that it repeats, and then the wanted fields of the element.
type generate struct {
	node
	from     *logical.Generate
	repeated []*expr.Column
	fields   []int
}

func newGenerate(base node, from *logical.Generate) *generate {
	g := &generate{node: base, from: from}
	for _, c := range base.columns {
		if field := slices.Index(from.Columns, c); field >= 0 {
			g.fields = append(g.fields, field)
		} else {
			g.repeated = append(g.repeated, c)
		}
	}
	return g
}

func (g *generate) run(x *driver, out consumer) error {
	array, err := x.resolve([]expr.Expr{g.from.Array})
	if err != nil {
		return err
	}
	input := g.inputs[0].base()
	return x.pull(&g.node, g.inputs[0], eachWorker(x, func() consumer {
		own := &generator{
			generate: g, size: x.BatchSize, out: out, program: eval.Compile(input.layout(), array...),
			indexes: input.indexes(g.repeated), result: vector.NewBatch(expr.Types(g.columns)),
		}
		return paced(&own.program.Scale, own.push)
	}))
}

type generator struct {
	*generate
	size    int
	out     consumer
	program *eval.Program
	indexes []int
	result  *vector.Batch

	rows, elements []uint32
	dictIDs        []uint64 // of the repeated columns of the batch at hand, or 0
}

// noElement stands for the row of NULLs that an outer generator gives.
const noElement = ^uint32(0)

func (g *generator) push(w *worker, b *vector.Batch) error {
	arrays, err := g.program.RunFlat(b, nil)
	if err != nil {
		return err
	}
	array := arrays[0]
	g.nameRepeats(b.Len, int(array.Offsets[b.Len]-array.Offsets[0]))
	if !g.from.Outer && !array.HasNulls() {
		return g.pushAll(w, b, array)
	}
	for row := range b.Len {
		from, to := array.Span(row)
		if array.IsNull(row) {
			to = from
		}
		if from == to && g.from.Outer {
			from, to = -1, 0 // noElement
		}
		for ; from < to; from++ {
			g.rows = append(g.rows, uint32(row))
			g.elements = append(g.elements, uint32(from))
			if len(g.rows) == g.size {
				if err := g.flush(w, b, array.Children[0]); err != nil {
					return err
				}
			}
		}
	}
	return g.flush(w, b, array.Children[0])
}

// nameRepeats makes the repeated values of a batch dictionaries if they repeat enough. What is then computed
// from one of them alone is computed once.
func (g *generator) nameRepeats(rows, elements int) {
	g.dictIDs = vector.Extended(g.dictIDs[:0], len(g.indexes))
	for i := 0; elements >= 2*rows && i < len(g.dictIDs); i++ {
		g.dictIDs[i] = vector.NewDictID()
	}
}

// pushAll is push where every element makes a row, so that the elements go on as they lie.
func (g *generator) pushAll(w *worker, b *vector.Batch, array *vector.Vector) error {
	row, offsets := 0, array.Offsets
	for from, end := int(offsets[0]), int(offsets[b.Len]); from < end; from += g.size {
		to := min(from+g.size, end)
		if len(g.indexes) > 0 {
			g.rows = vector.Resized(g.rows, to-from)
			for i := range g.rows {
				for int(offsets[row+1]) <= from+i {
					row++
				}
				g.rows[i] = uint32(row)
			}
		}
		for i, field := range g.fields {
			g.result.Columns[len(g.indexes)+i].Slice(array.Children[0].Children[field], from, to)
		}
		if err := g.emit(w, b, to-from); err != nil {
			return err
		}
	}
	return nil
}

// emit hands on n rows, whose fields are in place.
func (g *generator) emit(w *worker, b *vector.Batch, n int) error {
	for i, index := range g.indexes {
		column := g.result.Columns[i]
		column.Select(b.Columns[index], g.rows)
		if column.Dict != nil && column.DictID == 0 {
			column.DictID = g.dictIDs[i]
		}
	}
	g.result.Len = n
	g.rows, g.elements = g.rows[:0], g.elements[:0]
	return g.out(w, g.result)
}

func (g *generator) flush(w *worker, b *vector.Batch, elements *vector.Vector) error {
	for i, field := range g.fields {
		column, source := g.result.Columns[len(g.indexes)+i], elements.Children[field]
		if !g.from.Outer {
			column.Select(source, g.elements)
			continue
		}
		column.Reset()
		for _, element := range g.elements {
			if element == noElement {
				column.AppendNull()
			} else {
				column.AppendRow(source, int(element))
			}
		}
	}
	return g.emit(w, b, len(g.rows))
}
