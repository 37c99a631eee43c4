package connect

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

// sparkVersion is the release whose answers gsql gives.
const sparkVersion = "4.1.2"

func (c *call) analyzePlan(r *pb.AnalyzePlanRequest) {
	t := c.newTranslator()
	response := &pb.AnalyzePlanResponse{SessionId: c.key.id, ServerSideSessionId: c.serverID}
	switch a := r.Analyze.(type) {
	case *pb.AnalyzePlanRequest_Schema_:
		schema := encodeType(types.StructOf(t.fields(t.relation(a.Schema.Plan.GetRoot()))...))
		response.Result = &pb.AnalyzePlanResponse_Schema_{Schema: &pb.AnalyzePlanResponse_Schema{Schema: schema}}
	case *pb.AnalyzePlanRequest_Explain_:
		response.Result = &pb.AnalyzePlanResponse_Explain_{Explain: &pb.AnalyzePlanResponse_Explain{ExplainString: t.explain(a.Explain)}}
	case *pb.AnalyzePlanRequest_TreeString_:
		tree := types.Tree(t.fields(t.relation(a.TreeString.Plan.GetRoot())), int(a.TreeString.GetLevel()), escapeCell)
		response.Result = &pb.AnalyzePlanResponse_TreeString_{TreeString: &pb.AnalyzePlanResponse_TreeString{TreeString: tree}}
	case *pb.AnalyzePlanRequest_IsLocal_:
		isLocal := a.IsLocal.Plan.GetRoot().GetLocalRelation() != nil
		response.Result = &pb.AnalyzePlanResponse_IsLocal_{IsLocal: &pb.AnalyzePlanResponse_IsLocal{IsLocal: isLocal}}
	case *pb.AnalyzePlanRequest_IsStreaming_:
		t.relation(a.IsStreaming.Plan.GetRoot()) // which refuses a stream
		response.Result = &pb.AnalyzePlanResponse_IsStreaming_{IsStreaming: &pb.AnalyzePlanResponse_IsStreaming{}}
	case *pb.AnalyzePlanRequest_InputFiles_:
		files := t.inputFiles(t.relation(a.InputFiles.Plan.GetRoot()))
		response.Result = &pb.AnalyzePlanResponse_InputFiles_{InputFiles: &pb.AnalyzePlanResponse_InputFiles{Files: files}}
	case *pb.AnalyzePlanRequest_SparkVersion_:
		response.Result = &pb.AnalyzePlanResponse_SparkVersion_{SparkVersion: &pb.AnalyzePlanResponse_SparkVersion{Version: sparkVersion}}
	case *pb.AnalyzePlanRequest_DdlParse:
		parsed := encodeType(t.parseType(a.DdlParse.DdlString))
		response.Result = &pb.AnalyzePlanResponse_DdlParse{DdlParse: &pb.AnalyzePlanResponse_DDLParse{Parsed: parsed}}
	case *pb.AnalyzePlanRequest_JsonToDdl:
		ddl := strings.Join(expr.Map(t.parseColumns(a.JsonToDdl.JsonString), columnDDL), ",")
		response.Result = &pb.AnalyzePlanResponse_JsonToDdl{JsonToDdl: &pb.AnalyzePlanResponse_JsonToDDL{DdlString: ddl}}
	case *pb.AnalyzePlanRequest_SameSemantics_:
		same := t.meaning(a.SameSemantics.TargetPlan) == t.meaning(a.SameSemantics.OtherPlan)
		response.Result = &pb.AnalyzePlanResponse_SameSemantics_{SameSemantics: &pb.AnalyzePlanResponse_SameSemantics{Result: same}}
	case *pb.AnalyzePlanRequest_SemanticHash_:
		hash := int32(crc32.ChecksumIEEE([]byte(t.meaning(a.SemanticHash.Plan))))
		response.Result = &pb.AnalyzePlanResponse_SemanticHash_{SemanticHash: &pb.AnalyzePlanResponse_SemanticHash{Result: hash}}
	case *pb.AnalyzePlanRequest_Persist_:
		t.bind(t.relation(a.Persist.Relation))
		t.persist(a.Persist.Relation, a.Persist.StorageLevel)
		response.Result = &pb.AnalyzePlanResponse_Persist_{Persist: &pb.AnalyzePlanResponse_Persist{}}
	case *pb.AnalyzePlanRequest_Unpersist_:
		t.cacheOf(a.Unpersist.Relation).TurnOff()
		response.Result = &pb.AnalyzePlanResponse_Unpersist_{Unpersist: &pb.AnalyzePlanResponse_Unpersist{}}
	case *pb.AnalyzePlanRequest_GetStorageLevel_:
		level := t.storageLevel(a.GetStorageLevel.Relation)
		response.Result = &pb.AnalyzePlanResponse_GetStorageLevel_{GetStorageLevel: &pb.AnalyzePlanResponse_GetStorageLevel{StorageLevel: level}}
	default:
		panic(refusal("analysis", r, "analyze"))
	}
	c.send(response)
}

