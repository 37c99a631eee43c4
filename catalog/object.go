package catalog

import (
	"cmp"
	"slices"
	"time"

	"github.com/gsql/gsql/catalog/internal/journal"
	"github.com/gsql/gsql/internal/function/nullability"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/types"
)

// Object is the definition of a table or a view, as its file holds it.
// Once it is in the catalog it is replaced, never changed.
type Object struct {
	// ID tells a table from a later one of the same name.
	ID         string            `json:"id"`
	Columns    Columns           `json:"columns"` // partition columns last; nil if a temporary view infers them
	Comment    string            `json:"comment,omitempty"`
	Properties map[string]string `json:"properties,omitempty"`

	// Files. A temporary view over files has Format, Options and Location too.
	Format           string            `json:"format,omitempty"`
	Options          map[string]string `json:"options,omitempty"` // keys in lower case
	PartitionColumns int               `json:"partitionColumns,omitempty"`
	Location         string            `json:"location,omitempty"` // absolute, or a URL; empty for a managed table
	// Provider is the format as USING spelled it, if otherwise. Like Labels, the options that no format reads, it is only shown.
	Provider string            `json:"provider,omitempty"`
	Labels   map[string]string `json:"labels,omitempty"`
	// Root is the Location of a managed table's database, if it has one.
	Root string `json:"root,omitempty"`
	// Hive is set for a table made with STORED AS or USING hive. It always overwrites dynamically.
	Hive bool `json:"hive,omitempty"`
	// Buckets and Clustering are only shown. No file is written or read as a bucket.
	Buckets    *Buckets `json:"buckets,omitempty"`
	Clustering []string `json:"clustering,omitempty"`
	// Detached are the dropped partitions of a table with a Location, whose files stay.
	Detached []string `json:"detached,omitempty"`
	// Partitions, if not nil, are the only ones that a table with a Location has, sorted. Otherwise each folder is one.
	Partitions []string `json:"partitions,omitzero"`

	Query *Query      `json:"query,omitempty"`
	Stats *statistics `json:"statistics,omitempty"`

	// LogPartitions are the partition columns of a Delta table that is being described. They may lie anywhere among its Columns.
	LogPartitions []types.Field `json:"-"`

	key    key
	folder string       // of a table's files
	rows   source.Table // of a registered view
	serial string       // tells apart what has no ID

	function *Function // all that there is to an object that is a function
}

// Buckets is a table's CLUSTERED BY.
type Buckets struct {
	Columns  []string `json:"columns"`
	SortedBy []string `json:"sortedBy,omitempty"`
	Count    int      `json:"count"`
}

// Columns are declared columns. Their types keep CHAR and VARCHAR.
type Columns []types.Field

// ColumnsOf returns the columns that a table or view takes from a query or from files.
func ColumnsOf(fields []types.Field) Columns {
	var columns Columns
	for _, field := range fields {
		stored := nullability.Unknown(field.AsDeclared().Type).Type // later rows may have NULLs anywhere
		columns = append(columns, types.Field{Name: field.Name, Type: stored, Metadata: types.Metadata{Comment: field.Comment}})
	}
	return columns
}

// Name returns the qualified name, in lower case.
func (o *Object) Name() []string { return o.key.parts() }

// identity tells an object from any other, also from a later one of the same name.
func (o *Object) identity() string { return cmp.Or(o.ID, o.serial) }

// Temporary reports whether o is a temporary view.
func (o *Object) Temporary() bool { return o.key.catalog == "" }

// IsView reports whether o is a view of any kind, and not a table.
func (o *Object) IsView() bool { return o.Temporary() || o.Format == "" }

// Created returns when a stored object was made, or else the zero time.
func (o *Object) Created() time.Time { return journal.TimeOf(o.ID) }

// Folder returns where a table's files are.
func (o *Object) Folder() string { return o.folder }

// outside returns the folder, other than the warehouse, within which a change to a table's files is committed, or "".
func (o *Object) outside() string { return cmp.Or(o.Location, o.Root) }

// readFields returns the columns as a reader gives them: a DEFAULT concerns only writes.
func (o *Object) readFields() []types.Field { return ColumnsOf(o.Columns) }

// DataFields returns the columns that are stored in the files.
func (o *Object) DataFields() []types.Field {
	return slices.Clip(o.Columns[:len(o.Columns)-o.PartitionColumns])
}

// PartitionFields returns the columns that are stored in folder names.
func (o *Object) PartitionFields() []types.Field {
	return o.Columns[len(o.Columns)-o.PartitionColumns:]
}

// copy returns an object to change. Its maps and slices are still shared.
func (o *Object) copy() *Object {
	changed := *o
	return &changed
}
