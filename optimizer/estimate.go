package optimizer

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/stats"
)

// Estimate is the number of rows that a node is expected to give.
type Estimate struct {
	Rows   float64
	Origin stats.Origin
}

// Estimator estimates the nodes of one query, each once.
type Estimator struct {
	ctx      context.Context
	query    *logical.Query
	rows     map[logical.Node]Estimate
	definers map[*expr.Column]logical.Node
	domains  map[*expr.Column]domain

	wholeTables map[source.Table]source.Scan
}

// NewEstimator returns an estimator for the plans of q. It may read samples of files.
func NewEstimator(ctx context.Context, q *logical.Query) *Estimator {
	return &Estimator{
		ctx: ctx, query: q, rows: map[logical.Node]Estimate{}, definers: map[*expr.Column]logical.Node{},
		domains: map[*expr.Column]domain{}, wholeTables: map[source.Table]source.Scan{},
	}
}

// Estimate returns the rows of a node.
func (e *Estimator) Estimate(n logical.Node) Estimate {
	estimate, known := e.rows[n]
	if !known {
		for _, input := range logical.Inputs(n) {
			e.Estimate(input)
		}
		for _, c := range logical.Defined(n) {
			e.definers[c] = n
		}
		estimate = e.compute(n)
		estimate.Rows = min(estimate.Rows, 1e30)
		e.rows[n] = estimate
	}
	return estimate
}

// Width returns the bytes that a row of the columns takes in memory. Their node must have been estimated.
func (e *Estimator) Width(columns []*expr.Column) float64 {
	width := 0.0
	for _, c := range columns {
		if fixed := c.Of.Width(); fixed > 0 {
			width += float64(fixed)
		} else {
			width += e.domain(c).Width
		}
	}
	return width
}

// times returns the estimate scaled by a factor that is itself estimated.
func (e Estimate) times(factor float64) Estimate {
	if factor == 1 {
		return e
	}
	return Estimate{Rows: max(e.Rows*factor, min(e.Rows, 1)), Origin: max(e.Origin, stats.Derived)}
}

// The rows that a generator, or one more level of recursion, is taken to make of each.
const guessFanOut = 4

func (e *Estimator) compute(n logical.Node) Estimate {
	switch n := n.(type) {
	case *logical.Scan:
		return e.tableRows(n).times(e.Selectivity(n.Filters...))
	case *logical.Values:
		return Estimate{Rows: float64(n.Rows.Len)}
	case *logical.Range:
		return Estimate{Rows: float64(n.Count)}
	case *logical.Shared:
		return e.Estimate(e.query.Subplans[n.Subplan].Root)
	case *logical.Previous:
		return Estimate{Rows: 100, Origin: stats.Guessed}
	case *logical.Recursion:
		return Estimate{Rows: e.rows[n.Anchor.Root].Rows + guessFanOut*e.rows[n.Step.Root].Rows, Origin: stats.Guessed}
	case *logical.Union:
		var total Estimate
		for _, branch := range n.Branches {
			total = Estimate{Rows: total.Rows + e.rows[branch.Root].Rows, Origin: max(total.Origin, e.rows[branch.Root].Origin)}
		}
		return total
	case *logical.Join:
		return e.join(n)
	}
	input := e.rows[logical.Inputs(n)[0]]
	switch n := n.(type) {
	case *logical.Counted:
		if n.Scale == 0 {
			return Estimate{Rows: n.Rows, Origin: stats.Analyzed}
		}
		return Estimate{Rows: input.Rows * n.Scale, Origin: stats.Analyzed}
	case *logical.Filter:
		return input.times(e.Selectivity(n.Conditions...))
	case *logical.Aggregate:
		return e.groups(n)
	case *logical.Expand:
		input.Rows *= float64(len(n.Rows))
	case *logical.Generate:
		if call, ok := n.Array.(*expr.Call); ok && call.Bound.RowsEach > 0 {
			return Estimate{Rows: input.Rows * call.Bound.RowsEach, Origin: max(input.Origin, stats.Derived)}
		}
		return Estimate{Rows: input.Rows * guessFanOut, Origin: stats.Guessed}
	case *logical.Transform:
		input.Origin = stats.Guessed
	case *logical.Limit:
		return input.limited(n.Offset, n.Count)
	case *logical.TopN:
		return input.limited(n.Offset, n.Count)
	}
	return input
}

func (e Estimate) limited(offset, count int64) Estimate {
	e.Rows = max(e.Rows-float64(offset), 0)
	if float64(count) < e.Rows {
		return Estimate{Rows: float64(count), Origin: stats.Derived}
	}
	return e
}

func (e *Estimator) tableRows(scan *logical.Scan) Estimate {
	if scan.Analyzed != nil && scan.FilesRead == scan.Files {
		return Estimate{Rows: scan.Analyzed.Rows, Origin: stats.Analyzed}
	}
	rows, origin := e.Source(scan).Rows()
	return Estimate{Rows: rows, Origin: origin}
}

// scaleCounted works out how far off the estimate of an analyzed view is, before filters move into it.
func scaleCounted(o *optimizer, n logical.Node) logical.Node {
	counted, ok := n.(*logical.Counted)
	if !ok {
		return n
	}
	estimated := max(o.estimator.Estimate(counted.Input).Rows, 1)
	return &logical.Counted{Input: counted.Input, Rows: counted.Rows, Scale: max(counted.Rows, 1e-9) / estimated}
}