func columnDDL(f types.Field) string {
	ddl := types.QuoteName(f.Name) + " " + f.Type.SQL()
	if f.NotNull {
		ddl += " NOT NULL"
	}
	if f.Comment != "" {
		ddl += " COMMENT " + sql.FormatExpr(text(f.Comment))
	}
	return ddl
}

func (t *translator) explain(r *pb.AnalyzePlanRequest_Explain) string {
	mode, known := map[pb.AnalyzePlanRequest_Explain_ExplainMode]sql.ExplainMode{
		pb.AnalyzePlanRequest_Explain_EXPLAIN_MODE_SIMPLE:    sql.ExplainSimple,
		pb.AnalyzePlanRequest_Explain_EXPLAIN_MODE_EXTENDED:  sql.ExplainExtended,
		pb.AnalyzePlanRequest_Explain_EXPLAIN_MODE_COST:      sql.ExplainCost,
		pb.AnalyzePlanRequest_Explain_EXPLAIN_MODE_FORMATTED: sql.ExplainFormatted,
	}[r.ExplainMode]
	if !known {
		panic(sqlerr.Unsupported("explain in the mode codegen"))
	}
	q := queryOf(t.relation(r.Plan.GetRoot()))
	st := t.prepare(&sql.Explain{At: q.At, Mode: mode, Statement: q, ShowsResult: true}, expr.Params{})
	plan := string(t.collect(st).Columns[0].Bytes(0))
	if contents, isOn := t.cacheOf(r.Plan.GetRoot()).State(); isOn && contents == nil {
		plan = strings.Replace(plan, physicalHeading, physicalHeading+"InMemoryTableScan of what the next action keeps from:\n", 1)
	}
	return plan
}

const physicalHeading = "== Physical Plan ==\n"

// inputFiles asks each scan for the files that have rows.
func (t *translator) inputFiles(r sql.Relation) (files []string) {
	for _, used := range t.bind(r).Uses {
		if _, isFiles := used.Table.(source.Traceable); isFiles {
			names := t.project(&sql.Resolved{Relation: used}, apply("input_file_name"))
			files = append(files, t.listed(queryOf(t.named(sql.StepDistinct, names, nil)), 0)...)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// meaning returns a text that two DataFrames share only if they compute the same rows, whatever they call the columns.
func (t *translator) meaning(plan *pb.Plan) string {
	root := proto.CloneOf(plan.GetRoot())
	t.bind(t.relation(root))
	var rename func(m protoreflect.Message)
	ids := map[int64]int64{}
	rename = func(m protoreflect.Message) {
		for i := range m.Descriptor().Fields().Len() {
			switch f := m.Descriptor().Fields().Get(i); {
			case !m.Has(f) || f.IsMap():
			case f.Name() == "origin" || f.Name() == "common" && f.Message().Name() == "ExpressionCommon":
				m.Clear(f)
			case f.Name() == "plan_id":
				id := m.Get(f).Int()
				ids[id] = cmp.Or(ids[id], int64(len(ids)+1))
				m.Set(f, protoreflect.ValueOf(ids[id]))
			case f.Message() != nil && f.IsList():
				for item := range m.Get(f).List().Len() {
					rename(m.Get(f).List().Get(item).Message())
				}
			case f.Message() != nil:
				rename(m.Get(f).Message())
			}
		}
	}
	rename(root.ProtoReflect())
	if added := root.GetWithColumns(); added != nil {
		input := t.fields(t.relation(plan.GetRoot().GetWithColumns().Input))
		for _, a := range added.Aliases {
			if len(added.Aliases) == 1 && types.FieldIndex(input, a.Name[0]) < 0 {
				a.Name = nil
			}
		}
	}
	hash := fingerprint(root)
	return string(hash[:])
}
