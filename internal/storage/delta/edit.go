package delta

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/store"
	"github.com/gsql/gsql/internal/value/sparkjson"
	"github.com/gsql/gsql/internal/value/types"
)

// NewTable returns what comes before the first version of a table: a snapshot without columns.
func (c *Cache) NewTable(s store.Store, root string) *Snapshot {
	return &Snapshot{
		Log: &Log{Store: s, Root: root, Latest: -1, cache: c}, Version: -1, Protocol: &Protocol{MinReaderVersion: 1, MinWriterVersion: 2},
		Metadata: &Metadata{ID: uuid.NewString(), CreatedTime: time.Now().UnixMilli()},
	}
}

// object is part of a schema's JSON. Edits work on that, so that whatever gsql does not know of it stays.
type object = map[string]any

// Edit is a definition being changed. Its first failure is kept for Finish.
type Edit struct {
	Metadata
	base     *Snapshot
	protocol Protocol
	schema   object
	features []string // asked for by name
	isFresh  bool     // no file stays
	err      error
}

// Edit starts from the snapshot's definition.
func (s *Snapshot) Edit() *Edit {
	e := &Edit{Metadata: *s.Metadata, base: s, protocol: *s.Protocol}
	e.Configuration = map[string]string{}
	maps.Copy(e.Configuration, s.Metadata.Configuration)
	e.PartitionColumns = slices.Clone(e.PartitionColumns)
	e.err = json.Unmarshal([]byte(e.SchemaString), &e.schema)
	return e
}

// Redefine starts from nothing but what a table cannot give up.
func (s *Snapshot) Redefine() *Edit {
	e := &Edit{base: s, protocol: *s.Protocol, schema: object{"type": "struct"}, isFresh: true}
	e.ID, e.CreatedTime, e.Configuration = s.Metadata.ID, s.Metadata.CreatedTime, map[string]string{}
	e.keep(s, keyMapping, keyMaxColumnID, keyTimestamps, keyTimestampsVersion, keyTimestampsSince)
	return e
}

// keep gives some properties the values that they have in a snapshot.
func (e *Edit) keep(from *Snapshot, keys ...string) {
	for _, key := range keys {
		delete(e.Configuration, key)
		if value, found := from.Metadata.Configuration[key]; found {
			e.Configuration[key] = value
		}
	}
}

func (e *Edit) fail(err error) { e.err = cmp.Or(e.err, err) }

// Set gives a property a value.
func (e *Edit) Set(key, value string) {
	key, known := canonicalKey(key)
	lower := strings.ToLower(key)
	switch {
	case known != nil && !known.accepts(value):
		e.fail(sqlerr.InvalidConfValue.New("The property %s cannot be '%s'.", key, value))
	case key == keyReaderVersion || key == keyWriterVersion:
		e.raise(key, value)
	case key == keyMaxColumnID, key == keyTimestampsVersion, key == keyTimestampsSince: // SHOW CREATE TABLE prints these
	case key == keyMapping:
		e.Configuration[key] = strings.ToLower(value)
	case strings.HasPrefix(lower, featurePrefix) && oneOf("supported", "enabled")(value):
		e.features = append(e.features, key[len(featurePrefix):])
	case known == nil && strings.HasPrefix(lower, "delta.") && !strings.HasPrefix(key, ConstraintPrefix):
		var keys []string
		for _, p := range knownProperties() {
			keys = append(keys, p.key)
		}
		e.fail(sqlerr.DeltaUnknownConfiguration.New("gsql does not know the Delta property %s.", key).SuggestNearest(key, keys))
	default:
		e.Configuration[key] = value
	}
}

// raise serves delta.minReaderVersion and delta.minWriterVersion. The versions that list features come only with one that needs them.
func (e *Edit) raise(key, value string) {
	version, _ := strconv.Atoi(value) // Set has checked it
	switch {
	case key == keyReaderVersion && version == 2:
		e.features = append(e.features, "columnMapping")
	case key == keyWriterVersion && version < listingWriterVersion:
		e.protocol.MinWriterVersion = max(e.protocol.MinWriterVersion, version)
	}
}

