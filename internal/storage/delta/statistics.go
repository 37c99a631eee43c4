package delta

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/dialect"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/stats"
)

// fileStats is what the log says of a file's rows, deleted ones perhaps among them. Any of it may be absent.
type fileStats struct {
	NumRecords                      *int64
	MinValues, MaxValues, NullCount map[string]json.RawMessage
}

func (f *File) statistics() *fileStats {
	f.parseStats.Do(func() {
		if json.Unmarshal([]byte(f.Stats), &f.stats) != nil {
			f.stats = fileStats{}
		}
	})
	return &f.stats
}

// Rows returns how many rows the file has that are not deleted, if the log says.
func (f *File) Rows() (int64, bool) {
	stored := f.statistics().NumRecords
	if stored == nil || *stored < f.deletedCount() {
		return 0, false
	}
	return *stored - f.deletedCount(), true
}

// nulls returns the file's share of NULLs in a column, or -1 if it is not known.
func (f *File) nulls(c Column) float64 {
	s := f.statistics()
	count, err := strconv.ParseUint(string(s.NullCount[c.Physical.Name]), 10, 63)
	if err != nil || c.Type.IsNested() || s.NumRecords == nil || *s.NumRecords <= 0 {
		return -1
	}
	return float64(count) / float64(*s.NumRecords)
}

// Range bounds the file's values of a column that is no partition column.
func (f *File) Range(c Column) stats.Range {
	s, nulls := f.statistics(), f.nulls(c)
	r := stats.Range{NoNulls: nulls == 0, AllNull: nulls == 1}
	if r.AllNull {
		return r
	}
	low, high := parseBound(s.MinValues[c.Physical.Name], c.Type), parseBound(s.MaxValues[c.Physical.Name], c.Type)
	if r.Min, r.Max = widen(low, high, c.Type); r.Max != nil && vector.CompareValues(r.Min, r.Max) > 0 {
		r.Min, r.Max = nil, nil
	}
	return r
}

// exactDigits is what a decimal keeps with the programs that take it through a double.
const exactDigits = 15

// parseBound returns nil for what is not a value of the type.
func parseBound(written json.RawMessage, t *types.Type) any {
	var text string
	switch {
	case len(written) == 0 || string(written) == "null":
		return nil
	case t.IsNumeric() && (t.Kind != types.KindDecimal || t.Precision <= exactDigits):
		text = strings.Trim(string(written), `"`)
	case t.Kind != types.KindString && t.Kind != types.KindDate && t.Kind != types.KindTimestamp && t.Kind != types.KindTimestampNTZ:
		return nil
	case json.Unmarshal(written, &text) != nil:
		return nil
	}
	value, err := parseValue(text, t, time.UTC)
	if err != nil {
		return nil
	}
	return value
}

func parseValue(text string, t *types.Type, zone *time.Location) (any, error) {
	return cast.Value(text, types.String, t, cast.Options{Semantics: dialect.Semantics{Zone: zone}})
}

// Before 1900, writers differ in their calendars and in the seconds of a zone's offset.
const firstSureDay, microsPerDay = -25567, 86_400_000_000

// widen turns bounds as writers record them into ones that hold for every value.
func widen(low, high any, t *types.Type) (_, _ any) {
	switch least := low.(type) {
	case string:
		// Both may be cut short, and the maximum may then end in a character that was meant to raise it.
		if greatest, ok := high.(string); ok {
			high = strings.TrimRight(greatest, "\x7f\uFFFD\U0010FFFF") + "\xff"
		}
		return strings.TrimRight(least, "\uFFFD"), high
	case float32: // a maximum may leave out NaN
		return unlessNaN(least), nil
	case float64: // the file may hold a FLOAT, which was printed with fewer digits
		if narrow := float64(float32(least)); narrow < least {
			least = narrow
		}
		return unlessNaN(least), nil
	case int32:
		if t.Kind == types.KindDate && least < firstSureDay {
			return nil, nil
		}
	case int64:
		greatest, known := high.(int64)
		switch {
		case t.IsNumeric():
		case least < firstSureDay*microsPerDay || !known || greatest > math.MaxInt64/2:
			return nil, nil
		default: // cut to milliseconds
			return least, greatest + int64(time.Millisecond/time.Microsecond)
		}
	case nil:
		return nil, nil
	}
	return low, high
}

func unlessNaN[T float32 | float64](f T) any {
	if math.IsNaN(float64(f)) {
		return nil
	}
	return f
}

func (l *layout) statistics(file dataset.Staged) string {
	const usualColumns = 32
	indexed := l.table.Metadata.number(keyIndexedColumns, usualColumns)
	lows, highs, nulls := object{}, object{}, object{}
	for i, summary := range file.Columns {
		c := l.table.Columns[l.stored[i]]
		if !summary.Known || indexed >= 0 && i >= indexed {
			continue
		}
		nulls[c.Physical.Name] = summary.Nulls
		if low, high := boundJSON(summary.Min, c.Type, false), boundJSON(summary.Max, c.Type, true); low != nil && high != nil {
			lows[c.Physical.Name], highs[c.Physical.Name] = low, high
		}
	}
	text, _ := json.Marshal(object{"numRecords": file.Rows, "minValues": lows, "maxValues": highs, "nullCount": nulls}) // all are finite
	return string(text)
}

// boundJSON returns nil for a bound that some reader could take amiss.
func boundJSON(bound any, t *types.Type, isUpper bool) any {
	const lastSureDay = 2932895 // the day before 9999-12-31
	if bound == nil {
		return nil
	}
	switch t.Kind {
	case types.KindTinyInt, types.KindSmallInt, types.KindInt, types.KindBigInt, types.KindBoolean:
		return bound
	case types.KindFloat, types.KindDouble:
		value, isDouble := bound.(float64)
		if !isDouble {
			value = float64(bound.(float32)) // all its digits, in case the column is widened
		}
		if !math.IsInf(value, 0) {
			return json.Number(strconv.FormatFloat(value, 'g', -1, 64))
		}
	case types.KindDecimal:
		if text := cast.AppendText(nil, vector.Of(t, bound), 0, time.UTC); len(strings.Trim(string(text), "-0")) <= exactDigits {
			return json.Number(text)
		}
	case types.KindString:
		if utf8.ValidString(bound.(string)) {
			return bound
		}
	case types.KindDate:
		if day := int64(bound.(int32)); day >= firstSureDay && day <= lastSureDay {
			return time.UnixMicro(day * microsPerDay).UTC().Format(time.DateOnly)
		}
	case types.KindTimestamp, types.KindTimestampNTZ:
		micros, form := bound.(int64), "2006-01-02T15:04:05.000"
		if t.Kind == types.KindTimestamp {
			form += "Z"
		}
		if micros >= firstSureDay*microsPerDay && micros <= lastSureDay*microsPerDay {
			return time.UnixMicro(micros + 999*int64(vector.Bit(isUpper))).UTC().Format(form)
		}
	default:
	}
	return nil
}
