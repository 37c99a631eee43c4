package eval

import (
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/vector"
)

// mostRepeated bounds the bytes that constants take when they are spread over the rows of one kernel call.
const mostRepeated = 1 << 20

// mostAtOnce bounds the rows of one kernel call.
const mostAtOnce = 1 << 12

// These bound the memory that a worker spends on results per entry.
const (
	largestDictionary  = 1 << 18
	heaviestDictionary = 8 << 20
)

// call runs a kernel: on the rows, or once per entry where its only varying
// argument has a dictionary that lasts.
type call struct {
	kernel function.Kernel
	args   []*step
	inputs []*vector.Vector
	out    *vector.Vector
	whole  *vector.Vector // the results of several kernel calls
	pos    sqlerr.Pos
	atOnce int // the most rows of one kernel call

	varying *step // the only argument that is not constant, or nil
	strict  bool
	entries entryResults
}

// entryResults are a kernel's results for each entry of one dictionary.
type entryResults struct {
	inputID  uint64
	rowsSeen int
	failed   bool // some entry raises an error, though perhaps no row has it
	id       uint64
	values   *vector.Vector
	nulls    []bool
	encoded  vector.Vector
}

func newCall(e expr.Expr, kernel function.Kernel, args []*step, traits function.Traits, pos sqlerr.Pos) *call {
	c := &call{
		kernel: kernel, args: args, pos: pos,
		inputs: make([]*vector.Vector, len(args)), out: vector.New(e.Type()), whole: vector.New(e.Type()),
	}
	c.strict = traits&function.Strict != 0 || (expr.Match(e, function.OpIn) != nil && args[0].constant == nil)
	count, repeated := 0, int64(1)
	for _, arg := range args {
		if arg.constant == nil {
			c.varying = arg
			count++
		} else {
			repeated += arg.constant.one.Used()
		}
	}
	c.atOnce = int(min(max(mostRepeated/repeated, 1), mostAtOnce))
	if count > 1 || traits&(function.Volatile|function.Foreign) != 0 || e.Type().IsNested() {
		c.varying = nil
	}
	return c
}

func (c *call) run(f frame) (*vector.Vector, error) {
	if c.varying != nil {
		if in := c.varying.value; in.DictID != 0 && (c.strict || !in.HasNulls()) && c.entriesReady(in) {
			return c.entries.encode(in), nil
		}
	}
	if f.n > c.atOnce {
		c.whole.Reset()
		return c.whole, sqlerr.WithPos(c.runInPieces(c.whole, f.n, (*step).flat), c.pos)
	}
	for i, arg := range c.args {
		c.inputs[i] = arg.flat()
	}
	c.out.Reset()
	if err := c.kernel(c.out, c.inputs, f.n); err != nil {
		return nil, sqlerr.WithPos(err, c.pos)
	}
	return c.out, nil
}

// entriesReady computes the entries once enough rows have come by to pay for them.
func (c *call) entriesReady(in *vector.Vector) bool {
	e := &c.entries
	if e.inputID != in.DictID {
		e.inputID = in.DictID
		e.rowsSeen = 0
		e.failed = false
		e.id = 0
	}
	if e.id != 0 {
		return true
	}
	e.rowsSeen += in.Len
	if e.failed || in.Dict.Len > min(2*e.rowsSeen, largestDictionary) {
		return false
	}
	if c.out.Weight()*int64(in.Dict.Len) > heaviestDictionary*int64(c.out.Len) {
		return false // going by the last rows
	}
	e.failed = c.computeEntries(in.Dict) != nil
	if e.failed {
		return false
	}
	e.id = vector.NewDictID()
	return true
}

func (c *call) computeEntries(dict *vector.Vector) error {
	if c.entries.values == nil {
		c.entries.values = vector.New(c.out.Type)
	}
	c.entries.values.Reset()
	err := c.runInPieces(c.entries.values, dict.Len, func(*step) *vector.Vector { return dict })
	c.entries.values.DropUnusedNulls()
	return err
}

// runInPieces appends to out the results for n rows. input gives the arguments that are not constant.
func (c *call) runInPieces(out *vector.Vector, n int, input func(*step) *vector.Vector) error {
	parts := make([]vector.Vector, len(c.args))
	for from := 0; from < n; from += c.atOnce {
		to := min(from+c.atOnce, n)
		for i, arg := range c.args {
			c.inputs[i] = &parts[i]
			if arg.constant != nil {
				parts[i].Slice(arg.constant.spread(to-from), 0, to-from)
			} else {
				parts[i].Slice(input(arg), from, to)
			}
		}
		c.out.Reset()
		if err := c.kernel(c.out, c.inputs, to-from); err != nil {
			return err
		}
		out.AppendAll(c.out)
	}
	return nil
}

func (e *entryResults) encode(in *vector.Vector) *vector.Vector {
	e.encoded = vector.Vector{Type: e.values.Type, Len: in.Len, Dict: e.values, DictID: e.id, Codes: in.Codes, Nulls: in.Nulls}
	if e.values.HasNulls() {
		e.nulls = vector.Resized(e.nulls, in.Len)
		vector.GatherMarks(e.nulls, e.values.Nulls, in.Codes)
		e.encoded.Nulls = e.nulls
		e.encoded.MergeNulls(in)
		e.encoded.DropUnusedNulls()
	}
	return &e.encoded
}

// higherOrder runs a kernel that has lambda arguments.
func (p *Program) higherOrder(e *expr.Call) func(frame) (*vector.Vector, error) {
	args := make([]*step, len(e.Operands))
	var lambdas []function.Lambda
	for i, operand := range e.Operands {
		if lambda, ok := operand.(*expr.Lambda); ok {
			lambdas = append(lambdas, p.lambda(lambda))
		} else {
			args[i] = p.compile(operand)
		}
	}
	kernel := e.Bound.NewLambdaKernel(lambdas)
	inputs := make([]*vector.Vector, len(args))
	out := vector.New(e.Type())
	return func(f frame) (*vector.Vector, error) {
		for i, arg := range args {
			if arg != nil {
				inputs[i] = arg.flat()
			}
		}
		out.Reset()
		return out, sqlerr.WithPos(kernel(out, inputs, f.n), e.Pos)
	}
}

func (p *Program) let(e *expr.Let) func(frame) (*vector.Vector, error) {
	value := p.compile(e.Value)
	body := p.lambda(e.In)
	var rows []uint32
	return func(f frame) (*vector.Vector, error) {
		rows = vector.Sequence(rows, 0, f.n)
		return body([]*vector.Vector{value.value}, rows)
	}
}

// lambda runs a body on a batch of the columns that it captures and its parameters.
func (p *Program) lambda(l *expr.Lambda) function.Lambda {
	captured := expr.Used(l).Sorted()
	sources := expr.Map(expr.List(captured), p.compile)
	body := Compile(LayoutOf(append(captured, l.Params...)), l.Body)
	p.Include(&body.Scale)
	batch := vector.NewBatch(expr.Types(captured))
	empty := vector.New(l.Type())
	return func(params []*vector.Vector, rows []uint32) (*vector.Vector, error) {
		if len(rows) == 0 {
			return empty, nil
		}
		if l.Poll != nil {
			l.Poll()
		}
		for i, source := range sources {
			batch.Columns[i].Select(source.value, rows)
		}
		batch.Columns = append(batch.Columns[:len(sources)], params...)
		batch.Len = len(rows)
		results, err := body.RunFlat(batch, nil)
		if err != nil {
			return nil, err
		}
		return results[0], nil
	}
}
