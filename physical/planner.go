package physical

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/expr/eval"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/optimizer"
	"github.com/gsql/gsql/physical/threshold"
)

type planner struct {
	*Plan
	printer expr.Printer
	// sharedNames holds the name of each subplan that is read as a table.
	sharedNames map[int]string
}

// New chooses the operators for an optimized query.
func New(q *logical.Query, estimator *optimizer.Estimator, config Config) (plan *Plan, err error) {
	defer sqlerr.Recover(&err)
	config.Thresholds = cmp.Or(config.Thresholds, threshold.Default())
	plan = &Plan{config: config, query: q, estimator: estimator, subplans: map[int]*subplan{}, runtimeFilters: map[int][]filteredColumn{}}
	p := &planner{Plan: plan, printer: expr.Printer{Zone: config.Zone}, sharedNames: sharedNames(q)}
	for _, index := range q.Live() {
		s := p.planSubplan(*q.At(index), index)
		if index == logical.Main {
			plan.root = s
		} else {
			plan.subplans[index] = s
		}
		plan.pipelines = vector.Extended(plan.pipelines, plan.nodes)
		plan.findPipelines(s)
	}
	return plan, nil
}

func (p *planner) planSubplan(from logical.Plan, index int) *subplan {
	input := p.plan(from.Root, expr.SetOf(from.Columns))
	return &subplan{node: p.serving(input, from.Columns), index: index, name: p.sharedNames[index]}
}

func sharedNames(q *logical.Query) map[int]string {
	names := map[int]string{}
	if len(q.Subplans) == 0 {
		return names
	}
	for _, index := range q.Live() {
		logical.Walk(q.At(index).Root, func(n logical.Node) {
			if shared, ok := n.(*logical.Shared); ok {
				names[shared.Subplan] = shared.Name
			}
		})
	}
	return names
}

// newNode numbers an operator and estimates what it gives.
func (p *planner) newNode(source logical.Node, columns []*expr.Column, inputs ...operator) node {
	n := node{id: p.nodes, source: source, columns: columns, inputs: inputs, estimate: p.estimator.Estimate(source)}
	n.bytes = n.estimate.Rows * p.estimator.Width(columns)
	n.gathers = gatheredBatches(source)
	p.nodes++
	return n
}

// serving is newNode for an operator that has the rows of its input and no logical node.
func (p *planner) serving(input operator, columns []*expr.Column) node {
	n := node{id: p.nodes, columns: columns, inputs: []operator{input}, estimate: input.base().estimate, bytes: input.base().bytes}
	p.nodes++
	return n
}

// plan returns an operator that gives those of n's columns that are needed.
func (p *planner) plan(n logical.Node, needed expr.Set) operator {
	below := expr.Used(logical.Exprs(n)...)
	switch n := n.(type) {
	case *logical.Counted:
		return p.planCounted(n, needed)
	case *logical.Union:
		return p.planUnion(n, needed)
	case *logical.Transform:
		return p.planTransform(n, needed)
	case *logical.Aggregate, *logical.Recursion:
	default:
		maps.Copy(below, needed)
		for _, c := range logical.Defined(n) {
			delete(below, c)
		}
	}
	inputs := expr.Map(logical.Inputs(n), func(input logical.Node) operator { return p.plan(input, below) })
	if j, ok := n.(*logical.Join); ok {
		return p.planJoin(j, needed, inputs)
	}
	var columns []*expr.Column
	if len(inputs) == 1 {
		columns = needed.Keep(inputs[0].base().columns)
	}
	columns = append(columns, needed.Keep(logical.Defined(n))...)
	return p.operator(p.newNode(n, columns, inputs...))
}

// planCounted needs no operator: it only gives its input's a better estimate.
func (p *planner) planCounted(n *logical.Counted, needed expr.Set) operator {
	op := p.plan(n.Input, needed)
	base := op.base()
	base.estimate = p.estimator.Estimate(n)
	base.bytes = base.estimate.Rows * p.estimator.Width(base.columns)
	return op
}

