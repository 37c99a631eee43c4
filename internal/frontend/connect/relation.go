package connect

import (
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

// translator makes syntax trees of the plans of one request.
type translator struct {
	*call

	at           sql.At // of what is being translated
	depth        int
	lastDraw     drawID
	steps        map[int64]*sql.Step    // by their ID
	references   map[int64]*pb.Relation // the subqueries, by their plan ID
	schemas      map[sql.Relation][]types.Field
	observations []observation
	udfs         pythonFunctions
	sources      []*sqlerr.Source // the pieces of SQL in the plans
}

func (c *call) newTranslator() *translator {
	return &translator{call: c, steps: map[int64]*sql.Step{}, references: map[int64]*pb.Relation{}, schemas: map[sql.Relation][]types.Field{}}
}

// stepID leaves 0 for no plan ID.
func stepID(planID *int64) int64 {
	if planID == nil {
		return 0
	}
	return *planID + 1
}

func queryOf(r sql.Relation) *sql.Query {
	at := sql.At{Pos: r.Position()}
	return &sql.Query{At: at, Body: &sql.Select{At: at, Items: []sql.Expr{&sql.Star{At: at}}, From: r}}
}

func derived(q *sql.Query) sql.Relation { return &sql.Derived{At: q.At, Query: q, KeepsAliases: true} }

// project selects items from input, which is nil for one row.
func (t *translator) project(input sql.Relation, items ...sql.Expr) sql.Relation {
	if input == nil {
		return derived(&sql.Query{At: t.at, Body: &sql.Select{At: t.at, Items: items}})
	}
	return t.step(sql.StepSelect, input, items...)
}

func (t *translator) step(kind sql.StepOp, input sql.Relation, exprs ...sql.Expr) *sql.Step {
	return &sql.Step{At: t.at, Kind: kind, Input: input, Exprs: exprs}
}

func (t *translator) named(kind sql.StepOp, input sql.Relation, names []string) *sql.Step {
	return &sql.Step{At: t.at, Kind: kind, Input: input, Names: names}
}

func (t *translator) sorted(input sql.Relation, keys ...sql.SortKey) *sql.Step {
	return &sql.Step{At: t.at, Kind: sql.StepSort, Input: input, Keys: keys}
}

func (t *translator) limited(input sql.Relation, rows int) sql.Relation {
	q := queryOf(input)
	q.Limit = integer(rows)
	return derived(q)
}

// relation translates one DataFrame, and all that it is made from.
func (t *translator) relation(r *pb.Relation) *sql.Step {
	t.depth++
	defer func() { t.depth-- }()
	if t.depth > MaxPlanDepth {
		panic(sqlerr.ServerLimitExceeded.New("A DataFrame may be made by at most %d calls in a row.", MaxPlanDepth).Suggest("Use checkpoint."))
	}
	mustDo(t.ctx.Err())
	defer t.moveTo(t.position(r))()
	defer func(outer drawID) { t.lastDraw = outer }(t.lastDraw)
	t.lastDraw = drawID{plan: r.GetCommon().GetPlanId()}
	translated := t.translate(r)
	step, isStep := translated.(*sql.Step)
	if !isStep || step.ID != 0 {
		step = t.step(sql.StepSource, translated)
	}
	if r.GetCommon() != nil && r.Common.PlanId != nil {
		step.ID = stepID(r.Common.PlanId)
		step.Variables = t.variablesAt(*r.Common.PlanId)
		step = t.cached(r, step)
		t.steps[step.ID] = step
	}
	return step
}

func (t *translator) translate(relation *pb.Relation) sql.Relation {
	switch r := relation.GetRelType().(type) {
	case *pb.Relation_Read:
		return t.read(r.Read)
	case *pb.Relation_LocalRelation:
		return t.localRelation(r.LocalRelation)
	case *pb.Relation_ChunkedCachedLocalRelation:
		return t.uploadedRelation(r.ChunkedCachedLocalRelation)
	case *pb.Relation_CachedRemoteRelation:
		return t.kept(r.CachedRemoteRelation.RelationId).relation
	case *pb.Relation_Sql:
		return t.sqlRelation(r.Sql, nil)
	case *pb.Relation_WithRelations:
		return t.withRelations(r.WithRelations)
	case *pb.Relation_Range:
		args := []sql.Expr{bigint(r.Range.GetStart()), bigint(r.Range.End), bigint(r.Range.Step)}
		if r.Range.NumPartitions != nil {
			args = append(args, integer(int(*r.Range.NumPartitions)))
		}
		return &sql.TableFunction{At: t.at, Call: apply("range", args...)}
	case *pb.Relation_UnresolvedTableValuedFunction:
		f := r.UnresolvedTableValuedFunction
		return &sql.TableFunction{At: t.at, Call: &sql.Call{At: t.at, Name: strings.ToLower(f.FunctionName), Args: t.exprs(f.Arguments)}}
	case *pb.Relation_Catalog:
		return t.catalogCall(r.Catalog, relation.GetCommon().GetPlanId())
	case *pb.Relation_Project:
		if r.Project.Input == nil {
			return t.project(nil, t.exprs(r.Project.Expressions)...)
		}
		input := t.relation(r.Project.Input)
		return t.project(input, t.list(r.Project.Expressions, input)...)
	case *pb.Relation_Filter:
		return t.filter(r.Filter)
	case *pb.Relation_WithColumns:
		return t.withColumns(r.WithColumns)
	case *pb.Relation_WithColumnsRenamed:
		return t.rename(r.WithColumnsRenamed)
	case *pb.Relation_ToDf:
		return t.named(sql.StepNames, t.relation(r.ToDf.Input), r.ToDf.ColumnNames)
	case *pb.Relation_Drop:
		step := t.named(sql.StepDrop, t.relation(r.Drop.Input), r.Drop.ColumnNames)
		step.Exprs = t.list(r.Drop.Columns, step.Input)
		return step
	case *pb.Relation_ToSchema:
		return t.toSchema(r.ToSchema)
	case *pb.Relation_SubqueryAlias:
		return &sql.Aliased{At: t.at, Input: t.relation(r.SubqueryAlias.Input), Name: r.SubqueryAlias.Alias}
	case *pb.Relation_Sort:
		return t.sort(r.Sort)
	case *pb.Relation_Limit:
		return t.limited(t.relation(r.Limit.Input), int(r.Limit.Limit))
	case *pb.Relation_Offset:
		q := queryOf(t.relation(r.Offset.Input))
		q.Offset = integer(int(r.Offset.Offset))
		return derived(q)
	case *pb.Relation_Tail:
		return t.tail(r.Tail)
	case *pb.Relation_Sample:
		return t.sample(r.Sample)
	case *pb.Relation_Deduplicate:
		return t.deduplicate(r.Deduplicate)
	case *pb.Relation_Join:
		return t.join(r.Join)
	case *pb.Relation_LateralJoin:
		j := r.LateralJoin
		lateral := t.join(&pb.Join{Left: j.Left, Right: j.Right, JoinCondition: j.JoinCondition, JoinType: j.JoinType})
		lateral.Lateral = true
		return lateral
	case *pb.Relation_AsOfJoin:
		return t.asOfJoin(r.AsOfJoin)
	case *pb.Relation_SetOp:
		return t.setOperation(r.SetOp)
	case *pb.Relation_Hint:
		return t.hint(r.Hint)
	case *pb.Relation_Repartition:
		return t.repartition(r.Repartition)
	case *pb.Relation_RepartitionByExpression:
		return t.repartitionBy(r.RepartitionByExpression)
	case *pb.Relation_Aggregate:
		return t.aggregate(r.Aggregate)
	case *pb.Relation_Unpivot:
		return t.unpivot(r.Unpivot)
	case *pb.Relation_Transpose:
		return t.transpose(r.Transpose)
	case *pb.Relation_CollectMetrics:
		return t.collectMetrics(r.CollectMetrics, relation.GetCommon().GetPlanId())
	case *pb.Relation_ShowString:
		return t.values("show_string string", []any{t.showString(r.ShowString)})
	case *pb.Relation_HtmlString:
		return t.values("html_string string", []any{t.htmlString(r.HtmlString)})
	case *pb.Relation_FillNa:
		return t.fillNA(r.FillNa)
	case *pb.Relation_DropNa:
		return t.dropNA(r.DropNa)
	case *pb.Relation_Replace:
		return t.replace(r.Replace)
	case *pb.Relation_Summary:
		return t.summary(t.relation(r.Summary.Input), r.Summary.Statistics)
	case *pb.Relation_Describe:
		return t.describe(r.Describe)
	case *pb.Relation_Crosstab:
		return t.crosstab(r.Crosstab)
	case *pb.Relation_Cov:
		return t.ofPair(r.Cov.Input, "covar_samp", r.Cov.Col1, r.Cov.Col2)
	case *pb.Relation_Corr:
		return t.ofPair(r.Corr.Input, "corr", r.Corr.Col1, r.Corr.Col2)
	case *pb.Relation_ApproxQuantile:
		return t.approxQuantile(r.ApproxQuantile)
	case *pb.Relation_FreqItems:
		return t.freqItems(r.FreqItems)
	case *pb.Relation_SampleBy:
		return t.sampleBy(r.SampleBy)
	case *pb.Relation_MapPartitions:
		return t.mapPartitions(r.MapPartitions)
	case *pb.Relation_GroupMap:
		return t.groupMap(r.GroupMap)
	case *pb.Relation_CoGroupMap:
		return t.coGroupMap(r.CoGroupMap)
	}
	panic(refusal("relation", relation, "rel_type").At(t.at.Pos))
}

func (t *translator) withRelations(r *pb.WithRelations) sql.Relation {
	if text := r.GetRoot().GetSql(); text != nil {
		return t.sqlRelation(text, r.References)
	}
	for _, referenced := range r.References {
		t.references[referenced.GetCommon().GetPlanId()] = referenced
	}
	return t.relation(r.Root)
}
