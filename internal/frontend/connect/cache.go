package connect

import (
	"cmp"
	"context"
	"crypto/sha256"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/session"
	"github.com/gsql/gsql/internal/session/command"
	"github.com/gsql/gsql/internal/storage/memory"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/sql"
)

// cache is a DataFrame that has been persisted. Its first action fills it.
type cache struct {
	level *pb.StorageLevel
	plan  [sha256.Size]byte // another client of the session may use the same plan ID

	// The session's lock guards these.
	forgotten bool
	rows      *sql.Resolved // nil if they did not fit
	bytes     int64
	readFrom  string // the fingerprint of the tables as they were read; empty before that
}

func fingerprint(r *pb.Relation) [sha256.Size]byte {
	return sha256.Sum256(must(proto.MarshalOptions{Deterministic: true}.Marshal(r)))
}

func (c *client) cacheOf(r *pb.Relation) (found *cache) {
	c.locked(func() { found = c.caches[r.GetCommon().GetPlanId()] })
	if found == nil || found.plan != fingerprint(r) {
		return nil
	}
	return found
}

func (c *client) persist(r *pb.Relation, level *pb.StorageLevel) {
	if c.cacheOf(r) == nil {
		c.unpersist(r)
		level = cmp.Or(level, &pb.StorageLevel{UseDisk: true, UseMemory: true, Deserialized: true, Replication: 1})
		added := &cache{level: level, plan: fingerprint(r)}
		c.locked(func() { c.caches[r.GetCommon().GetPlanId()] = added })
	}
}

func (c *client) unpersist(r *pb.Relation) {
	c.dropCaches(func(id int64) bool { return id == r.GetCommon().GetPlanId() })
}

func (c *client) dropCaches(picks func(id int64) bool) {
	var freed int64
	c.locked(func() {
		for id, kept := range c.caches {
			if picks(id) {
				freed += kept.bytes
				kept.rows, kept.bytes, kept.forgotten = nil, 0, true
				delete(c.caches, id)
			}
		}
	})
	c.free(freed)
}

// cacheReads are what one binding has found of caches. Its context carries them, since a view's tree outlives the request that made it.
type cacheReads struct {
	hit     bool
	missing []missedCache
}

type missedCache struct {
	*cache
	input sql.Relation
	from  string
}

type cacheReadsKey struct{}

func (r *cacheReads) in(ctx context.Context) context.Context {
	return context.WithValue(ctx, cacheReadsKey{}, r)
}

// cached returns the step of a DataFrame, which for a persisted one reads the kept rows when there are any.
func (c *client) cached(r *pb.Relation, step *sql.Step) *sql.Step {
	kept := c.cacheOf(r)
	if kept == nil {
		return step
	}
	input := *step
	input.ID = 0
	lookUp := func(ctx context.Context, from string) (rows *sql.Resolved) {
		reads, _ := ctx.Value(cacheReadsKey{}).(*cacheReads)
		c.locked(func() {
			switch {
			case reads == nil || kept.forgotten:
			case kept.readFrom == from:
				rows, reads.hit = kept.rows, true
			default:
				reads.missing = append(reads.missing, missedCache{kept, &input, from})
			}
		})
		return rows
	}
	return &sql.Step{At: step.At, ID: step.ID, Variables: step.Variables, Kind: sql.StepCached, Input: &input, Kept: lookUp}
}

// fillCaches computes the persisted DataFrames that a statement reads, if they are not kept yet or their tables have changed.
func (t *translator) fillCaches(tree sql.Statement) {
	q, isQuery := tree.(*sql.Query)
	if command.IsWrite(tree) {
		q = sql.QueryOf(tree)
	}
	isIdle := false
	t.locked(func() { isIdle = len(t.caches) == 0 })
	if isIdle || !t.executes || !isQuery && q == nil {
		return
	}
	var reads cacheReads
	var err error
	t.withEngine(func(engine *session.Session) { _, err = engine.Bind(reads.in(t.ctx), q) })
	if err != nil { // preparing the statement reports it, or does without caches
		return
	}
	for _, m := range reads.missing {
		if !t.fill(m, nil, 0, "") {
			continue
		}
		rows, bytes := t.materialize(&sql.Step{At: sql.At{Pos: m.input.Position()}, Kind: sql.StepFilling, Input: m.input},
			t.server.options.Session.MemoryLimit/4)
		if !t.fill(m, rows, bytes, m.from) {
			t.free(bytes)
		}
	}
}

