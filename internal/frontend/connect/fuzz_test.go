package connect

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/frontend/check"
	"github.com/gsql/gsql/internal/frontend/profile"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/session"
	"github.com/gsql/gsql/internal/storage/store/storetest"
	"github.com/gsql/gsql/internal/value/arrowconv"
	"github.com/gsql/gsql/sql"
)

// FuzzPlan gives edited plans to a server in this process. Any error will do but INTERNAL_ERROR.
func FuzzPlan(f *testing.F) {
	box := newSandbox(f)
	seeds := seedPlans(box.rows)
	for i, seed := range seeds {
		f.Add(must(proto.Marshal(seed)), []byte{}, uint8(0))
		f.Add(must(proto.Marshal(seed)), []byte{byte(i), 0, wraps, 0, byte(i)}, uint8(i))
	}
	u := newMutator(seeds)
	f.Fuzz(func(t *testing.T, wire, edits []byte, way uint8) {
		plan := &pb.Plan{}
		if (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(wire, plan) != nil {
			return
		}
		u.mutate(plan, edits)
		if err := box.send(t, plan, int(way), 100*time.Millisecond); sqlerr.InternalError.Has(err) {
			t.Fatalf("%v\n%v\n%v", plan, err, sqlerr.Classed(err, sqlerr.InternalError).Cause)
		}
	})
}

func TestSeedPlansSucceed(t *testing.T) {
	box := newSandbox(t)
	for _, seed := range seedPlans(box.rows) {
		if err := box.send(t, seed, 0, time.Minute); err != nil {
			t.Errorf("%v\n%v", seed, err)
		}
	}
}

// sandbox has two servers that do not listen, and whose mounts keep every path in a temporary folder.
// The one that runs plans gets only queries. All else goes to the dry run.
type sandbox struct {
	running, dry *Server
	rows         []byte // of the view t, as an Arrow stream
}

func newSandbox(t testing.TB) *sandbox {
	files := t.TempDir()
	t.Setenv("PYSPARK_PYTHON", filepath.Join(files, "no python"))
	mustDo(os.WriteFile(filepath.Join(files, "a.csv"), []byte("1\n"), 0o666))
	o := Options{
		Token: testToken, Found: func(check.Finding) {}, Ran: func(profile.Statement) {},
		Session: session.Options{
			Warehouse: t.TempDir(), TempDir: t.TempDir(), Mounts: storetest.Confine(files), Threads: 1, MemoryLimit: 64 << 20,
		},
	}
	box := &sandbox{running: must(NewServer(o))}
	o.Session.DryRun = true
	box.dry = must(NewServer(o))
	setUp := newCall(t.Context(), box.running).newTranslator()
	parse := func(text string) sql.Statement { return must(sql.Parse(&sqlerr.Source{Text: text})) }
	for _, format := range []string{"parquet", "delta"} {
		setUp.do(parse("CREATE TABLE " + format + "_table USING " + format + " AS SELECT 1 a, 'x' s"))
	}
	st := setUp.prepare(parse("FROM VALUES (1, 1D, 'x', 1.5, array(1), map('k', 1), named_struct('x', DATE '2024-02-29'), map('k', NULL)), "+
		"(2, 2D, 'y', NULL, array(), NULL, NULL, map()), (NULL, NULL, NULL, 0, NULL, map(), NULL, NULL) "+
		"t(a, b, s, d, l, m, r, n) SELECT *"), expr.Params{})
	box.rows = encodeRows(arrowconv.Schema(st.Fields), setUp.collect(st))
	return box
}

// nowhere is a stream that only encodes its responses.
type nowhere struct{ grpc.ServerStream }

func (nowhere) SendMsg(response any) error {
	_, err := proto.Marshal(response.(proto.Message))
	return err
}

func newCall(ctx context.Context, s *Server) *call {
	return &call{client: must(s.newClient(ctx, sessionKey{})), ctx: ctx, stream: nowhere{}}
}

// serverFor returns nil for a plan that neither may have.
func (box *sandbox) serverFor(plan *pb.Plan) *Server {
	all := messagesOf(plan.ProtoReflect())
	has := func(names ...protoreflect.Name) bool {
		return slices.ContainsFunc(all, func(m protoreflect.Message) bool { return slices.Contains(names, m.Descriptor().Name()) })
	}
	statement, _ := sqlOf(plan.GetRoot())
	switch {
	case has("PythonUDF"): // it would start a worker
		return nil
	case bytes.Contains(must(proto.Marshal(plan)), []byte("${")): // it is expanded in a session without the mounts
		return nil
	case statement == nil && !has("Command", "Catalog"):
		return box.running
	case has("Array", "UnresolvedRegex", "CollectMetrics"): // translating these may need a row, and a dry run has none
		return nil
	}
	return box.dry
}

// send makes a request of a plan in a new session, and fails the test if that outlives its cancellation by far.
func (box *sandbox) send(t *testing.T, plan *pb.Plan, way int, limit time.Duration) error {
	server := box.serverFor(plan)
	if server == nil {
		t.Skip()
	}
	c := newCall(t.Context(), server)
	defer func() { server.held.Store(0) }()
	defer c.python.Close()
	rows := &pb.Relation{RelType: &pb.Relation_LocalRelation{LocalRelation: &pb.LocalRelation{Data: box.rows}}}
	(&execution{translator: c.newTranslator()}).createView(&pb.CreateDataFrameViewCommand{Name: "t", Input: rows})
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	c.ctx = ctx
	done := make(chan error, 1)
	go func() { done <- attempt(func() { ask(c, plan, way) }) }()
	select {
	case err := <-done:
		_ = c.statusWithDetails(err) // which must not panic either
		return err
	case <-time.After(limit + 7*time.Second):
		stacks := make([]byte, 1<<16)
		t.Fatalf("%v hangs\n%s", plan, stacks[:runtime.Stack(stacks, true)])
		return nil
	}
}

// ask executes a plan, in some ways after an analysis of it.
func ask(c *call, plan *pb.Plan, way int) {
	explain := &pb.AnalyzePlanRequest_Explain{Plan: plan, ExplainMode: pb.AnalyzePlanRequest_Explain_ExplainMode(way / 8 % 6)}
	analyses := []*pb.AnalyzePlanRequest{
		2: {Analyze: &pb.AnalyzePlanRequest_Schema_{Schema: &pb.AnalyzePlanRequest_Schema{Plan: plan}}},
		3: {Analyze: &pb.AnalyzePlanRequest_TreeString_{TreeString: &pb.AnalyzePlanRequest_TreeString{Plan: plan}}},
		4: {Analyze: &pb.AnalyzePlanRequest_Explain_{Explain: explain}},
		5: {Analyze: &pb.AnalyzePlanRequest_InputFiles_{InputFiles: &pb.AnalyzePlanRequest_InputFiles{Plan: plan}}},
		6: {Analyze: &pb.AnalyzePlanRequest_SemanticHash_{SemanticHash: &pb.AnalyzePlanRequest_SemanticHash{Plan: plan}}},
		7: {Analyze: &pb.AnalyzePlanRequest_Persist_{Persist: &pb.AnalyzePlanRequest_Persist{Relation: plan.GetRoot()}}},
	}
	if analysis := pick(analyses, way); analysis != nil {
		c.analyzePlan(analysis)
	}
	c.executePlan(&pb.ExecutePlanRequest{Plan: plan})
}
