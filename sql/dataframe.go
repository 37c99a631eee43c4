package sql

import (
	"fmt"
	"strings"

	"github.com/gsql/gsql/internal/value/types"
)

// The nodes in this file come only from DataFrames, and Load also from LOAD DATA. Format shows them only for people to read.

// Step is one DataFrame: its Input after one call. The columns keep their qualifiers.
type Step struct {
	At
	// ID is what a Name's DataFrame refers to, or 0.
	ID    int64
	Kind  StepOp
	Input Relation
	Exprs []Expr
	Keys  []SortKey
	Names []string
	Hint  *Hint
	ByID  bool // the one key of a REPARTITION is the number of the row's partition
	// Variables is the *catalog.Variables that the DataFrame was made under, if they have changed since.
	Variables any
	// Cache is a *catalog.Cache.
	Cache any
	// Function is a *function.Transformer.
	Function any
}

// StepOp is the call that a Step stands for.
type StepOp uint8

// The kinds. Filters and sorts may also read the columns that the steps under them have left out.
const (
	StepSource      StepOp = iota // Input as it is
	StepSelect                    // Exprs are a select list
	StepWithColumns               // each of Exprs is an *Alias that replaces the columns of its name, or else comes last
	StepDrop                      // leaves out the columns that have one of Names, or that one of Exprs means
	StepRename                    // Names are pairs of an old and a new name, applied in turn
	StepNames                     // Names are those of all columns
	StepFilter                    // Exprs has the condition
	StepSort                      // by Keys
	StepSortWithin                // likewise, as SORT BY
	StepDistinct                  // keeps the first row for each value of the columns that have one of Names
	StepHint                      // Hint goes with Input, and Exprs are the keys by which it repartitions
	StepCached                    // Cache may have the rows of Input, which is then bound only for its names
	StepFilling                   // Input as a cache keeps it: without the hints that wait for a later join
	StepInherit                   // Input makes new columns that pass for those of its first DataFrame: all by position, or those with Names
	StepTransform                 // the rows that Function makes of Input's, which it may want in groups by Exprs
)

// Resolved is a table or a view that needs no looking up.
type Resolved struct {
	At
	Name     string
	Relation any // a *catalog.Relation
}

// Load is spark.read: files with their format, and their columns if those are declared.
type Load struct {
	At
	Format  string
	Paths   []string
	Options map[string]string // keys in lower case
	Columns []types.Field
	// Like, from LOAD DATA, is the table whose format and columns the files have.
	Like []string
}

// UpdateField is the struct Value with the field at Path set to New, or without that field if New is nil.
type UpdateField struct {
	At
	Value Expr
	Path  []string
	New   Expr
}

// SaveMode says what a write of files does to a folder that exists.
type SaveMode uint8

// The modes.
const (
	SaveOverwrite SaveMode = iota
	SaveAppend
	SaveOrFail
	SaveOrIgnore
)

// Saving is what DataFrameWriter.save adds to an InsertDirectory.
type Saving struct {
	Mode        SaveMode
	PartitionBy []string
}

func (*Step) relation()     {}
func (*Resolved) relation() {}
func (*Load) relation()     {}
func (*UpdateField) expr()  {}

func (w *walker) inStep(s *Step) {
	w.node(s.Input)
	w.exprs(s.Exprs...)
	w.sortKeys(s.Keys)
}

var stepWords = [...]string{
	StepSelect: "SELECT", StepWithColumns: "WITH COLUMNS", StepDrop: "DROP", StepRename: "RENAME", StepNames: "NAMES", StepFilter: "WHERE",
	StepSort: "ORDER BY", StepSortWithin: "SORT BY", StepDistinct: "DISTINCT ON",
	StepHint: "HINT", StepCached: "CACHED",
	StepTransform: "TRANSFORM",
}

func (p *printer) step(s *Step) {
	p.print(s.Input)
	switch s.Kind {
	case StepSource, StepFilling, StepInherit:
	case StepHint:
		p.line("|> HINT ", s.Hint.Text)
	default:
		p.line("|> ", stepWords[s.Kind], " ", joinNames(s.Names, ", "), either(s.Names != nil && s.Exprs != nil, ", ", ""), s.Exprs, s.Keys)
	}
}

func (p *printer) load(l *Load) {
	p.print(fmt.Sprintf("%s.`%s`", l.Format, strings.Join(l.Paths, ",")))
}

func (p *printer) updateField(u *UpdateField) {
	p.print(either(u.New == nil, "drop_field(", "with_field("), u.Value, ", ", joinNames(u.Path, "."))
	p.print(either(u.New == nil, "", ", "), u.New, ")")
}
