package cast

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/value/datetime"
	"github.com/gsql/gsql/internal/value/decimal"
	"github.com/gsql/gsql/internal/value/dialect"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/variant"
	"github.com/gsql/gsql/internal/value/vector"
)

func (c conversion) toText() converter {
	style := textStyle{zone: c.Zone, scientific: c.NonANSI}
	if c.TimeParser == dialect.LegacyParser {
		style.date, _ = datetime.PatternRules{Parser: c.TimeParser}.Compile("yyyy-MM-dd")
	}
	return func(out, in *vector.Vector) (err error) {
		for i := range in.Len {
			if in.IsNull(i) {
				out.AppendNull()
				continue
			}
			start := len(out.Data)
			out.Data = style.append(out.Data, in, i)
			if c.Store && c.to.Length > 0 {
				if out.Data, err = fitLength(out.Data, start, c.to); err != nil {
					return err
				}
			}
			out.EndRow()
		}
		return nil
	}
}

// fitLength makes data[start:] a CHAR or VARCHAR, by adding or dropping spaces at its end.
func fitLength(data []byte, start int, t *types.Type) ([]byte, error) {
	length := utf8.RuneCount(data[start:])
	for ; length > t.Length; length-- {
		var cut bool
		data, cut = bytes.CutSuffix(data, []byte{' '})
		if !cut {
			return data, sqlerr.ExceedLimitLength.New("The value '%.200s' is too long for %s.", data[start:], t.SQL())
		}
	}
	for ; t.Padded && length < t.Length; length++ {
		data = append(data, ' ')
	}
	return data, nil
}

// AppendText appends row i of v, which is not NULL, as CAST(.. AS STRING) writes it. A VARIANT is always JSON.
func AppendText(dst []byte, v *vector.Vector, i int, zone *time.Location) []byte {
	return textStyle{zone: zone}.append(dst, v, i)
}

// AppendShown appends row i of v as df.show writes it, which differs from AppendText in NULL and in binary values.
func AppendShown(dst []byte, v *vector.Vector, i int, zone *time.Location) []byte {
	return textStyle{zone: zone, shown: true}.appendMember(dst, v, i)
}

// textStyle is what the text of a value depends on.
type textStyle struct {
	zone       *time.Location
	scientific bool              // for a tiny decimal
	shown      bool              // see AppendShown
	date       *datetime.Pattern // nil for the usual form
}

func (s textStyle) appendDecimal(dst []byte, d decimal.Int128, scale int) []byte {
	if s.scientific {
		return appendScientific(dst, d, scale)
	}
	return decimal.Append(dst, d, scale)
}

func (s textStyle) append(dst []byte, v *vector.Vector, i int) []byte {
	v, i = v.Entry(i)
	switch t := v.Type; t.Kind {
	case types.KindBoolean:
		return strconv.AppendBool(dst, vector.Values[bool](v)[i])
	case types.KindTinyInt:
		return decimal.AppendInt64(dst, int64(vector.Values[int8](v)[i]))
	case types.KindSmallInt:
		return decimal.AppendInt64(dst, int64(vector.Values[int16](v)[i]))
	case types.KindInt:
		return decimal.AppendInt64(dst, int64(vector.Values[int32](v)[i]))
	case types.KindBigInt:
		return decimal.AppendInt64(dst, vector.Values[int64](v)[i])
	case types.KindDecimal:
		if t.Storage() == types.StoreInt64 {
			return s.appendDecimal(dst, decimal.FromInt64(vector.Values[int64](v)[i]), t.Scale)
		}
		return s.appendDecimal(dst, vector.Values[decimal.Int128](v)[i], t.Scale)
	case types.KindFloat:
		return AppendFloat(dst, vector.Values[float32](v)[i])
	case types.KindDouble:
		return AppendDouble(dst, vector.Values[float64](v)[i])
	case types.KindString, types.KindBinary:
		if s.shown && t.Kind == types.KindBinary {
			return fmt.Appendf(dst, "[% X]", v.Bytes(i))
		}
		return append(dst, v.Bytes(i)...)
	case types.KindDate:
		if s.date != nil {
			return s.date.Append(dst, int64(vector.Values[int32](v)[i])*datetime.MicrosPerDay, time.UTC)
		}
		return datetime.AppendDate(dst, vector.Values[int32](v)[i])
	case types.KindTimestamp:
		return datetime.AppendTimestamp(dst, vector.Values[int64](v)[i], s.zone)
	case types.KindTimestampNTZ:
		return datetime.AppendTimestamp(dst, vector.Values[int64](v)[i], time.UTC)
	case types.KindYearMonth:
		return datetime.AppendYearMonth(dst, vector.Values[int32](v)[i], t)
	case types.KindDayTime:
		return datetime.AppendDayTime(dst, vector.Values[int64](v)[i], t)
	case types.KindCalendar:
		return datetime.AppendInterval(dst, vector.Values[types.Interval](v)[i])
	case types.KindVariant:
		return AppendVariant(dst, variant.Of(v.Bytes(i)), s.zone)
	case types.KindArray, types.KindMap, types.KindStruct, types.KindNull:
		return s.appendNested(dst, v, i)
	}
	panic("a type of no known kind")
}

