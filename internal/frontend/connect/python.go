package connect

import (
	"crypto/sha256"

	"google.golang.org/protobuf/proto"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/frontend/python"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/sql"
)

// pythonFunctions has one entry for all calls of a function, by which the binder knows that they are equal.
type pythonFunctions map[[sha256.Size]byte]*function.Function

func (t *translator) pythonFunction(f *pb.CommonInlineUserDefinedFunction) python.Function {
	udf := f.GetPythonUdf()
	if udf == nil {
		panic(sqlerr.Unsupported("JVM functions (%s)", f.GetFunctionName()).At(t.at.Pos))
	}
	return python.Function{
		Name: f.FunctionName, Kind: python.Kind(udf.EvalType), Result: t.dataType(udf.OutputType).Plain(), Deterministic: f.Deterministic,
		Pickle: udf.Command, Version: udf.PythonVer, Includes: udf.AdditionalIncludes,
	}
}

func (t *translator) pythonCall(f *pb.CommonInlineUserDefinedFunction) sql.Expr {
	definition := &pb.CommonInlineUserDefinedFunction{FunctionName: f.FunctionName, Deterministic: f.Deterministic, Function: f.Function}
	key := sha256.Sum256(must(proto.Marshal(definition)))
	if t.udfs == nil {
		t.udfs = pythonFunctions{}
	}
	if t.udfs[key] == nil {
		t.udfs[key] = must(t.python.Entry(t.pythonFunction(f)))
	}
	return &sql.Call{At: t.at, Name: f.FunctionName, Function: t.udfs[key], Args: t.arguments(f.Arguments), Distinct: f.IsDistinct}
}

func (t *translator) registerFunction(f *pb.CommonInlineUserDefinedFunction) {
	mustDo(t.python.Register(t.pythonFunction(f)))
}

func (t *translator) transformed(input *pb.Relation, f *pb.CommonInlineUserDefinedFunction) *sql.Step {
	step := t.step(sql.StepTransform, t.relation(input))
	step.Function = must(t.python.Transformer(t.pythonFunction(f)))
	return step
}

func (t *translator) mapPartitions(r *pb.MapPartitions) sql.Relation {
	// Barrier mode only has a cluster start all tasks at once. A function that asks for its BarrierTaskContext fails.
	return t.transformed(r.Input, r.Func)
}

func (t *translator) groupMap(r *pb.GroupMap) sql.Relation {
	if r.StateSchema != nil || r.TransformWithStateInfo != nil || r.InitialInput != nil || len(r.SortingExpressions) > 0 {
		panic(sqlerr.Unsupported("streaming (transformWithState, and groups with state)").At(t.at.Pos))
	}
	step := t.transformed(r.Input, r.Func)
	step.Exprs = t.list(r.GroupingExpressions, step.Input)
	return step
}

func (t *translator) coGroupMap(*pb.CoGroupMap) sql.Relation {
	panic(sqlerr.Unsupported("cogroup").Suggest("Use union, and then groupBy with applyInPandas.").At(t.at.Pos))
}
