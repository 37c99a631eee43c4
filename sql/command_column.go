package sql

import (
	"strings"

	"github.com/gsql/gsql/internal/value/types"
)

// AlterColumn is ALTER TABLE .. ALTER or CHANGE COLUMN, or COMMENT ON COLUMN.
type AlterColumn struct {
	At
	Table, Column []string
	Type          *types.Type // nil if it is not given
	Comment       *string     // likewise
	Default       Expr        // of SET DEFAULT
	DefaultText   string
	DropDefault   bool
	NotNull       *bool   // of SET or DROP NOT NULL
	After         *string // as in a ColumnDef
	RenameTo      string
}

// DropColumns is ALTER TABLE .. DROP COLUMNS.
type DropColumns struct {
	At
	Table    []string
	IfExists bool
	Columns  [][]string
}

// UnsupportedAlteration is an ALTER TABLE that Spark refuses for a table of files, once it has found the table.
type UnsupportedAlteration struct {
	At
	Table []string
	What  string
}

// SetStorage is ALTER TABLE .. SET SERDEPROPERTIES or SET LOCATION.
type SetStorage struct {
	At
	Table    []string
	Options  []Property
	Location string
}

func (*AlterColumn) statement()           {}
func (*DropColumns) statement()           {}
func (*UnsupportedAlteration) statement() {}
func (*SetStorage) statement()            {}

func (c *cursor) unsupportedAlteration(at At, table []string, what string) Statement {
	c.at = len(c.tokens)
	return &UnsupportedAlteration{at, table, what}
}

// alterColumn reads what follows ALTER or CHANGE.
func (c *cursor) alterColumn(at At, table []string) Statement {
	if c.peek(1).isName() {
		c.accept("COLUMN")
	}
	alter := &AlterColumn{At: at, Table: table, Column: c.qualifiedName()}
	if c.holds(",") && !c.holds("<") {
		return c.unsupportedAlteration(at, table, "ALTER COLUMN of several columns at once")
	}
	switch {
	case c.accept("TYPE"):
		alter.Type = c.dataType(0)
	case c.sees("COMMENT") && c.peek(1).kind == stringToken:
	case c.accept("SET DEFAULT"):
		alter.DefaultText = c.remainingText()
		alter.Default = c.expression()
	case c.accept("DROP DEFAULT"):
		alter.DropDefault = true
	case c.sees("SET NOT NULL", "DROP NOT NULL"):
		alter.NotNull = new(c.choose("SET NOT NULL", "DROP NOT NULL") == "SET NOT NULL")
	case c.sees("SET", "DROP", "SYNC", "UNSET"):
		return c.unsupportedAlteration(at, table, "ALTER COLUMN .. "+c.peek(0).key+" "+c.peek(1).key)
	case c.sees("FIRST", "AFTER"):
	case c.done():
		panic(c.expected("TYPE, COMMENT, SET DEFAULT or DROP DEFAULT"))
	default: // Hive's form, which repeats the name and the type
		if name := c.name(); !strings.EqualFold(name, alter.Column[len(alter.Column)-1]) {
			alter.RenameTo = name
		}
		alter.Type = c.dataType(0)
	}
	if c.accept("COMMENT") {
		alter.Comment = new(c.stringValue())
	}
	alter.After = c.columnPosition()
	c.accept("CASCADE", "RESTRICT") // partitions have no columns of their own
	return alter
}

func (c *cursor) columnPosition() *string {
	switch c.choose("FIRST", "AFTER") {
	case "FIRST":
		return new("")
	case "AFTER":
		return new(c.name())
	}
	return nil
}

func (c *cursor) addedColumn() ColumnDef {
	var within []string
	for c.peek(1).key == "." {
		within = append(within, c.name())
		c.next()
	}
	column := c.columnDef()
	column.Within, column.After = within, c.columnPosition()
	return column
}

func (c *cursor) dropColumns(at At, table []string) Statement {
	drop := &DropColumns{At: at, Table: table, IfExists: c.accept("IF EXISTS")}
	if c.sees("(") {
		drop.Columns = bracketList(c, (*cursor).qualifiedName)
	} else {
		drop.Columns = commaList(c, (*cursor).qualifiedName)
	}
	return drop
}

// commentOn reads what follows COMMENT ON.
func (c *cursor) commentOn(at At) Statement {
	if !c.sees("TABLE", "VIEW", "COLUMN") && !c.sees(databaseWords...) && c.peek(0).kind == wordToken {
		panic(c.unsupported("COMMENT ON " + c.peek(0).key))
	}
	what := c.expect(append([]string{"TABLE", "VIEW", "COLUMN"}, databaseWords...)...)
	name := c.objectName()
	if what == "COLUMN" && len(name) == 1 {
		panic(c.expected("a dot and the name of a column"))
	}
	c.expect("IS")
	text := ""
	if !c.accept("NULL") {
		text = c.stringValue()
	}
	set := []Property{{at, "comment", text}}
	switch last := len(name) - 1; what {
	case "TABLE", "VIEW":
		return &SetProperties{At: at, Name: name, View: what == "VIEW", Set: set}
	case "COLUMN":
		return &AlterColumn{At: at, Table: name[:last], Column: name[last:], Comment: &text}
	}
	return &AlterDatabase{At: at, Name: name, Set: set}
}
