package connect

import (
	"context"
	"math/rand/v2"
	"strconv"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/base/units"
	"github.com/gsql/gsql/internal/expr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/session"
	"github.com/gsql/gsql/internal/session/command"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical/binder"
	"github.com/gsql/gsql/sql"
)

// execution answers one ExecutePlan.
type execution struct {
	*translator
	operationID string
	responses   int
}

func (c *call) executePlan(r *pb.ExecutePlanRequest) {
	op, end := c.begin(r)
	defer end()
	x := &execution{translator: c.newTranslator(), operationID: op.id}
	switch plan := r.GetPlan().GetOpType().(type) {
	case *pb.Plan_Root:
		x.query(plan.Root)
	case *pb.Plan_Command:
		x.command(plan.Command)
	default:
		panic(refusal("plan", r.GetPlan(), "op_type"))
	}
	complete := &pb.ExecutePlanResponse_ResultComplete_{ResultComplete: &pb.ExecutePlanResponse_ResultComplete{}}
	x.respond(&pb.ExecutePlanResponse{ResponseType: complete})
}

func (x *execution) respond(r *pb.ExecutePlanResponse) {
	x.responses++
	r.SessionId, r.ServerSideSessionId, r.OperationId = x.key.id, x.serverID, x.operationID
	r.ResponseId = strconv.Itoa(x.responses)
	x.send(r)
}

func (x *execution) query(root *pb.Relation) {
	var st *statement
	if text, views := sqlOf(root); text != nil {
		x.lastDraw.plan = rand.Int64()
		st = x.prepareSQL(x.parseSQL(text, views, x.position(root)))
	} else {
		st = x.prepare(queryOf(x.relation(root)), expr.Params{})
	}
	results := newResults(st.Fields, x.catalog().Settings().Zone(), x.respond)
	x.run(st, results.add)
	results.finish()
	x.sendObservations(x.observe())
}

// statement is a prepared statement, and what it came from.
type statement struct {
	*session.Statement
	tree sql.Statement
}

// prepare plans a query, or runs a command. Unless it fails, run must follow.
func (t *translator) prepare(tree sql.Statement, params expr.Params) *statement {
	ctx := context.WithValue(t.ctx, translatorKey{}, t)
	st := &statement{tree: tree}
	err := attempt(func() {
		t.withEngine(func(engine *session.Session) {
			if t.server.options.Found != nil && command.IsWrite(tree) {
				if planned, err := engine.PlanQueryOf(ctx, tree, params); err == nil { // the write reports the error
					t.inspect(engine, tree, planned)
				}
			}
			st.Statement = must(engine.PrepareTree(ctx, tree, params))
			_, isCache := tree.(*sql.Cache) // reportFill has seen its query
			if t.server.options.Found != nil && !command.IsWrite(tree) && !isCache && st.Query() != nil {
				t.inspect(engine, tree, st.Query())
			}
		})
	})
	if err != nil {
		t.record(st, err)
		panic(err)
	}
	t.warn(st.Warnings())
	return st
}

// run gives the rows of a prepared statement to consume, which may panic as a call's methods do.
func (t *translator) run(st *statement, consume func(*vector.Batch)) {
	err := st.Run(t.ctx, func(b *vector.Batch) error { return attempt(func() { consume(b) }) })
	t.warn(st.Warnings())
	t.record(st, err)
	mustDo(err)
}

// do runs a statement for its effect.
func (t *translator) do(tree sql.Statement) {
	t.run(t.prepare(tree, expr.Params{}), func(*vector.Batch) {})
}

// maxCollectedBytes bounds the rows that the server gathers for itself, as for show and tail.
const maxCollectedBytes = 256 << 20

// collect returns the few rows of a statement.
func (t *translator) collect(st *statement) *vector.Batch {
	rows := vector.NewBatch(typesOf(st.Fields))
	t.run(st, func(b *vector.Batch) {
		rows.AppendRange(b, 0, b.Len)
		checkCollected(rows)
	})
	return rows
}

func checkCollected(rows *vector.Batch) {
	if rows.Used() > maxCollectedBytes {
		panic(sqlerr.ServerLimitExceeded.New("This call gathers at most %s of rows.", units.Bytes(maxCollectedBytes)).Suggest("Use collect."))
	}
}

// rowsOf runs a relation that has few rows.
func (t *translator) rowsOf(r sql.Relation) ([]types.Field, *vector.Batch) {
	st := t.prepare(queryOf(r), expr.Params{})
	return st.Fields, t.collect(st)
}

func (t *translator) bind(r sql.Relation) (bound *binder.Bound) {
	t.withEngine(func(engine *session.Session) { bound = must(engine.Bind(t.ctx, queryOf(r))) })
	return bound
}

// fields returns the columns of a relation, and runs nothing.
func (t *translator) fields(r sql.Relation) []types.Field {
	if _, known := t.schemas[r]; !known {
		t.schemas[r] = t.bind(r).Fields()
	}
	return t.schemas[r]
}

func typesOf(fields []types.Field) []*types.Type {
	return expr.Map(fields, func(f types.Field) *types.Type { return f.Type })
}