func (e *Estimator) groups(n *logical.Aggregate) Estimate {
	if len(n.Keys) == 0 {
		return Estimate{Rows: 1}
	}
	// Keys that come from one table have at most as many combinations as it has rows.
	var definers []logical.Node
	combinations := map[logical.Node]float64{}
	for _, key := range n.Keys {
		definer := e.definers[key]
		if _, seen := combinations[definer]; !seen {
			definers = append(definers, definer)
			combinations[definer] = 1
		}
		// A sample costs a read, and cannot change a count that has reached the number of rows.
		combinations[definer] *= e.distinct(n.Input, key, combinations[definer] < e.rows[n.Input].Rows)
	}
	input := e.rows[n.Input]
	product := 1.0
	for _, definer := range definers {
		if _, isScan := definer.(*logical.Scan); isScan {
			combinations[definer] = min(combinations[definer], e.rows[definer].Rows)
		}
		product = min(product*combinations[definer], math.MaxFloat32)
	}
	return Estimate{Rows: min(input.Rows, product), Origin: max(input.Origin, stats.Derived)}
}

func (e *Estimator) join(j *logical.Join) Estimate {
	left, right := e.rows[j.Inputs[logical.Left]], e.rows[j.Inputs[logical.Right]]
	keys, rest := j.Keys()
	divisors := make([]float64, len(keys))
	covered := 1.0
	for i, key := range keys {
		sizes := e.keyDomains(j.Inputs[:], key.Sides[:])
		divisors[i] = max(sizes[logical.Left].among(left.Rows), sizes[logical.Right].among(right.Rows))
		covered = min(covered, e.distinct(j.Inputs[logical.Right], key.Sides[logical.Right], false)/divisors[i])
	}
	residual := e.Selectivity(rest...)
	keyRows := min(e.keyRows(keys, logical.Left), e.keyRows(keys, logical.Right))
	if j.Sets {
		keyRows = max(left.Rows, right.Rows) // whole rows are compared, of which no more differ
	}
	rows := left.Rows * right.Rows / combineDivisors(divisors, keyRows) * residual
	matched := min(rows, left.Rows*covered)
	switch j.Kind {
	case logical.LeftOuter:
		rows = max(rows, left.Rows)
	case logical.RightOuter:
		rows = max(rows, right.Rows)
	case logical.FullOuter:
		rows = max(rows, left.Rows, right.Rows)
	case logical.Semi:
		rows = matched
	case logical.Anti:
		rows = max(left.Rows-matched, left.Rows*stats.GuessOther)
	case logical.Mark, logical.Single:
		return left
	case logical.Inner, logical.Cross: // only the matching pairs
	}
	return Estimate{Rows: max(rows, 1), Origin: max(left.Origin, right.Origin, stats.Derived)}
}

// keyRows returns the rows of the one table that holds all of a side's keys, or infinity.
func (e *Estimator) keyRows(keys []logical.JoinKey, side logical.Side) float64 {
	rows := math.Inf(1)
	for i, key := range keys {
		own := e.domainOf(key.Sides[side]).tableRows
		if i > 0 && own != rows {
			return math.Inf(1)
		}
		rows = own
	}
	return rows
}

// combineDivisors returns by how much several equalities shrink a cross product.
// The columns of a composite key are not independent: there are no more
// combinations than the rows of the smaller table that holds them all.
func combineDivisors(divisors []float64, keyRows float64) float64 {
	product, largest := 1.0, 1.0
	for _, divisor := range divisors {
		product *= divisor
		largest = max(largest, divisor)
	}
	return max(largest, min(product, keyRows))
}

// keyDomain is how many values a join key draws from.
type keyDomain struct {
	shared float64 // in the range where the keys overlap
	own    float64 // with those outside it, which a filter may yet remove
}

func (d keyDomain) among(rows float64) float64 { return max(d.shared, min(d.own, rows)) }

// keyDomains describes expressions that are equated.
//
// The one with the fewest values before any filter sets the domain, as a primary
// key does for its foreign keys. Another counts for more only as far as it is
// known to hold more values. A filter on the one with the wider range, such as a
// calendar, is taken to pick values that the others have.
func (e *Estimator) keyDomains(nodes []logical.Node, keys []expr.Expr) []keyDomain {
	domains := expr.Map(keys, e.domainOf)
	smallest := slices.MinFunc(domains, func(a, b domain) int { return cmp.Compare(a.values(), b.values()) })
	narrowest, hasSpan := smallest.Range.Span()
	sizes := make([]keyDomain, len(keys))
	for i, d := range domains {
		overlap := 1.0
		known := smallest.values()
		if span, ok := d.Range.Span(); ok && hasSpan {
			overlap = min(1, narrowest/span)
		}
		if d.Distinct > 0 && !d.bounded {
			known = max(known, d.Distinct*overlap)
		}
		sizes[i] = keyDomain{shared: max(known, 1), own: min(e.distinct(nodes[i], keys[i], false), known/overlap)}
	}
	return sizes
}

// distinct returns how many values an expression takes among the rows of n.
func (e *Estimator) distinct(n logical.Node, value expr.Expr, maySample bool) float64 {
	rows := e.Estimate(n).Rows
	if maySample {
		e.sampleIfUnknown(value)
	}
	d := e.domainOf(value)
	values := d.values()
	if d.Nulls > 0 {
		values++
	}
	if c, ok := value.(*expr.Column); ok {
		if scan, ok := e.definers[c].(*logical.Scan); ok {
			own, _ := split(scan.Filters, expr.Set{c: true}.Covers)
			values = min(values*e.Selectivity(own...), e.rows[scan].Rows)
		} else if union, ok := e.definers[c].(*logical.Union); ok {
			total := 0.0
			index := slices.Index(union.Columns, c)
			for _, branch := range union.Branches {
				total += e.distinct(branch.Root, branch.Columns[index], false)
			}
			values = min(values, total)
		} else if definer := e.definers[c]; definer != nil {
			values = min(values, e.rows[definer].Rows)
		}
	}
	return max(1, min(values, rows))
}
