package connect

import (
	"cmp"
	"math/rand/v2"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/frontend/shell"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/session"
	"github.com/gsql/gsql/internal/value/arrowconv"
	"github.com/gsql/gsql/sql"
)

// sqlOf returns the text that a relation is, if it is one, and the DataFrames that the text names.
func sqlOf(r *pb.Relation) (*pb.SQL, []*pb.Relation) {
	if with := r.GetWithRelations(); with != nil {
		return with.GetRoot().GetSql(), with.References
	}
	return r.GetSql(), nil
}

type parsedSQL struct {
	tree   sql.Statement
	params expr.Params
}

func (t *translator) parseSQL(r *pb.SQL, views []*pb.Relation, at sql.At) parsedSQL {
	defer t.moveTo(at)()
	src := t.source(r.Query)
	if strings.Contains(src.Text, "${") {
		src = must(shell.Expand(src, t.catalog().Settings(), nil))
	}
	params := t.params(r)
	var tree sql.Statement
	t.withEngine(func(engine *session.Session) { tree = must(engine.Parse(t.ctx, src, params)) })
	if q, isQuery := tree.(*sql.Query); isQuery {
		t.seedDraws(q)
	}
	if len(views) > 0 {
		t.defineViews(tree, views)
	}
	return parsedSQL{tree, params}
}

// defineViews makes CTEs of the DataFrames in spark.sql("... {df}", df=df).
func (t *translator) defineViews(tree sql.Statement, views []*pb.Relation) {
	if explain, ok := tree.(*sql.Explain); ok {
		tree = explain.Statement
	}
	q, isQuery := tree.(*sql.Query)
	if !isQuery {
		q = sql.QueryOf(tree)
	}
	queries := []*sql.Query{q}
	view, isView := tree.(*sql.CreateView)
	if change, ok := tree.(*sql.Change); ok {
		queries = queriesOf(change)
	} else if q == nil || isView && !view.Temporary {
		panic(sqlerr.Unsupported("a DataFrame as an argument of this statement"))
	}
	for _, q := range queries {
		*q = sql.Query{At: q.At, Body: new(*q), With: expr.Map(views, func(view *pb.Relation) *sql.CTE {
			named := view.GetSubqueryAlias()
			return &sql.CTE{At: q.At, Name: named.GetAlias(), Query: queryOf(t.relation(named.GetInput()))}
		})}
	}
}

// queriesOf returns the outermost queries of MERGE, UPDATE or DELETE, after making one of a source that is only a name.
func queriesOf(change *sql.Change) (queries []*sql.Query) {
	if table, ok := change.Source.(*sql.Table); ok && len(table.Name) == 1 {
		change.Source = &sql.Aliased{At: table.At, Input: table, Name: table.Name[0]}
	}
	if source, ok := change.Source.(*sql.Aliased); ok {
		if table, ok := source.Input.(*sql.Table); ok {
			source.Input = &sql.Derived{At: table.At, Query: queryOf(table)}
		}
	}
	sql.Walk(change, func(n sql.Node, _ int) bool {
		q, isQuery := n.(*sql.Query)
		if isQuery {
			queries = append(queries, q)
		}
		return !isQuery
	})
	return queries
}

// params computes the arguments of a statement, which may be calls such as array().
func (t *translator) params(r *pb.SQL) expr.Params {
	params := expr.Params{Named: map[string]*expr.Literal{}}
	for name, value := range r.NamedArguments {
		params.Named[name] = t.evaluate(t.expr(value))
	}
	params.Positional = expr.Map(t.exprs(r.PosArguments), t.evaluate)
	return params
}

func (t *translator) evaluate(e sql.Expr) *expr.Literal {
	if l, ok := e.(*sql.Literal); ok {
		return &expr.Literal{Of: l.Type, Value: l.Value}
	}
	fields, rows := t.rowsOf(t.limited(t.project(nil, e), 2))
	if rows.Len != 1 || len(fields) != 1 {
		panic(invalid("An argument of spark.sql must be one value."))
	}
	return &expr.Literal{Of: fields[0].Type, Value: rows.Columns[0].Value(0)}
}

func (t *translator) prepareSQL(s parsedSQL) *statement { return t.prepare(s.tree, s.params) }

// pinned returns a query in which names keep the meaning that they have now.
func (t *translator) pinned(q *sql.Query, params expr.Params) *sql.Resolved {
	name := "(" + strings.TrimSpace(cmp.Or(q.Pos.Source, &sqlerr.Source{}).Text) + ")"
	resolved := &sql.Resolved{At: q.At, Name: name}
	t.withEngine(func(engine *session.Session) { resolved.Relation = must(engine.Catalog().Pin(q, params)) })
	return resolved
}

func (t *translator) sqlRelation(r *pb.SQL, views []*pb.Relation) sql.Relation {
	s := t.parseSQL(r, views, t.at)
	q, isQuery := s.tree.(*sql.Query)
	if !isQuery {
		panic(sqlerr.Unsupported("a command inside a DataFrame").Suggest("Run it with spark.sql."))
	}
	return t.pinned(q, s.params)
}

// sqlCommand is spark.sql. A command runs now, and its rows go back to the client. A query is only analyzed, and stays here.
func (x *execution) sqlCommand(r *pb.SqlCommand) {
	written, views := sqlOf(r.Input)
	if written == nil {
		panic(oldClient())
	}
	x.lastDraw.plan = rand.Int64() // the command is sent once, and may have no plan ID
	s := x.parseSQL(written, views, x.position(r.Input))
	result := &pb.Relation{}
	if q, isQuery := s.tree.(*sql.Query); isQuery {
		kept := &remoteRelation{relation: x.pinned(q, s.params), source: q.Pos.Source}
		x.bind(kept.relation)
		result.RelType = &pb.Relation_CachedRemoteRelation{CachedRemoteRelation: x.keep(kept)}
	} else {
		if common := r.GetInput().GetCommon(); common != nil && common.PlanId != nil {
			defer x.noteVariables(x.variables(), *common.PlanId)
		}
		st := x.prepareSQL(s)
		local := &pb.LocalRelation{}
		rows := x.collect(st)
		if set, ok := s.tree.(*sql.Set); ok { // which in Spark shows the new value
			st = x.prepare(&sql.ShowSettings{Key: set.Key}, expr.Params{})
			rows = x.collect(st)
		}
		fields := st.Fields
		if st.Counts != nil {
			fields, rows = st.Counts.Fields, st.Counts.Batch
		}
		if len(fields) > 0 {
			local.Data = encodeRows(arrowconv.Schema(fields), rows)
		}
		result.RelType = &pb.Relation_LocalRelation{LocalRelation: local}
	}
	response := &pb.ExecutePlanResponse_SqlCommandResult_{SqlCommandResult: &pb.ExecutePlanResponse_SqlCommandResult{Relation: result}}
	x.respond(&pb.ExecutePlanResponse{ResponseType: response})
}
