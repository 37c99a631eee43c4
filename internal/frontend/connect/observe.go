package connect

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/value/decimal"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/sql"
)

// observation is df.observe: aggregates over a DataFrame that an action reads.
type observation struct {
	name    string
	planID  int64
	metrics sql.Relation
}

func (t *translator) collectMetrics(r *pb.CollectMetrics, planID int64) sql.Relation {
	input := t.relation(r.Input)
	if !slices.ContainsFunc(t.observations, func(o observation) bool { return o.name == r.Name }) {
		t.observations = append(t.observations, observation{r.Name, planID, t.grouped(input, t.exprs(r.Metrics), nil)})
	}
	return input
}

// observe computes the observations, each by a query of its own.
func (t *translator) observe() (all []*pb.ExecutePlanResponse_ObservedMetrics) {
	for _, o := range t.observations {
		fields, rows := t.rowsOf(o.metrics)
		all = append(all, &pb.ExecutePlanResponse_ObservedMetrics{
			Name: o.name, PlanId: o.planID, Keys: types.FieldNames(fields),
			Values: expr.Map(rows.Columns, func(v *vector.Vector) *pb.Expression_Literal { return encodeValue(v, 0) }),
		})
	}
	return all
}

func (x *execution) sendObservations(metrics []*pb.ExecutePlanResponse_ObservedMetrics) {
	if metrics != nil {
		x.respond(&pb.ExecutePlanResponse{ObservedMetrics: metrics})
	}
}

func encodeValue(v *vector.Vector, i int) *pb.Expression_Literal {
	l := &pb.Expression_Literal{}
	switch t := v.Type; {
	case v.IsNull(i):
		l.LiteralType = &pb.Expression_Literal_Null{Null: encodeType(t)}
	case t.Kind == types.KindString:
		l.LiteralType = &pb.Expression_Literal_String_{String_: string(v.Bytes(i))}
	case t.Kind == types.KindBinary:
		l.LiteralType = &pb.Expression_Literal_Binary{Binary: slices.Clone(v.Bytes(i))}
	case t.Kind == types.KindDayTime:
		l.LiteralType = &pb.Expression_Literal_DayTimeInterval{DayTimeInterval: v.Value(i).(int64)}
	case t.Kind == types.KindDecimal:
		digits := string(decimal.Append(nil, decimal.Unbox(v.Value(i)), t.Scale))
		value := &pb.Expression_Literal_Decimal{Value: digits, Precision: new(int32(t.Precision)), Scale: new(int32(t.Scale))}
		l.LiteralType = &pb.Expression_Literal_Decimal_{Decimal: value}
	case t.Kind == types.KindArray:
		array := &pb.Expression_Literal_Array{ElementType: encodeType(t.Elem)} //nolint:staticcheck // PySpark still reads it
		for from, to := v.Span(i); from < to; from++ {
			array.Elements = append(array.Elements, encodeValue(v.Children[0], from))
		}
		l.LiteralType = &pb.Expression_Literal_Array_{Array: array}
	case t.IsNumeric() || t.IsDatetime() || t.Kind == types.KindBoolean:
		value := v.Value(i)
		if n, isInteger := vector.AsInt64(value); isInteger && t.Width() < types.Int.Width() {
			value = int32(n)
		}
		m := l.ProtoReflect()
		m.Set(m.Descriptor().Fields().ByName(pb.PlainName(t)), protoreflect.ValueOf(value))
	default:
		panic(sqlerr.Unsupported("an observed metric of type %s", t.SQL()))
	}
	return l
}
