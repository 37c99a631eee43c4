package remote

import (
	"github.com/gsql/gsql/internal/base/sqlerr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/value/types"
)

const maxTypeDepth = 100

// columns reads the type that describes a result.
func columns(schema *pb.DataType) (_ []types.Field, err error) {
	defer sqlerr.Recover(&err)
	return dataType(schema, 0).Fields, nil
}

// dataType returns how values of a type are printed. It fails by panicking with an *sqlerr.Error.
func dataType(d *pb.DataType, depth int) *types.Type {
	if d == nil || depth > maxTypeDepth {
		panic(unreadable("a type that is missing or nested too deeply"))
	}
	what := "a type that is newer than Spark 4.1"
	switch k := d.Kind.(type) {
	case *pb.DataType_String_, *pb.DataType_Char_, *pb.DataType_VarChar_:
		return types.String
	case *pb.DataType_Decimal_:
		return types.Decimal(int(k.Decimal.GetPrecision()), int(k.Decimal.GetScale()))
	case *pb.DataType_YearMonthInterval_:
		return intervalType(k.YearMonthInterval.GetStartField(), k.YearMonthInterval.EndField, types.Year, types.Month)
	case *pb.DataType_DayTimeInterval_:
		return intervalType(k.DayTimeInterval.GetStartField(), k.DayTimeInterval.EndField, types.Day, types.Second)
	case *pb.DataType_Array_:
		return types.ArrayOf(dataType(k.Array.ElementType, depth+1))
	case *pb.DataType_Map_:
		return types.MapOf(dataType(k.Map.KeyType, depth+1), dataType(k.Map.ValueType, depth+1))
	case *pb.DataType_Struct_:
		var members []types.Field
		for _, f := range k.Struct.Fields {
			members = append(members, types.Field{Name: f.Name, Type: dataType(f.DataType, depth+1)})
		}
		return types.StructOf(members...)
	case *pb.DataType_Udt:
		return dataType(k.Udt.SqlType, depth+1)
	case *pb.DataType_Time_:
		what = "a TIME"
	case *pb.DataType_Geometry, *pb.DataType_Geography:
		what = "a GEOMETRY or GEOGRAPHY"
	}
	if plain := pb.PlainType(d); plain != nil {
		return plain
	}
	panic(sqlerr.Unsupported("printing %s", what).Suggest("Convert the column in the query, as with CAST(c AS STRING)."))
}

// intervalType reads the units, which Spark counts from the largest of their kind.
func intervalType(from int32, end *int32, largest, smallest types.Unit) *types.Type {
	span := int32(smallest - largest)
	to := span
	if end != nil {
		to = *end
	}
	if from < 0 || from > to || to > span {
		panic(unreadable("an interval type with unknown units"))
	}
	return types.IntervalOf(largest+types.Unit(from), largest+types.Unit(to))
}