// Unset removes a property, if there is one.
func (e *Edit) Unset(key string) {
	if key, _ = canonicalKey(key); key != keyMaxColumnID && key != keyTimestampsVersion && key != keyTimestampsSince {
		delete(e.Configuration, key)
	}
}

// Finish returns the snapshot with its new definition, and with the protocol which that needs.
func (e *Edit) Finish() (_ *Snapshot, err error) {
	e.mapColumns()
	schema, err := json.Marshal(e.schema)
	if err := cmp.Or(e.err, err); err != nil {
		return nil, err
	}
	e.SchemaString = string(schema)
	e.Format = Format{Provider: "parquet", Options: map[string]string{}}
	e.PartitionColumns = append([]string{}, e.PartitionColumns...)
	next := *e.base
	next.Metadata, next.Protocol = &e.Metadata, &e.protocol
	if e.isFresh {
		next.Files = nil
	}
	if next.Columns, err = e.Columns(); err != nil {
		return nil, next.Log.failure(err)
	}
	if len(e.PartitionColumns) == len(next.Columns) {
		return nil, sqlerr.AllPartitionColumnsNotAllowed.New("At least one column must not be a partition column.")
	}
	for _, feature := range slices.Concat(next.neededFeatures(), e.features) {
		if !isWritten(feature) {
			return nil, sqlerr.Unsupported("the Delta feature %s", feature)
		}
		next.Protocol = next.Protocol.with(feature)
	}
	return &next, cmp.Or(next.checkNames(), next.CheckWritable())
}

func (s *Snapshot) checkNames() (err error) {
	const special = " ,;{}()\n\t="
	for _, name := range []string{changeTypeColumn, "_commit_version", "_commit_timestamp"} {
		if s.Metadata.isOn(keyChangeFeed) && types.FieldIndex(fieldsOf(s.Columns), name) >= 0 {
			return sqlerr.ColumnAlreadyExists.New("The change data feed has a column `%s` of its own.", name)
		}
	}
	eachColumn(s.Columns, func(c Column) {
		if s.Metadata.ColumnMapping() == "none" && !c.IsPartition && strings.ContainsAny(c.Name, special) {
			err = sqlerr.DeltaInvalidCharactersInColumnNames.New("The name `%s` has one of the characters %q.", c.Name, special).
				Suggest("Give the column another name, or the table the property '%s' = 'name'.", keyMapping)
		}
	})
	return err
}

// mapColumns gives an id and a physical name to each field that needs them.
func (e *Edit) mapColumns() {
	before, mode := e.base.Metadata.ColumnMapping(), e.ColumnMapping()
	if !e.isFresh && before != mode && (before != "none" || mode != "name") {
		e.fail(sqlerr.Unsupported("changing the column mapping of a table from %s to %s", before, mode))
	}
	if mode == "none" {
		return
	}
	last := e.number(keyMaxColumnID, 0)
	eachColumn(e.base.Columns, func(c Column) { last = max(last, int(c.Physical.ID)) })
	eachField(e.schema, func(field object) {
		if annotations := annotationsOf(field); annotations[annotationName] == nil {
			last++
			annotations[annotationID], annotations[annotationName] = last, "col-"+uuid.NewString()
			if !e.isFresh && before == "none" {
				annotations[annotationName] = field["name"] // as the files have it
			}
		}
	})
	e.Configuration[keyMaxColumnID] = strconv.Itoa(last)
}

// eachField visits the fields of the structs in a type, at any depth.
func eachField(written any, visit func(field object)) {
	t, isNested := written.(object)
	if !isNested {
		return
	}
	for _, field := range membersOf(t) {
		visit(field)
		eachField(field["type"], visit)
	}
	if kind, parts := sparkjson.Parts(t); kind != types.KindStruct {
		for _, part := range parts {
			eachField(part.Type, visit)
		}
	}
}

func membersOf(structType object) (fields []object) {
	listed, isParsed := structType["fields"].([]any)
	if !isParsed {
		fields, _ = structType["fields"].([]object)
	}
	for _, item := range listed {
		fields = append(fields, item.(object)) // the snapshot has read it
	}
	return fields
}

func annotationsOf(field object) object {
	annotations, _ := field["metadata"].(object)
	if annotations == nil {
		annotations = object{}
		field["metadata"] = annotations
	}
	return annotations
}