func (s textStyle) appendNested(dst []byte, v *vector.Vector, i int) []byte {
	brackets := "{}"
	from := 0
	to := len(v.Children)
	if v.Type.Kind != types.KindStruct {
		from, to = v.Span(i)
	}
	if v.Type.Kind == types.KindArray {
		brackets = "[]"
	}
	dst = append(dst, brackets[0])
	for k := from; k < to; k++ {
		if k > from {
			dst = append(dst, ", "...)
		}
		switch v.Type.Kind {
		case types.KindStruct:
			dst = s.appendMember(dst, v.Children[k], i)
		case types.KindArray:
			dst = s.appendMember(dst, v.Children[0], k)
		default:
			dst = append(s.appendMember(dst, v.Children[0], k), " -> "...)
			dst = s.appendMember(dst, v.Children[1], k)
		}
	}
	return append(dst, brackets[1])
}

func (s textStyle) appendMember(dst []byte, v *vector.Vector, i int) []byte {
	switch {
	case !v.IsNull(i):
		return s.append(dst, v, i)
	case s.shown:
		return append(dst, "NULL"...)
	}
	return append(dst, "null"...)
}

// AppendDouble appends f as Java prints a double.
func AppendDouble(dst []byte, f float64) []byte { return appendFloating(dst, f, 64) }

// AppendFloat appends f as Java prints a float.
func AppendFloat(dst []byte, f float32) []byte { return appendFloating(dst, float64(f), 32) }

func appendFloating(dst []byte, f float64, size int) []byte {
	if math.IsNaN(f) {
		return append(dst, "NaN"...)
	}
	if math.Signbit(f) {
		dst = append(dst, '-')
		f = -f
	}
	if math.IsInf(f, 0) {
		return append(dst, "Infinity"...)
	}
	if f >= 1e-3 && f < 1e7 {
		return appendPlain(dst, f, size)
	}
	return appendPrinted(dst, f, size)
}

// appendPlain is appendPrinted for a number that takes no exponent.
func appendPlain(dst []byte, f float64, size int) []byte {
	if scaled, ok := decimal.EightPlaces(f); ok && size == 64 {
		return decimal.AppendEightPlaces(dst, scaled)
	}
	dst = strconv.AppendFloat(dst, f, 'f', -1, size)
	if f == math.Trunc(f) {
		return append(dst, ".0"...)
	}
	return dst
}

// appendPrinted takes a finite f that is not negative.
func appendPrinted(dst []byte, f float64, size int) []byte {
	digits, scale := decimal.Printed(f, size)
	exponent := digits.Digits() - 1 - scale
	scientific := exponent < -3 || exponent >= 7
	if scientific {
		scale += exponent
	}
	if scale < 1 {
		digits = digits.Mul(decimal.Pow10(1 - scale))
		scale = 1
	}
	dst = decimal.Append(dst, digits, scale)
	if scientific {
		return strconv.AppendInt(append(dst, 'E'), int64(exponent), 10)
	}
	return dst
}
