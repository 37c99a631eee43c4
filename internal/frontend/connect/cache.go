package connect

import (
	"cmp"
	"context"
	"crypto/sha256"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/session"
	"github.com/gsql/gsql/internal/storage/memory"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/sql"
)

// cache belongs to a DataFrame that has been persisted, or that a view stands for and so may be.
type cache struct {
	*catalog.Cache
	level *pb.StorageLevel  // nil for the default
	plan  [sha256.Size]byte // another client of the session may use the same plan ID
}

func fingerprint(r *pb.Relation) [sha256.Size]byte {
	return sha256.Sum256(must(proto.MarshalOptions{Deterministic: true}.Marshal(r)))
}

// tableOf returns the name of the table or view that a DataFrame is, or nil.
func tableOf(r *pb.Relation) []string {
	if table := r.GetRead().GetNamedTable(); table != nil && len(table.Options) == 0 {
		return splitName(table.UnparsedIdentifier)
	}
	return nil
}

// cacheOf returns the cache of a DataFrame, which is off unless it has been turned on. That of a table is the table's.
func (t *translator) cacheOf(r *pb.Relation) (found cache) {
	t.locked(func() { found = t.caches[r.GetCommon().GetPlanId()] })
	if plan := fingerprint(r); found.Cache == nil || found.plan != plan {
		found = cache{Cache: t.catalog().NewCache(), plan: plan}
	}
	if name := tableOf(r); name != nil {
		if own, err := t.catalog().FindCache(t.ctx, name); !sqlerr.TableOrViewNotFound.Has(err) {
			found.Cache = must(own, err)
		}
	}
	return found
}

func (c *client) setCache(r *pb.Relation, kept cache) {
	c.locked(func() { c.caches[r.GetCommon().GetPlanId()] = kept })
}

func (t *translator) persist(r *pb.Relation, level *pb.StorageLevel) {
	kept := t.cacheOf(r)
	if _, isOn := kept.State(); !isOn {
		kept.level = level
		kept.TurnOn()
		t.setCache(r, kept)
	}
}

func (t *translator) storageLevel(r *pb.Relation) *pb.StorageLevel {
	kept := t.cacheOf(r)
	if _, isOn := kept.State(); !isOn {
		return &pb.StorageLevel{Replication: 1}
	}
	return cmp.Or(kept.level, &pb.StorageLevel{UseDisk: true, UseMemory: true, Deserialized: true, Replication: 1})
}

// cached returns the step of a DataFrame, which for a persisted one reads its cache.
func (t *translator) cached(r *pb.Relation, step *sql.Step) *sql.Step {
	var kept cache
	t.locked(func() { kept = t.caches[r.GetCommon().GetPlanId()] })
	if _, isOn := kept.State(); !isOn || tableOf(r) != nil || kept.plan != fingerprint(r) {
		return step
	}
	return throughCache(step, kept)
}

func throughCache(step *sql.Step, kept cache) *sql.Step {
	input := *step
	input.ID = 0
	return &sql.Step{At: step.At, ID: step.ID, Variables: step.Variables, Kind: sql.StepCached, Input: &input, Cache: kept.Cache}
}

// viewed returns the step of a DataFrame for a view, which shares its cache even if that is turned on only later.
func (t *translator) viewed(r *pb.Relation) *sql.Step {
	step := t.relation(r)
	if step.Kind == sql.StepCached || step.ID == 0 || tableOf(r) != nil {
		return step
	}
	kept := t.cacheOf(r)
	t.setCache(r, kept)
	return throughCache(step, kept)
}

// translatorKey finds in a context the translator whose statement is being prepared.
type translatorKey struct{}

// reportFill checks and records the query of a cache as if the program had run it.
func (c *client) reportFill(ctx context.Context, tree *sql.Query, done *session.Statement) {
	t, ok := ctx.Value(translatorKey{}).(*translator)
	if !ok {
		return
	}
	if c.server.options.Found != nil {
		t.inspect(c.engine.Load(), tree, done.Query())
	}
	t.warn(done.Warnings())
	t.record(&statement{done, tree}, nil)
}

// materialize runs a relation into memory, and holds the bytes.
func (t *translator) materialize(r sql.Relation) (rows *sql.Resolved, bytes int64) {
	st := t.prepare(queryOf(r), expr.Params{})
	table := memory.New(st.Fields)
	err := attempt(func() {
		t.run(st, func(b *vector.Batch) {
			kept := b.Clone()
			t.mustHold(kept.Size())
			bytes += kept.Size()
			table.Add(kept)
		})
	})
	if err != nil {
		t.free(bytes)
	}
	rows = t.resolved(must(table, err))
	rows.Name = "cached" + memory.Label(st.Fields)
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
	rows, bytes := x.materialize(x.relation(r.Relation))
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
