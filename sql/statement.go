package sql

import "github.com/gsql/gsql/internal/value/types"

// Statement is a *Query or a command. A name of several parts, such as
// database.table, is a []string in the case in which it was written.
type Statement interface {
	Position() Pos
	statement()
}

// Explain is EXPLAIN [mode] statement.
type Explain struct {
	At
	Mode      ExplainMode
	Statement Statement
	// ShowsResult puts the result's columns at the top of the plan, since a DataFrame has no select list to show them.
	ShowsResult bool
}

// ExplainMode is the word after EXPLAIN.
type ExplainMode uint8

// The modes.
const (
	ExplainSimple ExplainMode = iota
	ExplainExtended
	ExplainCost
	ExplainFormatted
	ExplainAnalyze
	ExplainSpark
)

// Analyze is ANALYZE TABLE .. COMPUTE STATISTICS.
type Analyze struct {
	At
	Table              []string
	Partition          []PartitionValue
	Columns            []string
	AllColumns, NoScan bool
}

// Set is SET Key=Value. SET TIME ZONE is a Set of spark.sql.session.timeZone,
// and SET TIME ZONE LOCAL a Reset of it.
type Set struct {
	At
	Key, Value string
}

// ShowSettings is SET Key, or without a Key, SET or SET -v.
type ShowSettings struct {
	At
	Key     string
	Verbose bool
}

// Reset is RESET Key, or without a Key, RESET.
type Reset struct {
	At
	Key string
}

// Property is an entry of OPTIONS, TBLPROPERTIES or DBPROPERTIES. No key is repeated in a list.
type Property struct {
	At
	Key, Value string
}

// ColumnDef declares a column. Its Type is nil in a view's column list.
type ColumnDef struct {
	At
	Name        string
	Type        *types.Type // keeps CHAR and VARCHAR
	NotNull     bool
	Default     Expr // nil without DEFAULT
	DefaultText string
	Comment     string
	// HasInnerNotNull is set if a field of the Type is written with NOT NULL.
	HasInnerNotNull bool
	// In ADD COLUMNS, Within is the path to the struct that gains a field, and After the column before it: "" for FIRST.
	Within []string
	After  *string
}

// PartitionValue is an entry of PARTITION (..).
type PartitionValue struct {
	At
	Name  string
	Value Expr // a *Literal or *DatetimeLiteral; nil for a dynamic partition
}

// CreateView is CREATE VIEW .. AS Query, or CREATE TEMP VIEW .. USING Format.
type CreateView struct {
	At
	Name                 []string
	Replace, IfNotExists bool
	Temporary, Global    bool        // Global implies Temporary
	Columns              []ColumnDef // names for the Query's columns, or the schema of the files
	Comment              string
	Properties           []Property
	SchemaMode           SchemaMode // empty if it is not written
	Query                *Query     // nil with USING
	QueryText            string     // the Query as written; empty in a tree that was not parsed
	Format               string     // in lower case
	Options              []Property
}

// SchemaMode says what a view does when the columns of its query change. Each is spelled as after WITH SCHEMA.
type SchemaMode string

// The modes.
const (
	SchemaBinding       SchemaMode = "BINDING"        // keeps its types, where a cast loses nothing
	SchemaCompensation  SchemaMode = "COMPENSATION"   // keeps its types, by any cast
	SchemaTypeEvolution SchemaMode = "TYPE EVOLUTION" // takes the new types
	SchemaEvolution     SchemaMode = "EVOLUTION"      // takes the new columns
)

// CreateTable is CREATE TABLE with columns, AS Query, or LIKE another table.
type CreateTable struct {
	At
	Name                  []string
	Replace               bool // CREATE OR REPLACE TABLE or REPLACE TABLE
	MustExist             bool // REPLACE TABLE
	IfNotExists, External bool
	Columns               []ColumnDef // those declared with a type in PARTITIONED BY come last
	Format                string      // of USING or STORED AS, in lower case; empty if neither is written
	Provider              string      // Format as USING spells it, if not in lower case
	StoredAs              bool        // STORED AS or ROW FORMAT is written
	Hive                  HiveFormat
	Buckets               *Buckets
	ClusterBy             []string
	Options               []Property
	PartitionBy           []string
	Location, Comment     string
	Properties            []Property
	Query                 *Query
	Like                  []string
	Saved                 bool // by DataFrameWriter.saveAsTable, which may Replace a table of any format
}

// Rename is ALTER TABLE or ALTER VIEW .. RENAME TO.
type Rename struct {
	At
	Name, To []string
	View     bool
}

// AddColumns is ALTER TABLE .. ADD COLUMNS.
type AddColumns struct {
	At
	Table   []string
	Columns []ColumnDef
}

// AddPartitions is ALTER TABLE .. ADD PARTITION.
type AddPartitions struct {
	At
	Table       []string
	IfNotExists bool
	Partitions  [][]PartitionValue
	Locations   []string // for each partition, or nil; empty where none is written
}

// DropPartitions is ALTER TABLE .. DROP PARTITION.
type DropPartitions struct {
	At
	Table      []string
	IfExists   bool
	Partitions [][]PartitionValue
}

// RepairTable is [MSCK] REPAIR TABLE or ALTER TABLE .. RECOVER PARTITIONS.
type RepairTable struct {
	At
	Table     []string
	Add, Drop bool // whether to add partitions that have a folder, and drop those that have none
}