// operator makes the operator for a node with one input or none.
func (p *planner) operator(base node) operator {
	own := eval.LayoutOf(logical.Defined(base.source))
	switch n := base.source.(type) {
	case *logical.Scan:
		p.tasks += int64(source.ExpectedSplits(n.Source))
		return &scan{node: base, from: n}
	case *logical.Fetch:
		return &fetch{node: base, from: n}
	case *logical.Range:
		p.tasks += int64(rangeTasks(n, p.config.taskRows()))
		return &rangeScan{node: base, from: n}
	case *logical.Values:
		columns := expr.Map(base.columns, func(c *expr.Column) *vector.Vector { return n.Rows.Columns[own[c]] })
		return &values{node: base, rows: &vector.Batch{Columns: columns, Len: n.Rows.Len}}
	case *logical.Shared:
		ordinals := expr.Map(base.columns, func(c *expr.Column) int { return n.Ordinals[own[c]] })
		return &sharedRows{node: base, from: p.subplans[n.Subplan], ordinals: ordinals}
	case *logical.Previous:
		return &previousLevel{node: base, from: n}
	case *logical.Recursion:
		return &recursion{node: base, from: n}
	case *logical.Filter:
		return &filter{node: base, conditions: n.Conditions}
	case *logical.Project:
		return &project{node: base, values: valuesOf(base.columns, own, func(i int) expr.Expr { return n.Definitions[i].Value })}
	case *logical.Expand:
		return &expand{node: base, rows: expr.Map(n.Rows, func(row []expr.Expr) []expr.Expr {
			return valuesOf(base.columns, own, func(i int) expr.Expr { return row[i] })
		})}
	case *logical.Generate:
		return newGenerate(base, n)
	case *logical.Aggregate:
		minds := slices.ContainsFunc(n.Calls, mindsOrder)
		return &aggregate{node: base, keys: n.Keys, calls: n.Calls, ordered: minds && isSorted(base.inputs[0])}
	case *logical.Sort:
		return &sorter{node: base, keys: n.Keys, count: logical.NoLimit}
	case *logical.TopN:
		return &sorter{node: base, keys: n.Keys, offset: n.Offset, count: n.Count}
	case *logical.Limit:
		return &limit{node: base, from: n}
	case *logical.Window:
		return newWindowing(base, n)
	case *logical.WindowGroupLimit:
		return &groupLimit{node: base, from: n}
	case *logical.Write:
		return &write{node: base, from: n}
	}
	panic(sqlerr.Internal("There is no operator for a %T.", base.source))
}

// valuesOf returns what computes each column: its definition if the node has one, else the column itself.
func valuesOf(columns []*expr.Column, own map[*expr.Column]int, definition func(int) expr.Expr) []expr.Expr {
	return expr.Map(columns, func(c *expr.Column) expr.Expr {
		if i, ok := own[c]; ok {
			return definition(i)
		}
		return c
	})
}

func isSorted(op operator) bool { return sortedSource(op) != nil }

// sortedSource returns the operator whose tasks give op its rows in a sort's order, or nil.
func sortedSource(op operator) operator {
	switch op := op.(type) {
	case *sorter, *fetch:
		return op
	case *sharedRows:
		if isSorted(op.from.inputs[0]) {
			return op
		}
	case *union:
		if !slices.ContainsFunc(op.inputs, func(branch operator) bool { return !isSorted(branch) }) {
			return op
		}
	case *project, *filter, *limit, *generate, *expand, *groupLimit:
		return sortedSource(op.base().inputs[0])
	}
	return nil
}

func (p *planner) planUnion(n *logical.Union, needed expr.Set) operator {
	columns := needed.Keep(n.Columns)
	indexes := indexesIn(n.Columns, columns)
	var sources [][]*expr.Column
	var inputs []operator
	for _, branch := range n.Branches {
		own := expr.Map(indexes, func(i int) *expr.Column { return branch.Columns[i] })
		sources = append(sources, own)
		inputs = append(inputs, p.plan(branch.Root, expr.SetOf(own)))
	}
	return &union{node: p.newNode(n, columns, inputs...), sources: sources}
}
