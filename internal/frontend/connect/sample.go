package connect

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/gsql/gsql/internal/base/sqlerr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/sql"
)

func draw(seed *int64) sql.Expr { return apply("rand", bigint(*cmp.Or(seed, new(rand.Int64())))) }

func (t *translator) sample(r *pb.Sample) sql.Relation {
	var input sql.Relation = t.relation(r.Input)
	if r.LowerBound < 0 || !(r.LowerBound <= r.UpperBound) || r.UpperBound > 1+1e-6 && !r.GetWithReplacement() {
		panic(invalid("The fraction of a sample must be from 0 to 1."))
	}
	if r.GetWithReplacement() {
		return t.sampleWithReplacement(input, r.UpperBound-r.LowerBound, r.Seed)
	}
	if r.DeterministicOrder { // the parts of a randomSplit must each see the rows in one order
		sorted, fields := t.step(sql.StepSortWithin, input), t.fields(input)
		for i, f := range fields {
			if f.Type.Orderable() {
				sorted.Keys = append(sorted.Keys, sql.SortKey{Expr: columnAt(fields, i), NullsFirst: true})
			}
		}
		input = sorted
	}
	below := double(math.Nextafter(r.UpperBound, -1))
	return t.step(sql.StepFilter, input, &sql.Between{At: t.at, Value: draw(r.Seed), Low: double(r.LowerBound), High: below})
}

// sampleWithReplacement repeats a row once for each step of Poisson's distribution function that its draw has passed.
func (t *translator) sampleWithReplacement(input sql.Relation, mean float64, seed *int64) sql.Relation {
	const largestMean, scratch = 100, "\x00draw"
	if mean > largestMean {
		panic(sqlerr.Unsupported("a sample of more than %d times the rows", largestMean))
	}
	var steps []sql.Expr
	for p, sum := math.Exp(-mean), 0.0; sum < 1-1e-12; p *= mean / float64(len(steps)) {
		sum += p
		steps = append(steps, double(sum))
	}
	passed := &sql.Lambda{Params: []string{"p"}, Body: apply("<=", t.column("p"), t.column(scratch))}
	input = t.step(sql.StepWithColumns, input, alias(draw(seed), scratch))
	input = t.step(sql.StepWithColumns, input, alias(apply("explode", apply("filter", apply("array", steps...), passed)), scratch))
	return t.named(sql.StepDrop, input, []string{scratch})
}

func (t *translator) sampleBy(r *pb.StatSampleBy) sql.Relation {
	input := t.relation(r.Input)
	var fraction sql.Expr = double(0)
	strata := &sql.Case{At: t.at, Else: fraction}
	for _, f := range r.Fractions {
		if f.Fraction < 0 || f.Fraction > 1 {
			panic(invalid("The fraction of a sample must be from 0 to 1."))
		}
		strata.When = append(strata.When, apply("<=>", t.expr(r.Col), t.literal(f.Stratum)))
		strata.Then = append(strata.Then, double(f.Fraction))
		fraction = strata
	}
	return t.step(sql.StepFilter, input, apply("<", draw(r.Seed), fraction))
}