// SetProperties is ALTER TABLE or ALTER VIEW .. SET or UNSET TBLPROPERTIES.
type SetProperties struct {
	At
	Name     []string
	View     bool
	Set      []Property
	Unset    []string
	IfExists bool
}

// AlterView is ALTER VIEW .. AS Query, or .. WITH SCHEMA.
type AlterView struct {
	At
	Name       []string
	SchemaMode SchemaMode
	Query      *Query
	QueryText  string
}

// Refresh is REFRESH TABLE Table, or REFRESH Path.
type Refresh struct {
	At
	Table []string
	Path  string
}

// Insert is INSERT INTO or INSERT OVERWRITE a table. A WITH before INSERT is part of
// the Query. In VALUES, DEFAULT is the unquoted Name `default`.
type Insert struct {
	At
	LoadsFiles    bool // it was written as LOAD DATA
	Table         []string
	Overwrite     bool
	Partition     []PartitionValue
	IfNotExists   bool
	Columns       []string
	ByName        bool
	ReplaceWhere  Expr
	OverwriteMode string // static or dynamic, if a DataFrame's writer has chosen
	Evolves       *bool  // whether the table takes the query's new columns; nil leaves it to the session
	Query         *Query
}

// InsertDirectory is INSERT OVERWRITE [LOCAL] DIRECTORY.
type InsertDirectory struct {
	At
	Path     string // empty when only the option `path` gives it
	Format   string // of USING or STORED AS, in lower case
	StoredAs bool   // USING is not written
	Hive     HiveFormat
	Options  []Property
	Query    *Query
	Saving   *Saving // nil in SQL
}

// MultiInsert is FROM .. with several INSERTs after it.
type MultiInsert struct {
	At
	Inserts []Statement // each an *Insert or an *InsertDirectory, whose query has the FROM
}

// Truncate is TRUNCATE TABLE.
type Truncate struct {
	At
	Table     []string
	Partition []PartitionValue
}

// Drop is DROP TABLE or DROP VIEW.
type Drop struct {
	At
	Name           []string
	View, IfExists bool
}

// Cache is CACHE [LAZY] TABLE, perhaps AS Query.
type Cache struct {
	At
	Name      []string
	Lazy      bool
	Options   []Property
	Query     *Query
	QueryText string
}

// Uncache is UNCACHE TABLE.
type Uncache struct {
	At
	Name     []string
	IfExists bool
}

// ClearCache is CLEAR CACHE.
type ClearCache struct{ At }

// ShowTables is SHOW TABLES or SHOW VIEWS.
type ShowTables struct {
	At
	Views    bool
	Database []string
	Pattern  string // of LIKE; "*" when absent
}

// ShowTableExtended is SHOW TABLE EXTENDED.
type ShowTableExtended struct {
	At
	Database  []string
	Pattern   string
	Partition []PartitionValue
}

// ShowColumns is SHOW COLUMNS. The database of a second FROM is part of Table.
type ShowColumns struct {
	At
	Table []string
}

// ShowPartitions is SHOW PARTITIONS.
type ShowPartitions struct {
	At
	Table     []string
	Partition []PartitionValue
}

// ShowFunctions is SHOW [USER | SYSTEM | ALL] FUNCTIONS.
type ShowFunctions struct {
	At
	UserOnly, SystemOnly bool
	Database             []string
	Pattern              string // "*" when absent
}

// ShowCreateTable is SHOW CREATE TABLE.
type ShowCreateTable struct {
	At
	Table []string
}

// ShowProperties is SHOW TBLPROPERTIES, of one Key or of all.
type ShowProperties struct {
	At
	Table []string
	Key   string
}

// DescribeQuery is DESCRIBE [QUERY] query.
type DescribeQuery struct {
	At
	Query *Query
}

// DescribeTable is DESCRIBE [TABLE] [EXTENDED | FORMATTED] Table [Column].
type DescribeTable struct {
	At
	Table     []string
	Extended  bool
	Partition []PartitionValue
	Column    []string
}

// DescribeFunction is DESCRIBE FUNCTION [EXTENDED] Name.
type DescribeFunction struct {
	At
	Name     string
	Extended bool
}

func (*Query) statement()            {}
func (*Explain) statement()          {}
func (*Analyze) statement()          {}
func (*Set) statement()              {}
func (*ShowSettings) statement()     {}
func (*Reset) statement()            {}
func (*CreateView) statement()       {}
func (*CreateTable) statement()      {}
func (*Rename) statement()           {}
func (*AddColumns) statement()       {}
func (*AddPartitions) statement()    {}
func (*DropPartitions) statement()   {}
func (*RepairTable) statement()      {}
func (*SetProperties) statement()    {}
func (*AlterView) statement()        {}
func (*Refresh) statement()          {}
func (*Insert) statement()           {}
func (*InsertDirectory) statement()  {}
func (*Truncate) statement()         {}
func (*Drop) statement()             {}
func (*Cache) statement()            {}
func (*Uncache) statement()          {}
func (*ClearCache) statement()       {}
func (*ShowTables) statement()       {}
func (*ShowColumns) statement()      {}
func (*ShowPartitions) statement()   {}
func (*ShowFunctions) statement()    {}
func (*ShowCreateTable) statement()  {}
func (*ShowProperties) statement()   {}
func (*DescribeQuery) statement()    {}
func (*DescribeTable) statement()    {}
func (*DescribeFunction) statement() {}

func (*MultiInsert) statement()       {}
func (*ShowTableExtended) statement() {}
