package connect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/value/sparkjson"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

func (t *translator) dataType(d *pb.DataType) *types.Type {
	switch k := d.GetKind().(type) {
	case *pb.DataType_Decimal_:
		return t.parseType(fmt.Sprintf("decimal(%d,%d)", *cmp.Or(k.Decimal.Precision, new(int32(10))), k.Decimal.GetScale()))
	case *pb.DataType_String_:
		if name := k.String_.Collation; name != "" && !strings.EqualFold(name, "UTF8_BINARY") {
			panic(otherCollation())
		}
		return types.String
	case *pb.DataType_Char_:
		return t.parseType(fmt.Sprintf("char(%d)", k.Char.Length))
	case *pb.DataType_VarChar_:
		return t.parseType(fmt.Sprintf("varchar(%d)", k.VarChar.Length))
	case *pb.DataType_YearMonthInterval_:
		return intervalType(types.Year, types.Month, k.YearMonthInterval.StartField, k.YearMonthInterval.EndField)
	case *pb.DataType_DayTimeInterval_:
		return intervalType(types.Day, types.Second, k.DayTimeInterval.StartField, k.DayTimeInterval.EndField)
	case *pb.DataType_Array_:
		return types.ArrayOf(t.dataType(k.Array.ElementType)).WithElemNotNull(!k.Array.ContainsNull)
	case *pb.DataType_Map_:
		return types.MapOf(t.dataType(k.Map.KeyType), t.dataType(k.Map.ValueType)).WithElemNotNull(!k.Map.ValueContainsNull)
	case *pb.DataType_Struct_:
		return types.StructOf(expr.Map(k.Struct.Fields, func(f *pb.DataType_StructField) types.Field {
			return types.Field{Name: f.Name, Type: t.dataType(f.DataType), NotNull: !f.Nullable, Metadata: metadataOf(f.GetMetadata())}
		})...)
	case *pb.DataType_Unparsed_:
		return t.parseType(k.Unparsed.DataTypeString)
	}
	if plain := pb.PlainType(d); plain != nil {
		return plain
	}
	panic(refusal("type", d, "kind"))
}

func otherCollation() *sqlerr.Error { return sqlerr.Unsupported("collations other than UTF8_BINARY") }

func intervalType(first, last types.Unit, start, end *int32) *types.Type {
	if start == nil {
		return types.IntervalOf(first, last)
	}
	if end = cmp.Or(end, start); *start < 0 || *start > *end || *end > int32(last-first) {
		panic(invalid("An interval type has no fields %d to %d.", *start, *end))
	}
	return types.IntervalOf(first+types.Unit(*start), first+types.Unit(*end))
}

func metadataOf(text string) types.Metadata {
	var entries map[string]any
	if text != "" && json.Unmarshal([]byte(text), &entries) != nil {
		panic(invalid("The metadata of a column is not a JSON object."))
	}
	if entries[sparkjson.CollationsKey] != nil {
		panic(otherCollation())
	}
	if len(entries) == 0 {
		return types.Metadata{}
	}
	comment, _ := entries["comment"].(string)
	return types.Metadata{Comment: comment, JSON: text}
}

// parseType reads SQL's text for a type or for columns, or Spark's JSON.
func (t *translator) parseType(text string) *types.Type {
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, `"`) {
		dialect := t.dialect()
		dialect.Schemas = true
		return must(dialect.ParseType(text))
	}
	return typeFromJSON(json.RawMessage(text), 0)
}

func (t *translator) parseColumns(text string) []types.Field {
	parsed := t.parseType(text)
	if parsed.Kind != types.KindStruct {
		return []types.Field{{Name: "value", Type: parsed}}
	}
	return parsed.Fields
}

// typeFromJSON decodes for itself, unlike the readers that use sparkjson.Parts: a client gets its metadata back as it was written,
// and is told of anything malformed.
func typeFromJSON(text json.RawMessage, depth int) *types.Type {
	const deepest = 200
	var name string
	if json.Unmarshal(text, &name) == nil {
		return must(sql.ParseType(name))
	}
	var nested struct {
		Type                            string
		ElementType, KeyType, ValueType json.RawMessage
		ContainsNull, ValueContainsNull *bool
		Fields                          []struct {
			Name           string
			Type, Metadata json.RawMessage
			Nullable       *bool
		}
	}
	if json.Unmarshal(text, &nested) != nil || depth > deepest {
		panic(invalid("A schema is not Spark's JSON, or is nested more than %d deep.", deepest))
	}
	switch nested.Type {
	case "array":
		return types.ArrayOf(typeFromJSON(nested.ElementType, depth+1)).WithElemNotNull(isFalse(nested.ContainsNull))
	case "map":
		key, value := typeFromJSON(nested.KeyType, depth+1), typeFromJSON(nested.ValueType, depth+1)
		return types.MapOf(key, value).WithElemNotNull(isFalse(nested.ValueContainsNull))
	case "struct":
		var fields []types.Field
		for _, f := range nested.Fields {
			notNull := isFalse(f.Nullable)
			metadata := metadataOf(string(f.Metadata))
			fields = append(fields, types.Field{Name: f.Name, Type: typeFromJSON(f.Type, depth+1), NotNull: notNull, Metadata: metadata})
		}
		return types.StructOf(fields...)
	}
	panic(sqlerr.Unsupported("the type %s", nested.Type))
}

func isFalse(flag *bool) bool { return flag != nil && !*flag }

func encodeType(t *types.Type) *pb.DataType {
	d := &pb.DataType{}
	switch t.Kind {
	case types.KindString:
		d.Kind = &pb.DataType_String_{String_: &pb.DataType_String{Collation: "UTF8_BINARY"}}
	case types.KindDecimal:
		d.Kind = &pb.DataType_Decimal_{Decimal: &pb.DataType_Decimal{Precision: new(int32(t.Precision)), Scale: new(int32(t.Scale))}}
	case types.KindYearMonth:
		fields := &pb.DataType_YearMonthInterval{StartField: new(int32(t.From)), EndField: new(int32(t.To))}
		d.Kind = &pb.DataType_YearMonthInterval_{YearMonthInterval: fields}
	case types.KindDayTime:
		fields := &pb.DataType_DayTimeInterval{StartField: new(int32(t.From - types.Day)), EndField: new(int32(t.To - types.Day))}
		d.Kind = &pb.DataType_DayTimeInterval_{DayTimeInterval: fields}
	case types.KindArray:
		d.Kind = &pb.DataType_Array_{Array: &pb.DataType_Array{ElementType: encodeType(t.Elem), ContainsNull: !t.ElemNotNull}}
	case types.KindMap:
		entries := &pb.DataType_Map{KeyType: encodeType(t.Key), ValueType: encodeType(t.Elem), ValueContainsNull: !t.ElemNotNull}
		d.Kind = &pb.DataType_Map_{Map: entries}
	case types.KindStruct:
		d.Kind = &pb.DataType_Struct_{Struct: &pb.DataType_Struct{Fields: expr.Map(t.Fields, encodeField)}}
	default:
		m := d.ProtoReflect()
		m.Mutable(m.Descriptor().Fields().ByName(pb.PlainName(t)))
	}
	return d
}

func encodeField(f types.Field) *pb.DataType_StructField {
	field := &pb.DataType_StructField{Name: f.Name, DataType: encodeType(f.Type), Nullable: !f.NotNull}
	if f.JSON != "" {
		field.Metadata = &f.JSON
	} else if f.Comment != "" {
		field.Metadata = new(string(must(json.Marshal(map[string]string{"comment": f.Comment}))))
	}
	return field
}
