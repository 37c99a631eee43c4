package connect

import (
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/sql"
)

func (x *execution) command(command *pb.Command) {
	switch c := command.GetCommandType().(type) {
	case *pb.Command_SqlCommand:
		x.sqlCommand(c.SqlCommand)
	case *pb.Command_CreateDataframeView:
		x.createView(c.CreateDataframeView)
	case *pb.Command_WriteOperation:
		x.write(c.WriteOperation.Input, func(rows *sql.Query) sql.Statement { return x.save(c.WriteOperation, rows) })
	case *pb.Command_WriteOperationV2:
		x.write(c.WriteOperationV2.Input, func(rows *sql.Query) sql.Statement { return x.writeTo(c.WriteOperationV2, rows) })
	case *pb.Command_MergeIntoTableCommand:
		x.mergeInto(c.MergeIntoTableCommand)
	case *pb.Command_CheckpointCommand:
		x.checkpoint(c.CheckpointCommand)
	case *pb.Command_RemoveCachedRemoteRelationCommand:
		x.forget(c.RemoveCachedRemoteRelationCommand.GetRelation().GetRelationId())
	case *pb.Command_RegisterFunction:
		x.registerFunction(c.RegisterFunction)
	case *pb.Command_MlCommand:
		const cleanCacheField = 7 // every client sends it as it closes
		if field, _, _ := protowire.ConsumeTag(c.MlCommand); field != cleanCacheField {
			panic(sqlerr.Unsupported("MLlib"))
		}
	default:
		panic(refusal("command", command, "command_type"))
	}
}

func (x *execution) createView(c *pb.CreateDataFrameViewCommand) {
	rows := x.pinned(queryOf(x.viewed(c.Input)), expr.Params{})
	x.do(&sql.CreateView{
		At: x.position(c.Input), Name: splitName(c.Name), Temporary: true, Global: c.IsGlobal, Replace: c.Replace,
		Query: queryOf(rows), QueryText: "a DataFrame",
	})
}

func (x *execution) write(input *pb.Relation, statementOf func(rows *sql.Query) sql.Statement) {
	x.at = x.position(input)
	tree := statementOf(queryOf(x.relation(input)))
	metrics := x.observe() // the write may replace the files that they read
	x.do(tree)
	x.sendObservations(metrics)
}
