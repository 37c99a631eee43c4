package connect

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"

	"golang.org/x/text/width"

	"github.com/gsql/gsql/internal/expr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// cells returns the names of the columns and the first rows as text, and whether there are more.
func (t *translator) cells(input *pb.Relation, count, truncate int32) (cells [][]string, more bool) {
	count = min(max(count, 0), math.MaxInt32-1)
	fields, rows := t.rowsOf(t.limited(t.relation(input), int(count)+1))
	zone := t.catalog().Settings().Zone()
	cells = append(cells, expr.Map(types.FieldNames(fields), escapeCell))
	for i := range min(rows.Len, int(count)) {
		cells = append(cells, expr.Map(rows.Columns, func(v *vector.Vector) string {
			return truncated(escapeCell(string(cast.AppendShown(nil, v, i, zone))), int(truncate))
		}))
	}
	return cells, rows.Len > int(count)
}

var cellEscaper = sync.OnceValue(func() *strings.Replacer {
	// Spark leaves ESC as it is, by which a value could command the terminal.
	return strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`, "\f", `\f`, "\b", `\b`, "\v", `\v`, "\a", `\a`,
		"\x1b", `\x1b`, "\u009b", `\u009b`)
})

func escapeCell(cell string) string { return cellEscaper().Replace(string([]rune(cell))) }

// truncated counts in UTF-16, as Spark does.
func truncated(cell string, longest int) string {
	const ellipsis = "..."
	switch units := utf16.Encode([]rune(cell)); {
	case longest <= 0 || len(units) <= longest:
		return cell
	case longest <= len(ellipsis):
		return string(utf16.Decode(units[:longest]))
	default:
		return string(utf16.Decode(units[:longest-len(ellipsis)])) + ellipsis
	}
}

func cellWidth(cell string) (columns int) {
	const firstHangul, lastHangulLead, firstRadical = 0x1100, 0x115F, 0x2E80
	for _, r := range cell {
		kind := width.LookupRune(r).Kind()
		isWide := kind == width.EastAsianWide || kind == width.EastAsianFullwidth
		isScript := r >= firstRadical || r >= firstHangul && r <= lastHangulLead // Spark takes the wide symbols below for narrow
		if columns++; isWide && isScript || utf16.RuneLen(r) == 2 {
			columns++
		}
	}
	return columns
}

const narrowestColumn = 3

func padding(cell string, to int) string { return strings.Repeat(" ", max(0, to-cellWidth(cell))) }

func (t *translator) showString(r *pb.ShowString) string {
	cells, more := t.cells(r.Input, r.NumRows, r.Truncate)
	var out strings.Builder
	if r.Vertical {
		drawRecords(&out, cells[0], cells[1:])
	} else {
		drawTable(&out, cells, r.Truncate > 0)
	}
	if r.Vertical && len(cells) == 1 {
		out.WriteString("(0 rows)")
	} else if more {
		out.WriteString(onlyShowing(len(cells) - 1))
	}
	return out.String()
}

func onlyShowing(rows int) string {
	if rows == 1 {
		return "only showing top 1 row"
	}
	return fmt.Sprintf("only showing top %d rows", rows)
}

func drawTable(out *strings.Builder, cells [][]string, alignRight bool) {
	widths := slices.Repeat([]int{narrowestColumn}, len(cells[0]))
	for _, row := range cells {
		for i, cell := range row {
			widths[i] = max(widths[i], cellWidth(cell))
		}
	}
	rule := "+" + strings.Join(expr.Map(widths, func(w int) string { return strings.Repeat("-", w) }), "+") + "+\n"
	out.WriteString(rule)
	for r, row := range cells {
		for i, cell := range row {
			if alignRight {
				row[i] = padding(cell, widths[i]) + cell
			} else {
				row[i] = cell + padding(cell, widths[i])
			}
		}
		out.WriteString("|" + strings.Join(row, "|") + "|\n")
		if r == 0 {
			out.WriteString(rule)
		}
	}
	out.WriteString(rule)
}

func drawRecords(out *strings.Builder, names []string, rows [][]string) {
	widest := func(cells []string) int { return slices.Max(append(expr.Map(cells, cellWidth), narrowestColumn)) }
	nameWidth, valueWidth := widest(names), widest(slices.Concat(rows...))
	for r, row := range rows {
		heading := fmt.Sprint("-RECORD ", r)
		out.WriteString(heading + strings.Repeat("-", max(0, nameWidth+valueWidth+len("  |  ")-len(heading))) + "\n")
		for i, cell := range row {
			fmt.Fprintf(out, " %s%s | %s%s \n", names[i], padding(names[i], nameWidth), cell, padding(cell, valueWidth))
		}
	}
}

func (t *translator) htmlString(r *pb.HtmlString) string {
	cells, more := t.cells(r.Input, r.NumRows, r.Truncate)
	var out strings.Builder
	out.WriteString("<table border='1'>\n")
	tag := "th"
	for _, row := range cells {
		fmt.Fprintf(&out, "<tr><%[1]s>%[2]s</%[1]s></tr>\n", tag, strings.Join(expr.Map(row, html.EscapeString), "</"+tag+"><"+tag+">"))
		tag = "td"
	}
	out.WriteString("</table>\n")
	if more {
		out.WriteString(onlyShowing(len(cells)-1) + "\n")
	}
	return out.String()
}