// fill gives a cache other contents, unless it has been forgotten or is up to date.
func (c *client) fill(m missedCache, rows *sql.Resolved, bytes int64, from string) (done bool) {
	var freed int64
	c.locked(func() {
		if done = !m.forgotten && m.readFrom != m.from; done {
			freed = m.bytes
			m.rows, m.bytes, m.readFrom = rows, bytes, from
		}
	})
	c.free(freed)
	return done
}

// prepareWithCaches tries again without caches if the statement needs a column that only the plan behind one has.
func (t *translator) prepareWithCaches(engine *session.Session, tree sql.Statement, params expr.Params) *session.Statement {
	var reads cacheReads
	st, err := engine.PrepareTree(reads.in(t.ctx), tree, params)
	_, isQuery := tree.(*sql.Query)
	_, isExplain := tree.(*sql.Explain)
	lacksColumn := sqlerr.UnresolvedColumn.Has(err) || sqlerr.CannotResolveDataFrameColumn.Has(err)
	if (isQuery || isExplain || command.IsWrite(tree)) && lacksColumn && reads.hit {
		st, err = engine.PrepareTree(t.ctx, tree, params)
	}
	return must(st, err)
}

// describeCache returns the line of a plan for a cache that is yet to be filled.
func (c *client) describeCache(kept *cache) (line string) {
	c.locked(func() {
		if kept.readFrom == "" {
			line = "InMemoryTableScan of what the next action keeps from:\n"
		}
	})
	return line
}

// materialize runs a relation into memory, and holds the bytes. It returns nil if that would pass the limit.
func (t *translator) materialize(r sql.Relation, limit int64) (rows *sql.Resolved, bytes int64) {
	st := t.prepare(queryOf(r), expr.Params{})
	table := memory.New(st.Fields)
	full := false
	err := attempt(func() {
		t.run(st, func(b *vector.Batch) {
			kept := b.Clone()
			if full = !t.hold(kept.Size(), limit); full {
				panic(sqlerr.ServerLimitExceeded.New("The rows do not fit in memory, so they are not kept."))
			}
			bytes += kept.Size()
			table.Add(kept)
		})
	})
	if err != nil {
		t.free(bytes)
	}
	if full {
		return nil, 0
	}
	rows = t.resolved(must(table, err))
	rows.Name = "cached" + strings.TrimPrefix(rows.Name, "local")
	return rows, bytes
}

// remoteRelation is what the session keeps for a DataFrame: the query of spark.sql, or a checkpoint.
type remoteRelation struct {
	relation *sql.Resolved
	source   *sqlerr.Source
	bytes    int64
}

func (c *client) keep(r *remoteRelation) *pb.CachedRemoteRelation {
	id := uuid.NewString()
	c.locked(func() { c.remote[id] = r })
	return &pb.CachedRemoteRelation{RelationId: id}
}

func (c *client) kept(id string) (r *remoteRelation) {
	c.locked(func() { r = c.remote[id] })
	if r == nil {
		panic(invalid("This DataFrame belongs to another session."))
	}
	return r
}

func (x *execution) checkpoint(r *pb.CheckpointCommand) {
	limit := x.server.options.Session.MemoryLimit / 2
	rows, bytes := x.materialize(x.relation(r.Relation), limit)
	if rows == nil {
		x.mustHold(limit + 1)
	}
	result := &pb.CheckpointCommandResult{Relation: x.keep(&remoteRelation{relation: rows, bytes: bytes})}
	x.respond(&pb.ExecutePlanResponse{ResponseType: &pb.ExecutePlanResponse_CheckpointCommandResult{CheckpointCommandResult: result}})
}

func (c *client) forget(id string) {
	var freed int64
	c.locked(func() {
		if r := c.remote[id]; r != nil {
			freed = r.bytes
		}
		delete(c.remote, id)
	})
	c.free(freed)
}
