package connect

import (
	"cmp"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/value/decimal"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

func constant(t *types.Type, value any) *sql.Literal { return &sql.Literal{Type: t, Value: value} }
func text(s string) *sql.Literal                     { return constant(types.String, s) }
func integer(n int) *sql.Literal                     { return constant(types.Int, int32(n)) }
func bigint(n int64) *sql.Literal                    { return constant(types.BigInt, n) }
func double(f float64) *sql.Literal                  { return constant(types.Double, f) }

func null(t *types.Type) sql.Expr {
	if t.Kind == types.KindNull {
		return constant(t, nil)
	}
	return &sql.Cast{Value: constant(types.Null, nil), Type: t}
}

func (t *translator) literal(l *pb.Expression_Literal) sql.Expr {
	switch v := l.GetLiteralType().(type) {
	case *pb.Expression_Literal_Null:
		return null(t.dataType(v.Null))
	case *pb.Expression_Literal_Binary:
		return constant(types.Binary, string(v.Binary))
	case *pb.Expression_Literal_Boolean:
		return constant(types.Boolean, v.Boolean)
	case *pb.Expression_Literal_Byte:
		return constant(types.TinyInt, int8(v.Byte))
	case *pb.Expression_Literal_Short:
		return constant(types.SmallInt, int16(v.Short))
	case *pb.Expression_Literal_Integer:
		return constant(types.Int, v.Integer)
	case *pb.Expression_Literal_Long:
		return bigint(v.Long)
	case *pb.Expression_Literal_Float:
		return constant(types.Float, v.Float)
	case *pb.Expression_Literal_Double:
		return double(v.Double)
	case *pb.Expression_Literal_Decimal_:
		return decimalLiteral(v.Decimal)
	case *pb.Expression_Literal_String_:
		return text(v.String_)
	case *pb.Expression_Literal_Date:
		return constant(types.Date, v.Date)
	case *pb.Expression_Literal_Timestamp:
		return constant(types.Timestamp, v.Timestamp)
	case *pb.Expression_Literal_TimestampNtz:
		return constant(types.TimestampNTZ, v.TimestampNtz)
	case *pb.Expression_Literal_CalendarInterval_:
		i := v.CalendarInterval
		return constant(types.Calendar, types.Interval{Months: i.Months, Days: i.Days, Micros: i.Microseconds})
	case *pb.Expression_Literal_YearMonthInterval:
		return constant(types.YearMonth, v.YearMonthInterval)
	case *pb.Expression_Literal_DayTimeInterval:
		return constant(types.DayTime, v.DayTimeInterval)
	case *pb.Expression_Literal_Array_:
		element := cmp.Or(l.GetDataType().GetArray().GetElementType(), v.Array.GetElementType()) //nolint:staticcheck // PySpark still sends it
		return t.arrayLiteral(element, v.Array.Elements)
	}
	panic(refusal("literal", l, "literal_type"))
}

func (t *translator) arrayLiteral(element *pb.DataType, elements []*pb.Expression_Literal) sql.Expr {
	values := expr.Map(elements, t.literal)
	if element == nil {
		return apply("array", values...)
	}
	to := types.ArrayOf(t.dataType(element))
	_, rows := t.rowsOf(t.project(nil, &sql.Cast{Value: apply("array", values...), Type: to}))
	return constant(to, rows.Columns[0].Value(0))
}

// decimalLiteral has the digits that are written, and at least the precision and scale that come with them.
func decimalLiteral(d *pb.Expression_Literal_Decimal) sql.Expr {
	parsed, err := sql.ParseExpr(&sqlerr.Source{Text: d.Value + "BD"})
	written, ok := parsed.(*sql.Literal)
	if err != nil || !ok || written.Type.Kind != types.KindDecimal {
		panic(sqlerr.InvalidTypedLiteral.New("%.50s is not a DECIMAL of up to %d digits.", d.Value, types.MaxPrecision))
	}
	scale := max(written.Type.Scale, int(d.GetScale()))
	precision := max(written.Type.Precision-written.Type.Scale+scale, int(d.GetPrecision()))
	if precision > types.MaxPrecision {
		return constant(written.Type, written.Value)
	}
	unscaled, _ := decimal.Rescale(decimal.Unbox(written.Value), written.Type.Scale, scale)
	return constant(types.Decimal(precision, scale), unscaled.Box(precision))
}
